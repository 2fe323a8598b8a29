"""What anyone may know of a league's results."""

from __future__ import annotations

from dataclasses import dataclass, replace

from doubloon_tournaments.results.standings import BotStatus, Standings, compute_standings
from doubloon_tournaments.store import Store, StoredGame

FAILED = "It did not build or start."
"""In place of the reason, which can quote a bot's code."""


@dataclass(frozen=True)
class PublicFault:
    kind: str
    move: int


@dataclass(frozen=True)
class PublicSeat:
    bot: str
    score: int
    place: int
    fault: PublicFault | None


@dataclass(frozen=True)
class PublicGame:
    id: int
    deal: int
    seats: list[PublicSeat]


def public_game(game: StoredGame) -> PublicGame:
    seats = []
    for seat in game.seats:
        fault = PublicFault(seat.fault.kind, seat.fault.move) if seat.fault else None
        seats.append(PublicSeat(seat.bot, seat.score, seat.place, fault))
    return PublicGame(game.id, game.deal, seats)


def public_standings(store: Store) -> Standings:
    """Without why a bot failed. Stages can share a seed, so no secret shows until the last has ended."""
    standings = compute_standings(store)
    rows = [replace(row, reason=FAILED) if row.status == BotStatus.FAILED else row for row in standings.rows]
    commitments = standings.commitments
    if not standings.finished:
        commitments = [replace(commitment, seed=None, secret=None) for commitment in commitments]
    return replace(standings, rows=rows, commitments=commitments)
