"""Chooses which bots play the ladder's next league, and how many deals they play."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from math import sqrt
from random import Random

from doubloon_tournaments.runner.probation import PROBATION_GAMES

MIN_DEALS, MAX_DEALS = 4, 16
LEAGUE_SECONDS = 60.0
"""The thinking time that a league aims to stay within. Slow bots get fewer deals to fit it."""
REST_FACTOR = 3
"""A slow version rests this many times as long as it has just thought, if any other version can play."""
ANCHOR_INTERVAL = 4
"""The anchor is seated once in this many leagues, which keeps all ratings tied to its scale."""
_SLOW_SECONDS_PER_GAME = 0.5


@dataclass(frozen=True)
class Contender:
    """An active version that could be seated in the next league."""

    version: int
    name: str
    games: int = 0
    think_seconds: float = 0.0
    rated: bool = False
    last_league: int = 0
    playing: bool = False
    resting: bool = False

    @property
    def seconds_per_game(self) -> float:
        """The mean thinking time per game. A version that has not played is assumed to be slow."""
        return self.think_seconds / self.games if self.games else LEAGUE_SECONDS

    @property
    def is_slow(self) -> bool:
        """Whether the version thinks long enough to be limited to one league at a time, with rests."""
        return self.seconds_per_game > _SLOW_SECONDS_PER_GAME


def choose_table(
    entrants: Sequence[Contender], house: Sequence[Contender], seats: int, league: int, random: Random
) -> list[Contender]:
    """Returns the lineup of the league with this number, or an empty list if nobody can play now.

    The anchor must be first in `house`. Versions whose ratings are least certain play most. Uncertainty is
    measured by the number of games rather than the interval's width, because the interval of a bot that
    always loses never closes.
    """

    def priority(contender: Contender) -> tuple[bool, float]:
        if not contender.games:
            return True, -contender.version
        # Without the jitter, the same bots would always be due together.
        return False, (league - contender.last_league) / sqrt(contender.games) * random.uniform(0.5, 1)

    available = [contender for contender in entrants if not (contender.is_slow and contender.playing)]
    rested = [contender for contender in available if not (contender.is_slow and contender.resting)]
    table = sorted(rested or available, key=priority, reverse=True)[:seats]
    if not table:
        return []
    anchor, *others = house
    random.shuffle(others)
    if league % ANCHOR_INTERVAL == 0 or not any(contender.rated for contender in table):
        table, fillers = table[: seats - 1], [anchor, *others]
    else:
        fillers = [*others, anchor]
    return table + list(islice(cycle(fillers), seats - len(table)))


def deals_for(table: Sequence[Contender]) -> int:
    """Returns how many deals the table plays: always enough to detect a bot that forfeits every game."""
    seats = len(table)
    seconds_per_deal = seats * sum(contender.seconds_per_game for contender in table)
    affordable = int(LEAGUE_SECONDS / max(seconds_per_deal, 1e-6))
    return max(min(affordable, MAX_DEALS), MIN_DEALS, -(-PROBATION_GAMES // seats))
