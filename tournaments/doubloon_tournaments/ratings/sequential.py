"""The sequential test of `compare`. It checks after every block, yet keeps both error rates near 5%."""

import math
from collections import Counter
from collections.abc import Mapping
from enum import StrEnum

from doubloon_common.errors import BadInput
from doubloon_tournaments.ratings.elo import (
    BLOCKS_TO_CLOSE,
    ELO_PER_LOG_ODDS,
    VIRTUAL_VARIANCE,
    Rating,
    elo_margin,
    expected_score,
)

MAX_GAIN = 1000


class CompareVerdict(StrEnum):
    """The verdict of `compare` on the new bot. SequentialTest itself gives only the first two."""

    BETTER = "better"
    NO_GAIN = "no_gain"
    UNDECIDED = "undecided"


def log_likelihood_ratio(counts: Mapping[float, int], elo0: float, elo1: float) -> float:
    """Returns the log-likelihood ratio of a lead of `elo1` to a lead of `elo0`.

    `counts` maps each score to its number of samples. The scores are treated as normal, with the most likely
    variance under each hypothesis. A virtual win and a virtual loss keep a run of equal scores from looking
    certain.
    """

    def squares(elo: float) -> float:
        expected = expected_score(elo)
        return _sum_of_squares(counts, expected) + expected**2 + (1 - expected) ** 2

    return sum(counts.values()) / 2 * math.log(squares(elo0) / squares(elo1))


def verdict_for(llr: float, low: float | None, high: float | None, min_gain: float) -> CompareVerdict | None:
    """Returns the verdict of a test that has reached its bound, or None if the lead's interval disagrees.

    With a large `min_gain`, a few blocks reach the bound while the interval still allows the opposite.
    """
    if llr > 0 and low is not None and low > 0:
        return CompareVerdict.BETTER
    if llr < 0 and high is not None and high < min_gain:
        return CompareVerdict.NO_GAIN
    return None


class PlaceCounts:
    """The new bot's scores against the old one, each from 0 to 1, and the lead in Elo that they give."""

    def __init__(self) -> None:
        self.samples = 0
        self._counts: Counter[float] = Counter()

    def add(self, score: float) -> None:
        """Adds the new bot's score against the old one in a block."""
        self._counts[score] += 1
        self.samples += 1

    def estimate(self) -> Rating:
        """Returns the new bot's lead, with one virtual draw. The interval ignores the early stop."""
        weight = self.samples + 1
        score = (sum(x * count for x, count in self._counts.items()) + 0.5) / weight
        variance = (_sum_of_squares(self._counts, score) + VIRTUAL_VARIANCE) / weight**2
        return Rating.around(
            ELO_PER_LOG_ODDS * math.log(score / (1 - score)),
            elo_margin(variance / (score * (1 - score)) ** 2, self.samples),
            has_low=self.samples - self._counts[0] >= BLOCKS_TO_CLOSE,
            has_high=self.samples - self._counts[1] >= BLOCKS_TO_CLOSE,
        )


class SequentialTest(PlaceCounts):
    """Tests "the new bot is `min_gain` Elo above the old one" against "they are equal"."""

    BOUND = math.log(0.95 / 0.05)
    """The test ends when `llr` is this far from zero, and the interval of `estimate` agrees with it."""

    def __init__(self, min_gain: float) -> None:
        if not 0 < min_gain <= MAX_GAIN:
            raise BadInput(f"The minimum gain must be above 0 and at most {MAX_GAIN} Elo, not {min_gain:g}.")
        super().__init__()
        self.min_gain = min_gain
        self.llr = 0.0
        self.verdict: CompareVerdict | None = None

    def add(self, score: float) -> None:
        """Adds the new bot's score against the old one in a block. It does nothing after the verdict."""
        if self.verdict:
            return
        super().add(score)
        self.llr = log_likelihood_ratio(self._counts, 0, self.min_gain)
        if abs(self.llr) >= self.BOUND:
            lead = self.estimate()
            self.verdict = verdict_for(self.llr, lead.low, lead.high, self.min_gain)


def _sum_of_squares(counts: Mapping[float, int], centre: float) -> float:
    return sum(count * (x - centre) ** 2 for x, count in counts.items())
