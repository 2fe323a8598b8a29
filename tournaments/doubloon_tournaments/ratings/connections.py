"""Which bots can be put on one scale."""

import numpy as np
from numpy.typing import NDArray

from doubloon_tournaments.ratings.pairings import Floats, Ints


def rateable(points: Floats, anchor: int | None) -> Ints:
    """The bots linked by games to the anchor, or else the largest linked set; none if nobody has met."""
    met = (points + points.T) > 0
    waiting = met.sum(axis=1) > 0
    if anchor is not None and waiting[anchor]:
        return np.flatnonzero(_reached(met, anchor))
    largest = np.zeros(len(met), dtype=bool)
    while waiting.any():
        linked = _reached(met, int(waiting.argmax()))
        waiting &= ~linked
        if linked.sum() > largest.sum():
            largest = linked
    return np.flatnonzero(largest)


def has_finite_fit(points: Floats) -> bool:
    """False if some of the bots took no point at all from the rest, which puts them infinitely far below."""
    return bool(_reached(points > 0, 0).all() and _reached(points.T > 0, 0).all())


def _reached(links: NDArray[np.bool_], start: int) -> NDArray[np.bool_]:
    reached: NDArray[np.bool_] = np.arange(len(links)) == start
    frontier = reached.copy()
    while frontier.any():
        frontier = links[frontier].any(axis=0) & ~reached
        reached |= frontier
    return reached
