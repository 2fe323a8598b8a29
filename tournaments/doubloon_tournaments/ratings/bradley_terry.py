"""Bradley-Terry strengths, with their covariance from a jackknife over blocks."""

import numpy as np

from doubloon_common.errors import BadInput
from doubloon_tournaments.ratings.connections import has_finite_fit, rateable
from doubloon_tournaments.ratings.elo import CENTRE, ELO_PER_LOG_ODDS, VIRTUAL_VARIANCE, Rating, elo_margin
from doubloon_tournaments.ratings.pairings import Floats, Ints, Pairings

LEAST_PRIOR, MOST_PRIOR = 1e-6, 1e6
_ROUNDING = 1e-6


class Ratings:
    """What `fit` found. `ratings[bot]` is None for a bot that no games link to the rest."""

    def __init__(self, pairings: Pairings, rated: Ints, strengths: Floats, prior: float, anchor: int | None):
        self._index = {bot: index for index, bot in enumerate(rated.tolist())}
        self._elo = strengths * ELO_PER_LOG_ODDS
        self._has_low, self._has_high = (ends[rated] for ends in pairings.closed_ends())
        self._ratings: list[Rating | None] = [None] * pairings.bots
        self.anchor = anchor if anchor in self._index else None
        """The bot at 1500; None if the field is centred there, as it is while the anchor has no rating."""
        if len(rated):
            self._covariance, self._samples = _covariance(pairings, rated, strengths, prior)
            scaled = self._centred() if self.anchor is None else self._anchored(self.anchor)
            for bot, rating in zip(self._index, scaled, strict=True):
                self._ratings[bot] = rating

    def __len__(self) -> int:
        return len(self._ratings)

    def __getitem__(self, bot: int) -> Rating | None:
        return self._ratings[bot]

    def difference(self, a: int, b: int) -> Rating:
        """How far `a` is above `b`. Both must be rated."""
        return self._lead(self._index[a], self._index[b], 0.0)

    def told_apart(self, a: int, b: int) -> bool:
        """Whether both are rated, and the interval of their difference leaves out zero."""
        if a not in self._index or b not in self._index:
            return False
        lead = self.difference(a, b)
        above = lead.low is not None and lead.low > _ROUNDING
        return above or (lead.high is not None and lead.high < -_ROUNDING)

    def _lead(self, a: int, b: int, base: float) -> Rating:
        if a == b:
            return Rating(base, base, base)
        variance = self._covariance[a, a] + self._covariance[b, b] - 2 * self._covariance[a, b]
        return Rating.around(
            base + float(self._elo[a] - self._elo[b]),
            elo_margin(variance, int(min(self._samples[a], self._samples[b]))),
            self._has_low[a] and self._has_high[b],
            self._has_high[a] and self._has_low[b],
        )

    def _anchored(self, anchor: int) -> list[Rating]:
        return [self._lead(index, self._index[anchor], CENTRE) for index in self._index.values()]

    def _centred(self) -> list[Rating]:
        """Only closed intervals fix the centre, so that one shut-out bot does not move and widen all."""
        closed = self._has_low & self._has_high
        # A lone bot would be its own centre, and look certain.
        weights = closed / closed.sum() if closed.sum() > 1 else np.full(len(closed), 1 / len(closed))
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
    """Rate the bots. `prior` is each bot's number of virtual draws; `anchor` is the bot to put at 1500."""
    if not (prior == 0 or LEAST_PRIOR <= prior <= MOST_PRIOR):
        raise BadInput(f"The prior must be 0, or from {LEAST_PRIOR:f} to {MOST_PRIOR:,.0f}, not {prior:g}.")
    points = pairings.points()
    rated = rateable(points, anchor)
    if not len(rated):
        return Ratings(pairings, rated, np.zeros(0), prior, anchor)
    points = points[np.ix_(rated, rated)] + _virtual_games(len(rated), prior) / 2
    if not has_finite_fit(points):
        raise BadInput(
            "With a prior of 0 these results have no finite ratings, because some bots took no point "
            "from the rest. Use a prior above 0; the default is 1."
        )
    return Ratings(pairings, rated, _strengths(points), prior, anchor)


def _virtual_games(bots: int, prior: float) -> Floats:
    return (1 - np.eye(bots)) * (prior / (bots - 1))


def _strengths(points: Floats) -> Floats:
    """The most likely log-strengths, by Newton's method."""
    strengths = np.zeros(len(points))
    for _ in range(200):
        chances = _chances(strengths)
        step = _solve(_information(points, chances), _surplus(points, chances))
        if np.abs(step).max() < 1e-9:
            break
        # Far from the answer a whole step can overshoot; a short one cannot do much harm.
        while np.abs(step).max() > 0.1 and _misfit(points, strengths + step) > _misfit(points, strengths):
            step /= 2
        strengths += step
    return strengths


def _covariance(pairings: Pairings, rated: Ints, strengths: Floats, prior: float) -> tuple[Floats, Ints]:
    """The strengths' covariance, and for each bot the number of groups of blocks behind it.

    Each group is left out in turn, and one Newton step stands in for the fit without it.
    """
    among_rated = np.ix_(rated, rated)
    chances = _chances(strengths)
    virtual = _virtual_games(len(rated), prior)
    information = _information(pairings.points()[among_rated] + virtual / 2, chances)
    moves = []
    samples = np.zeros(len(rated), dtype=np.int64)
    for group in pairings.points_by_group():
        points = group[among_rated]
        if points.any():
            samples += (points + points.T).any(axis=1)
            moves.append(_solve(information - _information(points, chances), -_surplus(points, chances)))
    spread = np.array(moves) - np.mean(moves, axis=0)
    jackknife = spread.T @ spread * (len(moves) - 1) / len(moves)
    from_prior = _solve(information, _solve(information, _laplacian(virtual * VIRTUAL_VARIANCE)).T)
    return jackknife + from_prior, samples


def _chances(strengths: Floats) -> Floats:
    """The score that each row's bot expects against each column's."""
    chances: Floats = np.exp(-np.logaddexp(0, strengths - strengths[:, None]))
    return chances


def _misfit(points: Floats, strengths: Floats) -> float:
    """Minus the log-likelihood."""
    return float((points * np.logaddexp(0, strengths - strengths[:, None])).sum())


def _surplus(points: Floats, chances: Floats) -> Floats:
    """Each bot's points less those expected: the gradient of the log-likelihood."""
    surplus: Floats = (points * chances.T - points.T * chances).sum(axis=1)
    return surplus


def _information(points: Floats, chances: Floats) -> Floats:
    return _laplacian((points + points.T) * chances * chances.T)


def _laplacian(weights: Floats) -> Floats:
    laplacian: Floats = np.diag(weights.sum(axis=1)) - weights
    return laplacian


def _solve(information: Floats, change: Floats) -> Floats:
    """The solution that sums to zero; games fix only differences, so the matrix alone is singular.

    The tiny ridge holds still a bot whose only games were left out.
    """
    bots = len(information)
    scale = float(information.trace()) / bots + 1e-3
    return np.asarray(np.linalg.solve(information + scale * (1 / bots + 1e-13 * np.eye(bots)), change))
