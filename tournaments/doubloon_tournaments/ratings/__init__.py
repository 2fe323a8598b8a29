"""Elo ratings with 95% intervals, and the sequential test of `compare`. docs/ratings.md gives the method."""

from doubloon_tournaments.ratings.bradley_terry import Ratings, fit
from doubloon_tournaments.ratings.elo import Rating
from doubloon_tournaments.ratings.pairings import HeadToHead, Pairings
from doubloon_tournaments.ratings.results_file import rate_file, read_results
from doubloon_tournaments.ratings.sequential import SequentialTest, log_likelihood_ratio

__all__ = [
    "HeadToHead",
    "Pairings",
    "Rating",
    "Ratings",
    "SequentialTest",
    "fit",
    "log_likelihood_ratio",
    "rate_file",
    "read_results",
]
