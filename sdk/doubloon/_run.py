"""The front door of a bot program: checks its classes and its environment, then plays."""

from __future__ import annotations

import json
import os
import sys
from typing import Any

from doubloon.internal.bot import BaseBot
from doubloon.internal.bot_checks import check_bot_class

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
    from doubloon.internal.client import play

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
