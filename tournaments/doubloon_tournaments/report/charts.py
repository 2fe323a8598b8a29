"""The arithmetic of the charts. Templates draw them as SVG, which needs no script and no inline style."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from doubloon_tournaments.ratings.elo import CENTRE
from doubloon_tournaments.results.standings import StandingsRow

SHADES = 5


@dataclass(frozen=True)
class Scale:
    """One axis of a chart: its range and the values at which it has ticks."""

    low: float
    high: float
    ticks: Sequence[int]

    def percent(self, value: float) -> float:
        """Returns a value's position along the axis, from 0 to 100."""
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def percent_from_top(self, value: float) -> float:
        """Returns a value's position on a vertical axis, from the top as in SVG."""
        return round(100 - self.percent(value), 2)


def elo_scale(elos: Iterable[float | None]) -> Scale:
    """Returns a scale for these ratings, with a margin at each end into which open intervals extend."""
    known = [elo for elo in elos if elo is not None] or [CENTRE]
    margin = max((max(known) - min(known)) * 0.08, 10)
    low, high = min(known) - margin, max(known) + margin
    return Scale(low, high, _ticks(low + margin / 2, high - margin / 2))


def interval_scale(rows: Iterable[StandingsRow]) -> Scale:
    """Returns a scale that covers the ratings and intervals of these rows."""
    return elo_scale(elo for row in rows for elo in (row.elo_low, row.elo, row.elo_high))


def history_scales(
    rows: Iterable[StandingsRow], histories: Mapping[str, Sequence[tuple[int, float]]]
) -> tuple[Scale, Scale]:
    """Returns the scales of the chart of ratings over time: one for games, and one for Elo."""
    points = [point for row in rows for point in histories[row.bot]]
    games = max((games for games, _ in points), default=1)
    return Scale(0, games, _ticks(0, games)), elo_scale(elo for _, elo in points)


def letter(index: int) -> str:
    """Returns the letter that labels a bot where its name does not fit. A number would look like a rank."""
    return ascii_uppercase[index]


def _ticks(low: float, high: float) -> range:
    """Returns at most seven round numbers between `low` and `high`."""
    min_step = max((high - low) / 6.5, 1)
    power = 10 ** math.floor(math.log10(min_step))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= min_step)
    return range(math.ceil(low / step) * step, math.floor(high) + 1, step)


def advantage_class(share: float) -> str:
    """Returns the CSS class that shades a cell by how far its share is above or below a half."""
    shade = min(round(abs(share - 0.5) * 2.5 * SHADES), SHADES)
    return f"{'ahead' if share > 0.5 else 'behind'}-{shade}"


def share_class(share: float) -> str:
    """Returns the CSS class that shades a cell by its share of the row's total."""
    return f"ahead-{min(round(share * 1.5 * SHADES), SHADES)}"
