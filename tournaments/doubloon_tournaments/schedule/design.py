"""Builds a block design greedily: a list of tables at which every bot sits equally often."""

from math import gcd
from random import Random

import numpy as np

from doubloon_tournaments.schedule.plan import BotGroup, Owners

SAME_OWNER_PENALTY = 2**20
"""Two bots with the same owner start with this many meetings, which keeps them apart."""

# These weights make up the cost of giving a bot the next seat. Each outweighs those listed before it.
_PER_APPEARANCE_LEFT = 2**10
_PER_MEETING = 2**14
_NEVER_MET = 2**15
_OWNER_MUST_SIT = 2**44
_BOT_MUST_SIT = 2**48
_CANNOT_SIT = 2**52


class Design:
    """A list of tables, with a matrix `meetings` that counts how many tables each pair of bots shares.

    Tables are added in layers. A layer is the smallest number of tables that seats every bot equally often,
    and it seats each bot `appearances_per_layer` times.
    """

    def __init__(self, owners: Owners, seats: int) -> None:
        self.bots = len(owners)
        self.seats = seats
        self.appearances_per_layer = seats // gcd(self.bots, seats)
        self.tables: list[BotGroup] = []
        # An owner's id is the number of its first bot. If all the bots have the same owner, they cannot be
        # kept apart, so that owner is ignored.
        ignored = {None} if len(set(owners)) > 1 else set(owners)
        owner_ids = [bot if owner in ignored else owners.index(owner) for bot, owner in enumerate(owners)]
        self._owner = np.array(owner_ids)
        self.meetings = np.equal.outer(self._owner, self._owner).astype(np.int64) * SAME_OWNER_PENALTY
        np.fill_diagonal(self.meetings, 0)
        self.shares_owners = bool(self.meetings.any())

    @property
    def tables_per_bot(self) -> int:
        """The number of tables at which each bot sits."""
        return len(self.tables) * self.seats // self.bots

    def max_opponents(self) -> int:
        """Returns the largest number of other bots that any one bot has to meet."""
        return self.bots - int(np.bincount(self._owner)[self._owner].min())

    def pairs_yet_to_meet(self) -> int:
        """Returns the number of pairs of bots with different owners that share no table yet."""
        return (int(np.count_nonzero(self.meetings == 0)) - self.bots) // 2

    def add_layer(self, plan_for_owners: bool = True) -> None:
        """Adds a layer, giving each seat to the bot that has least often met those already at the table.

        With `plan_for_owners`, an owner's bots are seated early enough that they do not end up together at
        the last tables.
        """
        table_count = self.bots * self.appearances_per_layer // self.seats
        appearances_left = np.full(self.bots, self.appearances_per_layer)
        owner_appearances_left = np.bincount(self._owner) * self.appearances_per_layer
        seats_per_owner = -(-owner_appearances_left // table_count)
        max_owner_turns = int(owner_appearances_left.max())
        never_met = self.meetings == 0
        pair_cost = self.meetings * _PER_MEETING - never_met * _NEVER_MET
        yet_to_meet = never_met.sum(axis=1)
        # If ties were always broken the same way, the same bots would share the last table of every layer.
        tie_breaks = np.array(Random(len(self.tables)).sample(range(self.bots), self.bots))

        for tables_left in range(table_count, 0, -1):
            cost = np.where(
                appearances_left > 0, tie_breaks - appearances_left * _PER_APPEARANCE_LEFT, _CANNOT_SIT
            )
            if tables_left <= self.appearances_per_layer:
                cost[appearances_left == tables_left] -= _BOT_MUST_SIT
            table: list[int] = []
            for _ in range(self.seats):
                # The first seat goes to the bot that has the most opponents still to meet.
                seat_cost = cost if table else cost - yet_to_meet * _PER_APPEARANCE_LEFT
                if plan_for_owners and tables_left <= max_owner_turns:
                    must_sit = owner_appearances_left > (tables_left - 1) * seats_per_owner
                    seat_cost = seat_cost - must_sit[self._owner] * _OWNER_MUST_SIT
                bot = int(seat_cost.argmin())
                for other in table:
                    if not self.meetings[bot, other]:
                        yet_to_meet[bot] -= 1
                        yet_to_meet[other] -= 1
                    met = self.meetings[bot, other] + 1
                    self.meetings[bot, other] = self.meetings[other, bot] = met
                    pair_cost[bot, other] = pair_cost[other, bot] = met * _PER_MEETING
                table.append(bot)
                appearances_left[bot] -= 1
                owner_appearances_left[self._owner[bot]] -= 1
                cost += pair_cost[bot]
                cost[bot] = _CANNOT_SIT
            self.tables.append(tuple(table))
