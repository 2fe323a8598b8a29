"""A set of tables, grown greedily, at which every bot sits equally often."""

from collections.abc import Sequence
from math import gcd
from random import Random

import numpy as np
from numpy.typing import NDArray

from doubloon_tournaments.schedule.plan import BotGroup

SAME_OWNER = 2**20
"""Two bots of one owner count as having met this often already, which keeps them apart."""

# What decides who takes the next seat; each outweighs all that stand above it.
_PER_TURN_LEFT = 2**10
_PER_MEETING = 2**14
_NEVER_MET = 2**15
_OWNER_MUST_SIT = 2**44
_BOT_MUST_SIT = 2**48
_CANNOT_SIT = 2**52


class Design:
    """Tables are added in layers. A layer is the fewest tables that seat every bot equally often."""

    def __init__(self, owners: Sequence[str | None], seats: int) -> None:
        self.bots = len(owners)
        self.seats = seats
        self.layer_depth = seats // gcd(self.bots, seats)
        self.tables: list[BotGroup] = []
        # An owner is known by the first of its bots. If all have one owner, there is no keeping them apart.
        ignored = {None} if len(set(owners)) > 1 else set(owners)
        self._owner = np.array(
            [bot if owner in ignored else owners.index(owner) for bot, owner in enumerate(owners)]
        )
        self.meetings: NDArray[np.int64] = SAME_OWNER * np.equal.outer(self._owner, self._owner).astype(
            np.int64
        )
        np.fill_diagonal(self.meetings, 0)
        self.shares_owners = bool(self.meetings.any())

    @property
    def tables_per_bot(self) -> int:
        return len(self.tables) * self.seats // self.bots

    def most_rivals(self) -> int:
        """The largest number of others that any one bot has to meet."""
        return self.bots - int(np.bincount(self._owner)[self._owner].min())

    def pairs_yet_to_meet(self) -> int:
        return (int(np.count_nonzero(self.meetings == 0)) - self.bots) // 2

    def add_layer(self, plan_for_owners: bool = True) -> None:
        """Fill each seat with the bot that has met those at the table least.

        With `plan_for_owners`, an owner's bots are seated early enough not to be left over together.
        """
        count = self.bots * self.layer_depth // self.seats
        turns_left = np.full(self.bots, self.layer_depth)
        owner_turns_left = np.bincount(self._owner) * self.layer_depth
        seats_per_owner = -(-owner_turns_left // count)
        most_turns = int(owner_turns_left.max())
        never_met = self.meetings == 0
        reluctance = self.meetings * _PER_MEETING - never_met * _NEVER_MET
        yet_to_meet = never_met.sum(axis=1)
        # Ties that always went one way would leave the same bots over for the last table of every layer.
        lots = np.array(Random(len(self.tables)).sample(range(self.bots), self.bots))

        for tables_left in range(count, 0, -1):
            cost = np.where(turns_left > 0, lots - turns_left * _PER_TURN_LEFT, _CANNOT_SIT)
            if tables_left <= self.layer_depth:
                cost[turns_left == tables_left] -= _BOT_MUST_SIT
            table: list[int] = []
            for _ in range(self.seats):
                # The first seat goes to whoever has the most rivals still to meet.
                choice = cost if table else cost - yet_to_meet * _PER_TURN_LEFT
                if plan_for_owners and tables_left <= most_turns:
                    pressed = owner_turns_left > (tables_left - 1) * seats_per_owner
                    choice = choice - pressed[self._owner] * _OWNER_MUST_SIT
                bot = int(choice.argmin())
                for other in table:
                    if not self.meetings[bot, other]:
                        yet_to_meet[bot] -= 1
                        yet_to_meet[other] -= 1
                    met = self.meetings[bot, other] = self.meetings[other, bot] = (
                        self.meetings[bot, other] + 1
                    )
                    reluctance[bot, other] = reluctance[other, bot] = met * _PER_MEETING
                table.append(bot)
                turns_left[bot] -= 1
                owner_turns_left[self._owner[bot]] -= 1
                cost += reluctance[bot]
                cost[bot] = _CANNOT_SIT
            self.tables.append(tuple(table))
