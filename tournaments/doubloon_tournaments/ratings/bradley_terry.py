"""Fits Bradley-Terry strengths, and estimates their covariance with a jackknife over blocks."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from doubloon_common.errors import BadInput
from doubloon_tournaments.ratings.connections import connected_bots, has_finite_fit
from doubloon_tournaments.ratings.elo import CENTRE, ELO_PER_LOG_ODDS, VIRTUAL_VARIANCE, Rating, elo_margin
from doubloon_tournaments.ratings.pairings import Floats, Ints, Pairings

MIN_PRIOR, MAX_PRIOR = 1e-6, 1e6
_TOLERANCE = 1e-6
_NORMAL_QUANTILE = 1.96


class Ratings:
    """The result of `fit`. `ratings[bot]` is None for a bot that no games connect to the rest."""

    def __init__(self, pairings: Pairings, rated: Ints, strengths: Floats, prior: float, anchor: int | None):
        self._index = {bot: index for index, bot in enumerate(rated.tolist())}
        self._elo = strengths * ELO_PER_LOG_ODDS
        self._has_low, self._has_high = (ends[rated] for ends in pairings.closed_ends())
        self._ratings: list[Rating | None] = [None] * pairings.bots
        self.anchor = anchor if anchor in self._index else None
        """The bot fixed at 1500. It is None if there is no rated anchor, and the average is then 1500."""
        if len(rated):
            self._covariance, self._samples = _covariance(pairings, rated, strengths, prior)
            scaled = self._centred() if self.anchor is None else self._anchored(self.anchor)
            for bot, rating in zip(self._index, scaled, strict=True):
                self._ratings[bot] = rating

    def __len__(self) -> int:
        return len(self._ratings)

    def __getitem__(self, bot: int) -> Rating | None:
        return self._ratings[bot]

    def difference(self, a: int, b: int, confidence: float = 0.95) -> Rating:
        """Returns how far `a` is above `b`, with its interval. Both bots must be rated."""
        return self._lead(self._index[a], self._index[b], 0.0, confidence)

    def told_apart(self, a: int, b: int, confidence: float = 0.95) -> bool:
        """Returns whether both bots are rated and the interval of their difference excludes zero."""
        if a not in self._index or b not in self._index:
            return False
        lead = self.difference(a, b, confidence)
        above = lead.low is not None and lead.low > _TOLERANCE
        return above or (lead.high is not None and lead.high < -_TOLERANCE)

    def joint(self, bots: Sequence[int]) -> tuple[Floats, Floats]:
        """Returns these rated bots' Elo, up to a common shift, and its covariance.

        The covariance is widened for bots with few games, as Student's t widens their intervals.
        """
        chosen = [self._index[bot] for bot in bots]
        scale = (
            np.array([elo_margin(1, int(samples)) for samples in self._samples[chosen]]) / _NORMAL_QUANTILE
        )
        return self._elo[chosen], self._covariance[np.ix_(chosen, chosen)] * np.outer(scale, scale)

    def _lead(self, a: int, b: int, base: float, confidence: float = 0.95) -> Rating:
        if a == b:
            return Rating(base, base, base)
        variance = self._covariance[a, a] + self._covariance[b, b] - 2 * self._covariance[a, b]
        return Rating.around(
            base + float(self._elo[a] - self._elo[b]),
            elo_margin(variance, int(min(self._samples[a], self._samples[b])), confidence),
            self._has_low[a] and self._has_high[b],
            self._has_high[a] and self._has_low[b],
        )

    def _anchored(self, anchor: int) -> list[Rating]:
        return [self._lead(index, self._index[anchor], CENTRE) for index in self._index.values()]

    def _centred(self) -> list[Rating]:
        """Returns ratings that average 1500."""
        weights = _centre_weights(self._has_low & self._has_high)
        with_centre = self._covariance @ weights
        variances = self._covariance.diagonal() - 2 * with_centre + weights @ with_centre
        elos = CENTRE + self._elo - weights @ self._elo
        return [
            Rating.around(float(elo), elo_margin(variance, int(samples)), has_low, has_high)
            for elo, variance, samples, has_low, has_high in zip(
                elos, variances, self._samples, self._has_low, self._has_high, strict=True
            )
        ]


def fit(pairings: Pairings, prior: float = 1.0, anchor: int | None = None) -> Ratings:
    """Rates the bots. `prior` is each bot's number of virtual draws, and `anchor` is the bot to put at 1500.

    Raises BadInput if the prior is out of range, or if it is 0 and some rating would be infinite.
    """
    if not (prior == 0 or MIN_PRIOR <= prior <= MAX_PRIOR):
        raise BadInput(f"The prior must be 0, or from {MIN_PRIOR:f} to {MAX_PRIOR:,.0f}, not {prior:g}.")
    return Ratings(pairings, *_rated_strengths(pairings, prior, anchor), prior, anchor)


def fit_elos(pairings: Pairings, anchor: int | None = None) -> dict[int, float]:
    """Returns the Elo that `fit` gives each rated bot, without the intervals, which take most of the time."""
    rated, strengths = _rated_strengths(pairings, 1.0, anchor)
    if not len(rated):
        return {}
    elos, (has_low, has_high) = strengths * ELO_PER_LOG_ODDS, pairings.closed_ends()
    weights = rated == anchor if anchor in rated.tolist() else _centre_weights((has_low & has_high)[rated])
    return dict(zip(rated.tolist(), (CENTRE + elos - weights @ elos).tolist(), strict=True))


def _centre_weights(closed: NDArray[np.bool_]) -> Floats:
    """Returns each bot's weight in the average that is fixed at 1500.

    Only bots with closed intervals count, so that one bot that never scored does not shift and widen every
    rating.
    """
    # A lone bot would be its own centre, and look certain.
    return np.asarray(closed / closed.sum() if closed.sum() > 1 else np.full(len(closed), 1 / len(closed)))


def _rated_strengths(pairings: Pairings, prior: float, anchor: int | None) -> tuple[Ints, Floats]:
    """Returns the bots that can be rated, and their log-strengths."""
    points = pairings.points()
    rated = connected_bots(points, anchor)
    if not len(rated):
        return rated, np.zeros(0)
    points = points[np.ix_(rated, rated)] + _virtual_games(len(rated), prior) / 2
    if not has_finite_fit(points):
        raise BadInput(
            "With a prior of 0 these results have no finite ratings, because some bots took no point "
            "from the rest. Use a prior above 0; the default is 1."
        )
    return rated, _fit_strengths(points)


def _virtual_games(bots: int, prior: float) -> Floats:
    return (1 - np.eye(bots)) * (prior / (bots - 1))


def _fit_strengths(points: Floats) -> Floats:
    """Returns the maximum-likelihood log-strengths, found by Newton's method."""
    strengths = np.zeros(len(points))
    for _ in range(200):
        expected = _expected_scores(strengths)
        step = _solve(_information(points, expected), _gradient(points, expected))
        if np.abs(step).max() < 1e-9:
            break
        # Far from the optimum a full step can overshoot, so it is halved until it helps or is small.
        while np.abs(step).max() > 0.1 and _loss(points, strengths + step) > _loss(points, strengths):
            step /= 2
        strengths += step
    return strengths


