"""The parts of a league's results that may be published."""

from __future__ import annotations

from dataclasses import dataclass, replace

from doubloon_tournaments.results.standings import BotStatus, Standings, compute_standings
from doubloon_tournaments.store import Store, StoredGame

PUBLIC_FAILURE_REASON = "It did not build or start."
"""This replaces the real reason, which can quote a bot's code."""


@dataclass(frozen=True)
class PublicFault:
    """A fault without its message, which is private."""

    kind: str
    move: int


@dataclass(frozen=True)
class PublicSeat:
    """One seat's result in a game."""

    bot: str
    score: int
    place: int
    fault: PublicFault | None


@dataclass(frozen=True)
class PublicGame:
    """A game's result, without its moves."""

    id: int
    deal: int
    seats: list[PublicSeat]


def public_game(game: StoredGame) -> PublicGame:
    """Returns the result of a stored game without its private details."""
    seats = []
    for seat in game.seats:
        fault = PublicFault(seat.fault.kind, seat.fault.move) if seat.fault else None
        seats.append(PublicSeat(seat.bot, seat.score, seat.place, fault))
    return PublicGame(game.id, game.deal, seats)


def public_standings(store: Store) -> Standings:
    """Returns the standings without the reasons why bots failed.

    Segments can share a seed, so every secret is left out until the last segment has ended.
    """
    standings = compute_standings(store)
    reason = PUBLIC_FAILURE_REASON
    rows = [replace(row, reason=reason) if row.status == BotStatus.FAILED else row for row in standings.rows]
    commitments = standings.commitments
    if not standings.finished:
        commitments = [replace(commitment, seed=None, secret=None) for commitment in commitments]
    return replace(standings, rows=rows, commitments=commitments)
