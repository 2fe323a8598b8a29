"""Finds the usual mistakes in a bot class before it plays."""

from __future__ import annotations

import inspect
import sys
from typing import Any

from doubloon.internal.bot import BaseBot


def check_bot_class(bot_class: Any) -> None:
    """Raises TypeError, saying what to type, unless this is a class that can play."""
    if isinstance(bot_class, BaseBot):
        name = type(bot_class).__name__
        raise TypeError(f"Give the class, not an instance: write {name} without the brackets.")
    if not (isinstance(bot_class, type) and issubclass(bot_class, BaseBot)):
        name = getattr(bot_class, "__name__", "MyBot")
        raise TypeError(
            f"{bot_class!r} is no bot. Subclass a game's Bot, as in class {name}(skull_king.Bot)."
        )
    base = next(parent for parent in bot_class.__mro__ if parent.__module__.startswith("doubloon."))
    for method in sorted(bot_class.__abstractmethods__):
        hint = _near_miss(bot_class, base, method)
        cure = f"Rename {hint}() to {method}()." if hint else f"Add: def {method}(self, view): ..."
        raise TypeError(f"{bot_class.__name__} has no {method}() method. {cure}")
    _check_arguments(bot_class, base)
    _warn_of_misspelt_options(bot_class, base)


def _check_arguments(bot_class: type[BaseBot], base: type) -> None:
    """Python's own complaint would come in every game, and count `self` among the arguments."""
    name = bot_class.__name__
    if not _takes(bot_class.__init__, 1):
        raise TypeError(
            f"{name}.__init__() is given no arguments. Write def __init__(self), and use self.params."
        )
    for method, model in inspect.getmembers(base, inspect.isfunction):
        own = inspect.getattr_static(bot_class, method)
        if own is model or method.startswith("_"):
            continue
        arguments = inspect.signature(model).parameters
        if inspect.iscoroutinefunction(own) or not _takes(own, len(arguments)):
            raise TypeError(f"In {name}, {method}() must begin: def {method}({', '.join(arguments)}):")


def _takes(method: object, arguments: int) -> bool:
    """Anything but a plain function, such as a static method, has the benefit of the doubt."""
    try:
        if inspect.isfunction(method):
            inspect.signature(method, follow_wrapped=False).bind(*range(arguments))
    except TypeError:
        return False
    return True


def _warn_of_misspelt_options(bot_class: type, base: type) -> None:
    for method in dir(base):
        inherited = callable(getattr(base, method)) and getattr(bot_class, method) is getattr(base, method)
        if inherited and not method.startswith("_") and (hint := _near_miss(bot_class, base, method, 0.85)):
            print(f"doubloon: the referee never calls {hint}(). Did you mean {method}()?", file=sys.stderr)


def _near_miss(bot_class: type, base: type, method: str, cutoff: float = 0.5) -> str | None:
    own = {name.lower(): name for name in dir(bot_class) if name[0] != "_" and not hasattr(base, name)}
    if not own:
        return None
    from difflib import get_close_matches

    return next((own[name] for name in get_close_matches(method, own, 1, cutoff)), None)
