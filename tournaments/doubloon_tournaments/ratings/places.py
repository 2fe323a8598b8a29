"""Says how sure each bot's place is, by drawing many sets of ratings from their joint uncertainty."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from doubloon_tournaments.ratings.bradley_terry import Ratings

DRAWS = 4000


@dataclass(frozen=True)
class PlaceEstimate:
    """A bot's chance of being the strongest, and a 95% range for its rank by strength."""

    chance_first: float
    rank_low: int
    """The better end of the range."""
    rank_high: int


def estimate_places(ratings: Ratings, bots: Sequence[int]) -> dict[int, PlaceEstimate]:
    """Returns the estimate for each of these rated bots, as ranked among themselves."""
    if not bots:
        return {}
    elos, covariance = ratings.joint(bots)
    variances, axes = np.linalg.eigh(covariance)
    # Unlike the eigenvectors, this square root is unique, so every machine gets the same draws.
    root = (axes * np.sqrt(variances.clip(0))) @ axes.T
    # NumPy promises that RandomState, unlike its newer generators, never changes its numbers.
    errors = np.random.RandomState(0).standard_normal((DRAWS // 2, len(bots))) @ root
    ranks = (-np.vstack([elos + errors, elos - errors])).argsort().argsort() + 1
    lows, highs = np.quantile(ranks, [0.025, 0.975], axis=0, method="inverted_cdf").tolist()
    chances = (ranks == 1).mean(axis=0).tolist()
    return {bot: PlaceEstimate(*row) for bot, *row in zip(bots, chances, lows, highs, strict=True)}
