"""Finds the usual mistakes in a bot class before it plays."""

import inspect
import sys
from typing import Any

from doubloon.internal.bot import BaseBot


def check_bot_class(bot_class: Any) -> None:
    """Raises TypeError if `bot_class` is not a class that can play. The message says how to fix it."""
    if isinstance(bot_class, BaseBot):
        name = type(bot_class).__name__
        raise TypeError(f"Give the class, not an instance: write {name} without the brackets.")
    if not (isinstance(bot_class, type) and issubclass(bot_class, BaseBot)):
        name = getattr(bot_class, "__name__", "MyBot")
        raise TypeError(f"{bot_class!r} must subclass a game's Bot, as in class {name}(skull_king.Bot).")
    base = next(parent for parent in bot_class.__mro__ if parent.__module__.startswith("doubloon."))
    for method in sorted(bot_class.__abstractmethods__):
        typo = _find_typo(bot_class, base, method)
        advice = f"Rename {typo}() to {method}()." if typo else f"Add: def {method}(self, view): ..."
        raise TypeError(f"{bot_class.__name__} has no {method}() method. {advice}")
    _check_arguments(bot_class, base)
    _warn_of_typos(bot_class, base)


def _check_arguments(bot_class: type[BaseBot], base: type) -> None:
    """Raises TypeError if one of the bot's methods cannot be called with the arguments that it will get.

    Python's own error would be repeated in every game, and would count `self` among the arguments.
    """
    name = bot_class.__name__
    if not _accepts(bot_class.__init__, 1):
        raise TypeError(f"{name}.__init__() gets no arguments. Write def __init__(self) and use self.params.")
    for method, base_method in inspect.getmembers(base, inspect.isfunction):
        override = inspect.getattr_static(bot_class, method)
        if override is base_method or method.startswith("_"):
            continue
        arguments = inspect.signature(base_method).parameters
        if inspect.iscoroutinefunction(override) or not _accepts(override, len(arguments)):
            raise TypeError(f"In {name}, {method}() must begin: def {method}({', '.join(arguments)}):")


def _accepts(method: object, arguments: int) -> bool:
    """Returns whether `method` can be called with this many arguments.

    Anything other than a plain function, such as a static method, is assumed to accept them.
    """
    try:
        if inspect.isfunction(method):
            inspect.signature(method, follow_wrapped=False).bind(*range(arguments))
    except TypeError:
        return False
    return True


def _warn_of_typos(bot_class: type, base: type) -> None:
    """Prints a warning for each name that looks like a misspelling of an optional method."""
    for method in dir(base):
        inherited = callable(getattr(base, method)) and getattr(bot_class, method) is getattr(base, method)
        if inherited and not method.startswith("_") and (typo := _find_typo(bot_class, base, method, 0.85)):
            print(f"doubloon: the referee never calls {typo}(). Did you mean {method}()?", file=sys.stderr)


def _find_typo(bot_class: type, base: type, method: str, cutoff: float = 0.5) -> str | None:
    """Returns the name that the bot added which is most like `method`, or None if none is close."""
    added = {name.lower(): name for name in dir(bot_class) if name[0] != "_" and not hasattr(base, name)}
    if not added:
        return None
    from difflib import get_close_matches

    return next((added[name] for name in get_close_matches(method, added, 1, cutoff)), None)
