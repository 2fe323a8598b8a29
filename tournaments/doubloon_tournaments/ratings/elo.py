"""The Elo scale, and 95% intervals on it."""

import math
from dataclasses import dataclass
from functools import cache

CENTRE = 1500.0
ELO_PER_LOG_ODDS = 400 / math.log(10)
BLOCKS_TO_CLOSE = 3
"""A bot's interval has no low end until it has won points in this many blocks, and no high end until it
has lost points in as many."""

VIRTUAL_VARIANCE = 0.25
"""The variance of a virtual game's score, which is that of a coin toss."""


@dataclass(frozen=True)
class Rating:
    """An Elo rating, or the difference of two, with its 95% interval. An open end is None."""

    elo: float
    low: float | None
    high: float | None

    @classmethod
    def around(cls, elo: float, margin: float, has_low: bool, has_high: bool) -> "Rating":
        """Returns `elo` plus or minus `margin`, leaving open each end that lacks evidence."""
        return cls(elo, elo - margin if has_low else None, elo + margin if has_high else None)


def expected_score(elo_lead: float) -> float:
    """Returns the score, from 0 to 1, that a bot can expect with this lead in Elo."""
    return (1 + math.tanh(elo_lead / ELO_PER_LOG_ODDS / 2)) / 2


def elo_margin(log_odds_variance: float, samples: int, confidence: float = 0.95) -> float:
    """Returns half the width, in Elo, of an interval whose variance was estimated from `samples`."""
    # Past 1,000 degrees of freedom the quantile falls by only 0.1% more.
    degrees = min(max(samples - 1, 1), 1000)
    return student_t(degrees, confidence) * math.sqrt(max(log_odds_variance, 0)) * ELO_PER_LOG_ODDS


@cache
def student_t(degrees: int, confidence: float = 0.95) -> float:
    """Returns the two-sided quantile of Student's t distribution with these degrees of freedom."""
    low, high = 0.0, math.pi / 2
    for _ in range(40):
        angle = (low + high) / 2
        if _mass_within(angle, degrees) < confidence:
            low = angle
        else:
            high = angle
    return math.sqrt(degrees) * math.tan(low)


def _mass_within(angle: float, degrees: int) -> float:
    """Returns P(|T| < sqrt(degrees) * tan(angle)), by integrating cos ** (degrees - 1) by parts."""
    sine, cosine = math.sin(angle), math.cos(angle)
    odd = degrees % 2
    term, total = cosine**odd, 0.0
    for power in range(odd, degrees, 2):
        total += term
        term *= cosine * cosine * (power + 1) / (power + 2)
    return (angle + sine * total) * 2 / math.pi if odd else sine * total
