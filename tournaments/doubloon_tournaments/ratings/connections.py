"""Finds the bots that games connect to one another, since only those can be rated on one scale."""

import numpy as np
from numpy.typing import NDArray

from doubloon_tournaments.ratings.pairings import Floats, Ints


def connected_bots(points: Floats, anchor: int | None) -> Ints:
    """Returns the bots that games connect to the anchor, or else the largest connected set.

    The result is empty if no two bots have met.
    """
    met = (points + points.T) > 0
    unvisited = met.sum(axis=1) > 0
    if anchor is not None and unvisited[anchor]:
        return np.flatnonzero(_reachable(met, anchor))
    largest = np.zeros(len(met), dtype=bool)
    while unvisited.any():
        linked = _reachable(met, int(unvisited.argmax()))
        unvisited &= ~linked
        if linked.sum() > largest.sum():
            largest = linked
    return np.flatnonzero(largest)


def has_finite_fit(points: Floats) -> bool:
    """Returns False if some set of bots took no points from the rest, which puts it infinitely far below."""
    return bool(_reachable(points > 0, 0).all() and _reachable(points.T > 0, 0).all())


def _reachable(links: NDArray[np.bool_], start: int) -> NDArray[np.bool_]:
    reached: NDArray[np.bool_] = np.arange(len(links)) == start
    frontier = reached.copy()
    while frontier.any():
        frontier = links[frontier].any(axis=0) & ~reached
        reached |= frontier
    return reached
