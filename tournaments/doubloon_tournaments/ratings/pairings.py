"""Results as sums over pairs of bots: all that a rating needs, in memory of a fixed size."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from doubloon_tournaments.ratings.elo import BLOCKS_TO_CLOSE

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# Points are summed as whole numbers of this fraction. Such sums are exact, so their order cannot matter,
# and 1/2 divided by 1 to 7 opponents is still whole.
_UNITS = 840_000
_CELLS = 8_000_000
_FEWEST_GROUPS, _MOST_GROUPS = 32, 256


@dataclass(frozen=True)
class HeadToHead:
    """One bot's results against another: 1 point for the better place, and a half for the same place."""

    points: float
    meetings: int


class Pairings:
    """Collects results among bots numbered from 0. A block is a set of games that are not independent."""

    def __init__(self, bots: int) -> None:
        self.bots = bots
        groups = min(max(_CELLS // max(bots, 1) ** 2, _FEWEST_GROUPS), _MOST_GROUPS)
        self._weighted = np.zeros((groups, bots, bots))
        self._plain = np.zeros((bots, bots))
        self._took = _FirstBlocks(bots)
        self._dropped = _FirstBlocks(bots)

    def add_games(self, blocks: ArrayLike, bots: ArrayLike, places: ArrayLike, contested: ArrayLike) -> None:
        """Add games of one size: `blocks` has an entry for each game, and the others a row, seat by seat.

        Two seats are a pair if either is contested, and they hold different bots. Bot -1 is in no pair.
        """
        block, bot = np.asarray(blocks, dtype=np.int64), np.asarray(bots, dtype=np.int64)
        if not len(block):
            return
        place, counts = np.asarray(places), np.asarray(contested, dtype=bool)
        seats = bot.shape[1]
        one, other = np.triu_indices(seats, 1)
        score = (place[:, one] < place[:, other]) + (place[:, one] == place[:, other]) / 2
        paired = counts[:, one] | counts[:, other]
        block = np.broadcast_to(block[:, None], paired.shape)
        self._add(block[paired], bot[:, one][paired], bot[:, other][paired], score[paired], seats - 1)

    def add_pairs(self, blocks: ArrayLike, a: ArrayLike, b: ArrayLike, score_a: ArrayLike) -> None:
        """Add games of two, in which bot `a` took `score_a` of the one point."""
        block, one, other = (np.asarray(column, dtype=np.int64) for column in (blocks, a, b))
        self._add(block, one, other, np.asarray(score_a, dtype=np.float64), 1)

    def head_to_head(self, bot: int, opponent: int) -> HeadToHead:
        took, dropped = float(self._plain[bot, opponent]), float(self._plain[opponent, bot])
        return HeadToHead(took / _UNITS, round((took + dropped) / _UNITS))

    def points(self) -> Floats:
        """The weighted points that each row's bot took from each column's."""
        total: Floats = self._weighted.sum(axis=0) / _UNITS
        return total

    def points_by_group(self) -> Iterator[Floats]:
        """The same, for each group of blocks that has any."""
        return (group / _UNITS for group in self._weighted if group.any())

    def closed_ends(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """For each bot, whether there is evidence enough for its interval's low end, and for its high end."""
        return self._took.enough.copy(), self._dropped.enough.copy()

    def _add(self, block: Ints, a: Ints, b: Ints, score: Floats, opponents: int) -> None:
        real = (a >= 0) & (b >= 0) & (a != b)
        block, a, b, score = block[real], a[real], b[real], score[real]
        group = self._group_of(block)
        for taker, giver, share in (a, b, score), (b, a, 1 - score):
            cell = taker * self.bots + giver
            np.add.at(self._plain.reshape(-1), cell, np.rint(share * _UNITS))
            weighted = np.rint(share * _UNITS / opponents)
            np.add.at(self._weighted.reshape(-1), group * self.bots**2 + cell, weighted)
            scored = weighted > 0
            self._took.add(taker[scored], block[scored])
            self._dropped.add(giver[scored], block[scored])

    def _group_of(self, block: Ints) -> Ints:
        """Each run of blocks is dealt round the groups from a scrambled start.

        A plain remainder could keep step with the schedule, and put all of a table's blocks in one group.
        """
        groups = len(self._weighted)
        start = (block // groups).astype(np.uint64)
        for _ in range(2):
            start *= np.uint64(0x9E3779B97F4A7C15)
            start ^= start >> np.uint64(32)
        return (block + (start % np.uint64(groups)).astype(np.int64)) % groups


class _FirstBlocks:
    """Remembers each bot's blocks, but only until it has enough of them."""

    def __init__(self, bots: int) -> None:
        self.enough = np.zeros(bots, dtype=bool)
        self._seen: list[set[int]] = [set() for _ in range(bots)]

    def add(self, bots: Ints, blocks: Ints) -> None:
        wanted = ~self.enough[bots]
        for bot, block in zip(bots[wanted].tolist(), blocks[wanted].tolist(), strict=True):
            if len(seen := self._seen[bot]) < BLOCKS_TO_CLOSE:
                seen.add(block)
                self.enough[bot] = len(seen) == BLOCKS_TO_CLOSE
