"""The entry point of a bot program, which checks the bot's classes and environment and then plays."""

import json
import os
import sys
from typing import Any

from doubloon.internal.bot import BaseBot
from doubloon.internal.bot_checks import check_bot_class

MAX_GAMES_AT_ONCE = 1024


def run(*bot_classes: type[BaseBot], games_at_once: int = MAX_GAMES_AT_ONCE) -> None:
    """Connects to the referee and plays until it has no more games.

    Pass one `Bot` subclass for each game that the program plays, as in `run(MyBot)`. Up to `games_at_once`
    games are interleaved, each with its own instance of the class. Pass `games_at_once=1` if the bot keeps a
    game's state in globals.

    Exits with a message that says what to do if a class has a mistake or no referee can be reached.
    """
    try:
        classes = _classes_by_game(bot_classes)
        if not isinstance(games_at_once, int) or games_at_once < 1:
            raise TypeError(f"games_at_once must be a whole number from 1 up, not {games_at_once!r}.")
        params = _read_params()
    except TypeError as error:
        sys.exit(f"doubloon: {error}")
    # A file with Windows line endings, or `set NAME=VALUE && ...`, leaves whitespace after the value.
    address, token = (os.environ.get(name, "").strip() for name in ("DOUBLOON_REFEREE", "DOUBLOON_TOKEN"))
    if not address or not token:
        sys.exit(_no_referee_message(next(iter(classes))))
    if not (token.isascii() and token.isprintable()):
        sys.exit("doubloon: DOUBLOON_TOKEN has a character that is not allowed. Copy the seat's token again.")
    # This import is here so that the rules, which use this package's cards, do not have to load gRPC.
    from doubloon.internal.client import play

    play(classes, address, token, params, min(games_at_once, MAX_GAMES_AT_ONCE))


def _no_referee_message(game: str) -> str:
    import shlex

    program = f'"{sys.argv[0]}"' if os.name == "nt" else shlex.quote(sys.argv[0])
    return (
        "This bot needs a referee to start it. To play a match, type:\n"
        f"  doubloon match {game} {program} heuristic\n"
        "To start it yourself, as from a debugger, set the DOUBLOON_REFEREE and DOUBLOON_TOKEN given by:\n"
        f"  doubloon match {game} remote heuristic"
    )


def _classes_by_game(bot_classes: tuple[type[BaseBot], ...]) -> dict[str, type[BaseBot]]:
    """Checks each class, and returns the classes by the name of the game that they play."""
    if not bot_classes:
        raise TypeError("run() needs the bot's class, as in run(MyBot).")
    classes: dict[str, type[BaseBot]] = {}
    for bot_class in bot_classes:
        check_bot_class(bot_class)
        game = bot_class._wire.game
        if game in classes:
            raise TypeError(f"run() was given two classes for {game}. Give one for each game.")
        classes[game] = bot_class
    return classes


def _read_params() -> dict[str, Any]:
    try:
        params = json.loads(os.environ.get("DOUBLOON_PARAMS") or "{}")
    except ValueError:
        params = None
    if not isinstance(params, dict):
        raise TypeError('DOUBLOON_PARAMS must be a JSON object, such as {"depth": 3}.')
    return params
