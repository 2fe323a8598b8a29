"""The types in which a game summarizes a bot's play for a report, using only the stored tallies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

Rounds: TypeAlias = Mapping[tuple[int, tuple[int, ...]], int]
"""A bot's rounds, counted by round number and row of `tally_columns`."""


@dataclass(frozen=True)
class Rate:
    """A labelled ratio of two counts, such as exact bids out of rounds played."""

    label: str
    part: int
    whole: int
    per: str | None = None
    """The unit of `whole`, such as "a round". If it is None, the rate is shown as a percentage."""

    @property
    def value(self) -> float | None:
        """The ratio, or None if `whole` is zero."""
        return self.part / self.whole if self.whole else None


@dataclass(frozen=True)
class BarChart:
    """A chart with one bar for each rate in `shares`."""

    title: str
    note: str
    shares: list[Rate]

    @classmethod
    def of(cls, title: str, note: str, observations: Iterable[tuple[int, bool, int]]) -> BarChart:
        """Returns a chart of success rates. An observation is a bar's number, a success flag and a count."""
        successes, totals = Counter[int](), Counter[int]()
        for bar, success, times in observations:
            successes[bar] += success * times
            totals[bar] += times
        return cls(title, note, [Rate(str(bar), successes[bar], totals[bar]) for bar in sorted(totals)])


@dataclass(frozen=True)
class Heatmap:
    """A grid of counts, in which each cell is shaded by its share of its row."""

    title: str
    note: str
    down: str
    """The label of the rows."""
    across: str
    """The label of the columns."""
    counts: Mapping[tuple[int, int], int]
    """The count in each cell, by row and column."""


@dataclass(frozen=True)
class Statistics:
    """The figures and charts on a bot's page in a report."""

    rates: list[Rate]
    bars: list[BarChart]
    grids: list[Heatmap]
