"""The interface of a stage's format. A new format is a class in its own file, and a line in `format_of`."""

from __future__ import annotations

from typing import Protocol

from doubloon_tournaments.config.stages import Stage
from doubloon_tournaments.schedule import Schedule
from doubloon_tournaments.schedule.plan import Owners
from doubloon_tournaments.stages.ranking import Ranking
from doubloon_tournaments.stages.round_robin import RoundRobin
from doubloon_tournaments.stages.settle import UntilSettled


class StageFormat(Protocol):
    """How the bots of one stage meet, and when the stage may end."""

    def schedule(self, owners: Owners, seats: int, duplicate: bool) -> Schedule:
        """Returns all the games that the stage may need, among bots that are numbered from 0."""

    def looks(self, schedule: Schedule) -> list[int]:
        """Returns the numbers of games after which the stage ends if no place is unsettled.

        The last is the whole stage. They must not depend on `schedule.games`, which is lowered when a stage
        ends early. A format that always plays its whole schedule has none.
        """

    def unsettled(self, schedule: Schedule, ranking: Ranking) -> list[int]:
        """Returns the places, from 1, that the stage is to settle and has not."""


def format_of(stage: Stage) -> StageFormat:
    """Returns the format that the stage's settings ask for."""
    if stage.settle is None:
        return RoundRobin(stage.games_per_bot)
    return UntilSettled(stage.games_per_bot, stage.settle)
