"""The arithmetic of the chart of an entrant's rating over time. Positions are in per cent of the plot."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from doubloon_tournaments.contest.profiles import RatingPoint
from doubloon_tournaments.report.charts import Scale, elo_scale

_MIN_LABEL_GAP = 7


@dataclass(frozen=True)
class VersionSeries:
    """The line and band for one unbroken period in which a version played."""

    version: int
    line: list[tuple[float, float]]
    band: list[tuple[float, float]]
    """The outline of the 95% interval."""
    is_labelled: bool
    """False if the next series begins so soon that their labels would overlap."""


@dataclass(frozen=True)
class RatingChart:
    """All that the template draws."""

    elo_axis: Scale
    start: str
    end: str
    series: list[VersionSeries]


def rating_chart(points: Sequence[RatingPoint]) -> RatingChart | None:
    """Returns the chart of a history, or None if it is empty or the anchor's, whose rating is fixed."""
    if all(point.elo_low == point.elo == point.elo_high for point in points):
        return None
    # A new version's interval is very wide, so only the last one decides the scale.
    axis = elo_scale([*(point.elo for point in points), points[-1].elo_low, points[-1].elo_high])
    start, end = min(point.at for point in points), max(point.at for point in points)

    def position(point: RatingPoint, elo: float | None, open_end: float = 0) -> tuple[float, float]:
        x = round(100 * ((point.at - start) / (end - start)), 2) if end > start else 50
        return x, open_end if elo is None else min(max(axis.percent_from_top(elo), 0), 100)

    series, label_at = [], float("inf")
    for version, group in groupby(reversed(points), lambda point: point.version):
        own = list(group)[::-1]
        line = [position(point, point.elo) for point in own]
        band = [position(point, point.elo_high) for point in own]
        band += [position(point, point.elo_low, open_end=100) for point in reversed(own)]
        if is_labelled := label_at - line[0][0] >= _MIN_LABEL_GAP:
            label_at = line[0][0]
        series.append(VersionSeries(version, line, band, is_labelled))
    first, last = (f"{moment:%b %d, %H:%M %Z}" for moment in (start, end))
    return RatingChart(axis, first, last, series[::-1])
