"""The Elo scale, and what a 95% interval on it is."""

import math
from dataclasses import dataclass
from functools import cache

CENTRE = 1500.0
ELO_PER_LOG_ODDS = 400 / math.log(10)
BLOCKS_TO_CLOSE = 3
"""An end stays open until a bot has taken (low end) or dropped (high end) points in this many blocks."""

VIRTUAL_VARIANCE = 0.25
"""A virtual game is as unsure as a coin toss."""


@dataclass(frozen=True)
class Rating:
    """An Elo rating, or the difference of two, with its 95% interval. An open end is None."""

    elo: float
    low: float | None
    high: float | None

    @classmethod
    def around(cls, elo: float, margin: float, has_low: bool, has_high: bool) -> "Rating":
        return cls(elo, elo - margin if has_low else None, elo + margin if has_high else None)


def expected_score(elo_lead: float) -> float:
    return (1 + math.tanh(elo_lead / ELO_PER_LOG_ODDS / 2)) / 2


def elo_margin(log_odds_variance: float, samples: int) -> float:
    """Half the width of a 95% interval whose variance was estimated from this many samples."""
    # Past 1,000 degrees of freedom the quantile falls by only 0.1% more.
    freedom = min(max(samples - 1, 1), 1000)
    return student_t(freedom) * math.sqrt(max(log_odds_variance, 0)) * ELO_PER_LOG_ODDS


@cache
def student_t(freedom: int) -> float:
    """The t within which, on either side of zero, 95% of Student's distribution lies."""
    low, high = 0.0, math.pi / 2
    for _ in range(40):
        angle = (low + high) / 2
        if _mass_within(angle, freedom) < 0.95:
            low = angle
        else:
            high = angle
    return math.sqrt(freedom) * math.tan(low)


def _mass_within(angle: float, freedom: int) -> float:
    """P(|T| < sqrt(freedom) * tan(angle)): the integral of cos ** (freedom - 1), reduced by parts."""
    sine, cosine = math.sin(angle), math.cos(angle)
    odd = freedom % 2
    term, total = cosine**odd, 0.0
    for power in range(odd, freedom, 2):
        total += term
        term *= cosine * cosine * (power + 1) / (power + 2)
    return (angle + sine * total) * 2 / math.pi if odd else sine * total
