"""The format of a stage that plays a fixed number of games."""

from __future__ import annotations

from dataclasses import dataclass

from doubloon_tournaments.schedule import Schedule, league_schedule
from doubloon_tournaments.schedule.plan import Owners
from doubloon_tournaments.stages.ranking import Ranking


@dataclass(frozen=True)
class RoundRobin:
    """Every bot plays at least `games_per_bot` games, whatever the results. `StageFormat` has the methods."""

    games_per_bot: int

    def schedule(self, owners: Owners, seats: int, duplicate: bool) -> Schedule:
        return league_schedule(owners, seats, self.games_per_bot, duplicate)

    def looks(self, schedule: Schedule) -> list[int]:
        return []

    def unsettled(self, schedule: Schedule, ranking: Ranking) -> list[int]:
        return []
