"""The format of a stage that ends once the order of its first places is 95% sure."""

from __future__ import annotations

from dataclasses import dataclass

from doubloon_tournaments.schedule import Schedule
from doubloon_tournaments.stages.ranking import Ranking
from doubloon_tournaments.stages.round_robin import RoundRobin

ERROR_RATE = 0.05
MIN_BLOCKS_PER_BOT = 16
"""There is no look before each bot has played this many blocks, unless the whole stage is shorter."""


@dataclass(frozen=True)
class UntilSettled(RoundRobin):
    """A round-robin that looks at the first `places` places each time that its games have doubled."""

    places: int

    def looks(self, schedule: Schedule) -> list[int]:
        # A look comes only after a visit to every table, when all bots have played equally often.
        games_per_visit = len(schedule.tables) * schedule.block_size
        blocks_per_visit = games_per_visit // len(schedule.bots)
        visits = [-(-self.games_per_bot // (blocks_per_visit * schedule.block_size))]
        while visits[0] // 2 * blocks_per_visit >= MIN_BLOCKS_PER_BOT:
            visits.insert(0, visits[0] // 2)
        return [count * games_per_visit for count in visits]

    def unsettled(self, schedule: Schedule, ranking: Ranking) -> list[int]:
        """A place is settled if its bot can be told apart from every other that is still in the running.

        Each look is another chance of a wrong answer, so the looks share the error rate (Bonferroni's rule).
        """
        confidence = 1 - ERROR_RATE / len(self.looks(schedule))
        ratings, bots = ranking.ratings(), ranking.contenders()
        return [
            place
            for place, bot in enumerate(bots[: self.places], 1)
            if not all(ratings.told_apart(bot, other, confidence) for other in bots if other != bot)
        ]
