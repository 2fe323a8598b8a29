"""Plays a game between bot classes in the caller's process, with no time limits."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from doubloon.internal.bot import BaseBot
from doubloon.internal.bot_checks import check_bot_class
from doubloon.internal.dispatcher import Dispatcher
from doubloon.internal.view import DEFAULT_MOVE_TIME, DEFAULT_TIME_BANK
from doubloon.v1 import referee_pb2 as pb
from doubloon_rules.game import first_deal
from doubloon_rules.registry import Setup
from doubloon_rules.settings import as_mapping
from doubloon_rules.table import Table


@dataclass(frozen=True)
class Outcome:
    """The result of `play_game`."""

    scores: tuple[int, ...]
    """The final score of each seat."""
    places: tuple[int, ...]
    """The place of each seat, counted from 1. Seats that tie share a place."""


def play_game(
    bots: Sequence[type[BaseBot]],
    *,
    seed: int | None = None,
    rules: Any = None,
    params: Sequence[Mapping[str, Any]] | None = None,
) -> Outcome:
    """Plays one game in this process, with a seat for each bot class, and returns its scores and places.

    `seed` fixes the cards and each bot's `self.random`. `rules` selects variants, as the game's `Rules` or as
    a dict. `params` holds one dict of parameters for each seat.

    The bots receive exactly what a referee would send them, but are not timed. An exception in a bot
    propagates to the caller, and an illegal move raises IllegalMove.
    """
    for bot in bots:
        check_bot_class(bot)
    games = {bot._wire.game for bot in bots}
    if len(games) != 1:
        raise ValueError("Give one bot class for each seat, all for the same game.")
    if params is not None and len(params) != len(bots):
        raise ValueError(f"Give one dict of params for each of the {len(bots)} seats.")
    setup = Setup.read(games.pop(), len(bots), as_mapping(rules))
    table = Table(setup, first_deal(seed))
    params = params or [{} for _ in bots]
    dispatchers = [Dispatcher(bot, setup.welcome(), params[seat]) for seat, bot in enumerate(bots)]

    def ask(seat: int) -> pb.Answer:
        request = table.request(seat, game_id=1, move_time=DEFAULT_MOVE_TIME, time_bank=DEFAULT_TIME_BANK)
        return pb.Answer(**dispatchers[seat].answer(request))

    while not table.game.over:
        table.apply_move(table.read_move(ask(table.game.turn)))
    # The last request tells each bot the result.
    for seat in range(setup.seats):
        ask(seat)
    results = table.record().results
    return Outcome(tuple(result.score for result in results), tuple(result.place for result in results))
