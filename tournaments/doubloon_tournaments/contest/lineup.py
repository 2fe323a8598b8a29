"""Chooses which bots play the ladder's next league, and how many deals they play."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from math import sqrt
from random import Random

from doubloon_tournaments.config.names import normalized_name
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
class LadderCandidate:
    """An active version that could be seated in the next league."""

    version: int
    name: str
    games: int = 0
    think_seconds: float = 0.0
    rated: bool = False
    last_league: int = 0
    playing: bool = False
    resting: bool = False
    owner: str | None = None
    """Candidates with the same owner never share a table."""

    @property
    def seconds_per_game(self) -> float:
        """The mean thinking time per game. A version that has not played is assumed to be slow."""
        return self.think_seconds / self.games if self.games else LEAGUE_SECONDS

    @property
    def is_slow(self) -> bool:
        """Whether the version thinks long enough to be limited to one league at a time, with rests."""
        return self.seconds_per_game > _SLOW_SECONDS_PER_GAME


def choose_lineup(
    entrants: Sequence[LadderCandidate],
    house: Sequence[LadderCandidate],
    seats: int,
    league: int,
    random: Random,
) -> list[LadderCandidate]:
    """Returns the lineup of the league with this number, or an empty list if nobody can play now.

    The anchor must be first in `house`. Versions whose ratings are least certain play most. Uncertainty is
    measured by the number of games rather than the interval's width, because the interval of a bot that
    always loses never closes.
    """

    def priority(candidate: LadderCandidate) -> tuple[bool, float]:
        if not candidate.games:
            return True, -candidate.version
        # Without the jitter, the same bots would always be due together.
        return False, (league - candidate.last_league) / sqrt(candidate.games) * random.uniform(0.5, 1)

    available = [candidate for candidate in entrants if not (candidate.is_slow and candidate.playing)]
    rested = [candidate for candidate in available if not (candidate.is_slow and candidate.resting)]
    table = _one_for_each_owner(sorted(rested or available, key=priority, reverse=True))[:seats]
    if not table:
        return []
    anchor, *others = house
    random.shuffle(others)
    if league % ANCHOR_INTERVAL == 0 or not any(candidate.rated for candidate in table):
        table, fillers = table[: seats - 1], [anchor, *others]
    else:
        fillers = [*others, anchor]
    return table + list(islice(cycle(fillers), seats - len(table)))


def _one_for_each_owner(candidates: Sequence[LadderCandidate]) -> list[LadderCandidate]:
    first: dict[str | int, LadderCandidate] = {}
    for candidate in candidates:
        first.setdefault(
            normalized_name(candidate.owner) if candidate.owner else candidate.version, candidate
        )
    return list(first.values())


def deals_for(table: Sequence[LadderCandidate]) -> int:
    """Returns how many deals the table plays: always enough to detect a bot that forfeits every game."""
    seats = len(table)
    seconds_per_deal = seats * sum(candidate.seconds_per_game for candidate in table)
    affordable = int(LEAGUE_SECONDS / max(seconds_per_deal, 1e-6))
    return max(min(affordable, MAX_DEALS), MIN_DEALS, -(-PROBATION_GAMES // seats))
