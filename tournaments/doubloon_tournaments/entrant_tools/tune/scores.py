"""Turns the stored games of a tuning into the candidates' scores and the final gain."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, permutations
from statistics import fmean

from doubloon_tournaments.ratings.elo import Rating
from doubloon_tournaments.ratings.sequential import PlaceCounts
from doubloon_tournaments.store.rows import StoredGame, StoredSeat


def shares_won(games: Iterable[StoredGame], bots: Sequence[str]) -> list[float]:
    """Returns the share, from 0 to 1, that each of these bots won of its pairs with all the other seats."""
    points, pairs = defaultdict[str, float](float), defaultdict[str, int](int)
    for game in games:
        for seat, other in permutations(game.seats, 2):
            if seat.contested or other.contested:
                points[seat.bot] += _points(seat, other)
                pairs[seat.bot] += 1
    return [points[bot] / max(pairs[bot], 1) for bot in bots]


def lead(games: Iterable[StoredGame], new: str, old: str) -> Rating:
    """Returns the lead of `new` over `old` in Elo, as `compare` estimates it. Each deal is one sample."""
    counts = PlaceCounts()
    for _, block in groupby(games, lambda game: game.deal):
        tables = ({seat.bot: seat for seat in game.seats} for game in block)
        pairs = [(table[new], table[old]) for table in tables]
        if points := [_points(seat, other) for seat, other in pairs if seat.contested or other.contested]:
            counts.add(fmean(points))
    return counts.estimate()


def _points(seat: StoredSeat, other: StoredSeat) -> float:
    return 0.5 if seat.place == other.place else float(seat.place < other.place)
