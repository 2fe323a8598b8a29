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
    low: float
    high: float
    ticks: Sequence[int]

    def at(self, value: float) -> float:
        """From 0 to 100."""
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def down(self, value: float) -> float:
        """From the top, as SVG counts."""
        return round(100 - self.at(value), 2)


def _elo_scale(elos: Iterable[float | None]) -> Scale:
    """With room at both ends, where open intervals run out."""
    known = [elo for elo in elos if elo is not None] or [CENTRE]
    margin = max((max(known) - min(known)) * 0.08, 10)
    low, high = min(known) - margin, max(known) + margin
    return Scale(low, high, _ticks(low + margin / 2, high - margin / 2))


def interval_scale(rows: Iterable[StandingsRow]) -> Scale:
    return _elo_scale(elo for row in rows for elo in (row.elo_low, row.elo, row.elo_high))


def trail_scales(
    rows: Iterable[StandingsRow], trails: Mapping[str, Sequence[tuple[int, float]]]
) -> tuple[Scale, Scale]:
    """For the games, and for the Elo."""
    points = [point for row in rows for point in trails[row.bot]]
    games = max((games for games, _ in points), default=1)
    return Scale(0, games, _ticks(0, games)), _elo_scale(elo for _, elo in points)


def letter(index: int) -> str:
    """Stands for a bot where its name has no room. A number would be taken for its rank."""
    return ascii_uppercase[index]


def _ticks(low: float, high: float) -> range:
    """At most seven round numbers."""
    least = max((high - low) / 6.5, 1)
    power = 10 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    return range(math.ceil(low / step) * step, math.floor(high) + 1, step)


def lean(share: float) -> str:
    """The class of a cell whose share is the better the further it is above a half."""
    shade = min(round(abs(share - 0.5) * 2.5 * SHADES), SHADES)
    return f"{'ahead' if share > 0.5 else 'behind'}-{shade}"


def weight(share: float) -> str:
    """The class of a cell that holds this share of its row."""
    return f"ahead-{min(round(share * 1.5 * SHADES), SHADES)}"
