"""Turns the stored games of a tuning into the candidates' scores and the final gain."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, permutations
from statistics import fmean

from doubloon_tournaments.entrant_tools.compare import pair_results
from doubloon_tournaments.ratings.elo import Rating
from doubloon_tournaments.ratings.sequential import PlaceCounts
from doubloon_tournaments.store.rows import StoredGame


def shares_won(games: Iterable[StoredGame], bots: Sequence[str]) -> list[float]:
    """Returns the share, from 0 to 1, that each of these bots won of its pairs with all the other seats."""
    results = defaultdict[str, list[float]](list)
    for game in games:
        for seat, other in permutations(game.seats, 2):
            results[seat.bot] += pair_results([(seat, other)])
    return [fmean(results[bot] or [0]) for bot in bots]


def lead(games: Iterable[StoredGame], new: str, old: str) -> Rating:
    """Returns the lead of `new` over `old` in Elo, as `compare` estimates it. Each deal is one sample."""
    counts = PlaceCounts()
    for _, block in groupby(games, lambda game: game.deal):
        tables = ({seat.bot: seat for seat in game.seats} for game in block)
        if results := pair_results((table[new], table[old]) for table in tables):
            counts.add(fmean(results))
    return counts.estimate()
