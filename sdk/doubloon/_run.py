"""The front door of a bot program: checks its classes and its environment, then plays."""

from __future__ import annotations

import inspect
import json
import os
import sys
from typing import Any

from doubloon._bot import BaseBot

MOST_GAMES_AT_ONCE = 1024


def run(*bot_classes: type[BaseBot], games_at_once: int = MOST_GAMES_AT_ONCE) -> None:
    """Play until the referee has no more games. Give one class for each game that the program plays.

    Games are interleaved, each with an instance of its own. `games_at_once=1` suits a bot that keeps a
    game's state in globals.
    """
    try:
        by_game = _by_game(bot_classes)
        if not isinstance(games_at_once, int) or games_at_once < 1:
            raise TypeError(f"games_at_once must be a whole number from 1 up, not {games_at_once!r}.")
        params = _params()
    except TypeError as slip:
        sys.exit(f"doubloon: {slip}")
    # A file with Windows line ends, or `set NAME=VALUE && ...`, leaves a blank behind the value.
    address, token = (os.environ.get(name, "").strip() for name in ("DOUBLOON_REFEREE", "DOUBLOON_TOKEN"))
    if not address or not token:
        sys.exit(_how_to_play(next(iter(by_game))))
    if not (token.isascii() and token.isprintable()):
        sys.exit("doubloon: DOUBLOON_TOKEN has a character that no token has. Copy the seat's token again.")
    # Loaded here so that the rules, which share this package's cards, do not pay for gRPC.
    from doubloon._client import play

    play(by_game, address, token, params, min(games_at_once, MOST_GAMES_AT_ONCE))


def _how_to_play(game: str) -> str:
    import shlex

    program = f'"{sys.argv[0]}"' if os.name == "nt" else shlex.quote(sys.argv[0])
    return (
        "This bot needs a referee to start it. To play a match, type:\n"
        f"  doubloon match {game} {program} heuristic\n"
        "To start it yourself, as from a debugger, set the DOUBLOON_REFEREE and DOUBLOON_TOKEN given by:\n"
        f"  doubloon match {game} remote heuristic"
    )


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


def _by_game(bot_classes: tuple[type[BaseBot], ...]) -> dict[str, type[BaseBot]]:
    if not bot_classes:
        raise TypeError("run() needs the bot's class, as in run(MyBot).")
    by_game: dict[str, type[BaseBot]] = {}
    for bot_class in bot_classes:
        check_bot_class(bot_class)
        game = bot_class._wire.game
        if game in by_game:
            raise TypeError(f"run() was given two classes for {game}. Give one for each game.")
        by_game[game] = bot_class
    return by_game


def _params() -> dict[str, Any]:
    try:
        params = json.loads(os.environ.get("DOUBLOON_PARAMS") or "{}")
    except ValueError:
        params = None
    if not isinstance(params, dict):
        raise TypeError('DOUBLOON_PARAMS must be a JSON object, such as {"depth": 3}.')
    return params
