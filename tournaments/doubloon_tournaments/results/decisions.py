"""Replays stored games, and yields each move with the view that its bot had."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_rules.playback import InvalidRecord, Playback
from doubloon_tournaments.store import Store


@dataclass(frozen=True)
class Decision:
    """One move that a bot made in a stored game."""

    view: Any
    """The game's `View` that the bot was given, but with the default clocks."""
    move: Any
    """The move, as the bot's method returned it."""
    game_id: int
    """The game's number in its results."""
    bot: str
    """The name of the bot."""
    score: int
    """The final score of the bot's seat in that game."""
    place: int
    """The final place of the bot's seat in that game, counted from 1."""


def read_decisions(store: Store, bot: str | None) -> Iterator[Decision]:
    """Yields the decisions of one bot, or of all. Raises BadInput for an unknown bot or a damaged game."""
    wanted = None if bot is None else store.bot_named(bot).name
    for stored in store.games.read():
        names = [seat.bot for seat in stored.seats]
        if wanted is not None and wanted not in names:
            continue
        record = store.games.record(stored.id)
        try:
            playback = Playback(record)
            for step in playback:
                name, result = names[step.seat], record.results[step.seat]
                if wanted in (None, name) and not step.by_stand_in:
                    view = playback.table.game.view(step.seat)
                    yield Decision(view, step.move, stored.id, name, result.score, result.place)
        except InvalidRecord as error:
            raise BadInput(
                f"Game {stored.id} is damaged: {error}. Restore the results from a copy."
            ) from None
