"""The test behind `compare`: it looks after every block, and still keeps each kind of error near 5%."""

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

MOST_GAIN = 1000


class CompareVerdict(StrEnum):
    """What `compare` says of NEW. The test itself gives only the first two."""

    BETTER = "better"
    NO_GAIN = "no_gain"
    UNDECIDED = "undecided"


def log_likelihood_ratio(counts: Mapping[float, int], elo0: float, elo1: float) -> float:
    """How much better a lead of `elo1` explains the samples than one of `elo0`; `counts` is by score.

    The scores are taken as normal, with the likeliest variance under each hypothesis. A virtual win
    and loss keep a run of equal scores from looking certain.
    """

    def squares(elo: float) -> float:
        expected = expected_score(elo)
        return _squares(counts, expected) + expected**2 + (1 - expected) ** 2

    return sum(counts.values()) / 2 * math.log(squares(elo0) / squares(elo1))


class SequentialTest:
    """Weighs "NEW is `min_gain` Elo above OLD" against "they are equal"."""

    BOUND = math.log(0.95 / 0.05)
    """The test ends when `llr` is this far from zero."""

    def __init__(self, min_gain: float) -> None:
        if not 0 < min_gain <= MOST_GAIN:
            raise BadInput(f"The least gain must be above 0 and at most {MOST_GAIN} Elo, not {min_gain:g}.")
        self.min_gain = min_gain
        self.samples = 0
        self.llr = 0.0
        self.verdict: CompareVerdict | None = None
        self._counts: Counter[float] = Counter()

    def add(self, x: float) -> None:
        """Take NEW's share of its pairs with OLD in the next block. Blocks after the verdict are ignored."""
        if self.verdict:
            return
        self._counts[x] += 1
        self.samples += 1
        self.llr = log_likelihood_ratio(self._counts, 0, self.min_gain)
        if abs(self.llr) >= self.BOUND:
            self.verdict = CompareVerdict.BETTER if self.llr > 0 else CompareVerdict.NO_GAIN

    def estimate(self) -> Rating:
        """NEW minus OLD, with one virtual draw. The interval takes no account of the early stop."""
        weight = self.samples + 1
        score = (sum(x * count for x, count in self._counts.items()) + 0.5) / weight
        variance = (_squares(self._counts, score) + VIRTUAL_VARIANCE) / weight**2
        return Rating.around(
            ELO_PER_LOG_ODDS * math.log(score / (1 - score)),
            elo_margin(variance / (score * (1 - score)) ** 2, self.samples),
            has_low=self.samples - self._counts[0] >= BLOCKS_TO_CLOSE,
            has_high=self.samples - self._counts[1] >= BLOCKS_TO_CLOSE,
        )


def _squares(counts: Mapping[float, int], centre: float) -> float:
    return sum(count * (x - centre) ** 2 for x, count in counts.items())
