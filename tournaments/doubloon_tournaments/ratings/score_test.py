"""The sequential test of `compare --by score`, which compares score margins instead of places."""

import math
from dataclasses import dataclass

from doubloon_common.errors import BadInput
from doubloon_tournaments.ratings.elo import BLOCKS_TO_CLOSE, student_t
from doubloon_tournaments.ratings.sequential import MAX_GAIN, CompareVerdict, SequentialTest, verdict_for

VIRTUAL_MARGIN = 1.5
"""The virtual win and loss, as a multiple of `large_margin`. At 1, a gain from rare games is often missed."""


@dataclass(frozen=True)
class ScoreLead:
    """A lead in points a game, with its 95% interval. Both ends are None after too few blocks."""

    points: float
    low: float | None
    high: float | None


class ScoreTest:
    """Tests "the new bot scores `min_gain` points a game more than the old one" against "they are equal".

    The margins are treated as normal, with the most likely variance under each hypothesis. A virtual win and
    a virtual loss, in proportion to `large_margin`, keep a run of equal margins from looking certain.
    """

    BOUND = SequentialTest.BOUND

    def __init__(self, min_gain: float, large_margin: float) -> None:
        if not 0 < min_gain <= MAX_GAIN:
            raise BadInput(
                f"The minimum gain must be above 0 and at most {MAX_GAIN} points a game, not {min_gain:g}."
            )
        self.min_gain, self.large_margin = min_gain, large_margin
        self.samples = 0
        self.llr = 0.0
        self.verdict: CompareVerdict | None = None
        self._sum = 0.0
        self._sum_of_squares = 2 * (VIRTUAL_MARGIN * large_margin) ** 2

    def add(self, margin: float) -> None:
        """Adds the new bot's mean margin over the old one in a block. It does nothing after the verdict."""
        if self.verdict:
            return
        self.samples += 1
        self._sum += margin
        self._sum_of_squares += margin**2
        self.llr = self.samples / 2 * math.log(self._squares_around(0) / self._squares_around(self.min_gain))
        if abs(self.llr) >= self.BOUND:
            lead = self.estimate()
            self.verdict = verdict_for(self.llr, lead.low, lead.high, self.min_gain)

    def estimate(self) -> ScoreLead:
        """Returns the new bot's mean margin. The interval ignores the early stop."""
        mean = self._sum / (self.samples or 1)
        if self.samples < BLOCKS_TO_CLOSE:
            return ScoreLead(mean, None, None)
        degrees = self.samples - 1
        standard_error = math.sqrt(self._squares_around(mean) / degrees / self.samples)
        half_width = student_t(min(degrees, 1000)) * standard_error
        return ScoreLead(mean, mean - half_width, mean + half_width)

    def _squares_around(self, centre: float) -> float:
        """Returns the sum of the squared distances from `centre`, with the two virtual margins."""
        return self._sum_of_squares - 2 * centre * self._sum + (self.samples + 2) * centre**2