def _covariance(pairings: Pairings, rated: Ints, strengths: Floats, prior: float) -> tuple[Floats, Ints]:
    """Returns the strengths' covariance, and the number of groups of blocks that each bot played in.

    Each group is left out in turn, and one Newton step approximates the fit without it.
    """
    among_rated = np.ix_(rated, rated)
    expected = _expected_scores(strengths)
    virtual = _virtual_games(len(rated), prior)
    information = _information(pairings.points()[among_rated] + virtual / 2, expected)
    shifts = []
    samples = np.zeros(len(rated), dtype=np.int64)
    for group in pairings.points_by_group():
        points = group[among_rated]
        if points.any():
            samples += (points + points.T).any(axis=1)
            shifts.append(_solve(information - _information(points, expected), -_gradient(points, expected)))
    spread = np.array(shifts) - np.mean(shifts, axis=0)
    jackknife = spread.T @ spread * (len(shifts) - 1) / len(shifts)
    from_prior = _solve(information, _solve(information, _laplacian(virtual * VIRTUAL_VARIANCE)).T)
    return jackknife + from_prior, samples


def _expected_scores(strengths: Floats) -> Floats:
    """Returns the score that each row's bot can expect against each column's bot."""
    return np.asarray(np.exp(-np.logaddexp(0, strengths - strengths[:, None])))


def _loss(points: Floats, strengths: Floats) -> float:
    """Returns the negative log-likelihood."""
    return float((points * np.logaddexp(0, strengths - strengths[:, None])).sum())


def _gradient(points: Floats, expected: Floats) -> Floats:
    """Returns the gradient of the log-likelihood: each bot's points minus its expected points."""
    return np.asarray((points * expected.T - points.T * expected).sum(axis=1))


def _information(points: Floats, expected: Floats) -> Floats:
    """Returns the Fisher information matrix of the strengths."""
    return _laplacian((points + points.T) * expected * expected.T)


def _laplacian(weights: Floats) -> Floats:
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)


def _solve(information: Floats, change: Floats) -> Floats:
    """Returns the solution of `information @ x = change` that sums to zero.

    Games determine only differences, so the matrix alone is singular. The tiny ridge term keeps a bot in
    place when all of its games were left out.
    """
    bots = len(information)
    scale = float(information.trace()) / bots + 1e-3
    return np.asarray(np.linalg.solve(information + scale * (1 / bots + 1e-13 * np.eye(bots)), change))
