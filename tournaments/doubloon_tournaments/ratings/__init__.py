"""Internal. Elo ratings with 95% intervals, and the sequential test of `compare`.

See docs/reference/ratings.md.
"""

from doubloon_tournaments.ratings.bradley_terry import Ratings as Ratings, fit as fit, fit_elos as fit_elos
from doubloon_tournaments.ratings.elo import Rating as Rating
from doubloon_tournaments.ratings.pairings import HeadToHead as HeadToHead, Pairings as Pairings
from doubloon_tournaments.ratings.places import (
    PlaceEstimate as PlaceEstimate,
    estimate_places as estimate_places,
)
from doubloon_tournaments.ratings.results_file import rate_file as rate_file, read_results as read_results
from doubloon_tournaments.ratings.sequential import (
    SequentialTest as SequentialTest,
    log_likelihood_ratio as log_likelihood_ratio,
)
