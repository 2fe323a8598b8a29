"""What a game can say of a bot's play, from its tallies alone."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

Rounds: TypeAlias = Mapping[tuple[int, tuple[int, ...]], int]
"""How often each round number came with each row of `tally_columns`."""


@dataclass(frozen=True)
class Rate:
    label: str
    part: int
    whole: int
    per: str | None = None
    """What the whole counts, as in "a round". With None, the rate is a share."""

    @property
    def value(self) -> float | None:
        return self.part / self.whole if self.whole else None


@dataclass(frozen=True)
class BarChart:
    title: str
    note: str
    shares: list[Rate]

    @classmethod
    def of(cls, title: str, note: str, trials: Iterable[tuple[int, bool, int]]) -> BarChart:
        """Each trial is a bar's number, whether it went well, and how often it happened."""
        sums: dict[int, list[int]] = {}
        for bar, good, times in trials:
            both = sums.setdefault(bar, [0, 0])
            both[0] += good * times
            both[1] += times
        return cls(title, note, [Rate(str(bar), good, of) for bar, (good, of) in sorted(sums.items())])


@dataclass(frozen=True)
class Heatmap:
    title: str
    note: str
    down: str
    across: str
    counts: Mapping[tuple[int, int], int]
    """By row and column."""


@dataclass(frozen=True)
class Statistics:
    rates: list[Rate]
    bars: list[BarChart]
    grids: list[Heatmap]
