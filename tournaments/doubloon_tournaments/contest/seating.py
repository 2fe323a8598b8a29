"""Who sits at the ladder's next table, and for how many deals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from math import sqrt
from random import Random

from doubloon_tournaments.runner.probation import PROBATION_GAMES

FEWEST_DEALS, MOST_DEALS = 4, 16
LEAGUE_SECONDS = 60.0
"""Slow bots get as many deals as they can think through in this long."""
REST = 3
"""A slow version rests this many times as long as it has just thought, while any other can play."""
ANCHOR_EVERY = 4
"""In every so many leagues the anchor has a seat, so that the field stays tied to the scale."""
_SLOW = 0.5
"""Seconds of thought in a game."""


@dataclass(frozen=True)
class Contender:
    version: int
    name: str
    games: int = 0
    think_seconds: float = 0.0
    rated: bool = False
    last_league: int = 0
    playing: bool = False
    resting: bool = False

    @property
    def pace(self) -> float:
        """The seconds that it thinks in a game. Until that is known it is taken to be slow."""
        return self.think_seconds / self.games if self.games else LEAGUE_SECONDS

    @property
    def is_slow(self) -> bool:
        return self.pace > _SLOW


def choose_table(
    field: Sequence[Contender], house: Sequence[Contender], seats: int, league: int, random: Random
) -> list[Contender]:
    """For the league with this number; empty if nobody can play just now. The anchor is first in `house`.

    Doubt is measured in games. The width of an interval would do for most, but that of a bot that always
    loses never closes.
    """

    def claim(contender: Contender) -> tuple[bool, float]:
        if not contender.games:
            return True, -contender.version
        # Without the jitter, the same bots would fall due together for ever.
        return False, (league - contender.last_league) / sqrt(contender.games) * random.uniform(0.5, 1)

    free = [contender for contender in field if not (contender.is_slow and contender.playing)]
    awake = [contender for contender in free if not (contender.is_slow and contender.resting)]
    table = sorted(awake or free, key=claim, reverse=True)[:seats]
    if not table:
        return []
    anchor, *others = house
    random.shuffle(others)
    if league % ANCHOR_EVERY == 0 or not any(contender.rated for contender in table):
        table, fillers = table[: seats - 1], [anchor, *others]
    else:
        fillers = [*others, anchor]
    return table + list(islice(cycle(fillers), seats - len(table)))


def deals_for(table: Sequence[Contender]) -> int:
    """Always enough games to tell a bot that forfeits every one."""
    seats = len(table)
    affordable = int(LEAGUE_SECONDS / max(seats * sum(contender.pace for contender in table), 1e-6))
    return max(min(affordable, MOST_DEALS), FEWEST_DEALS, -(-PROBATION_GAMES // seats))
