"""Sums results over pairs of bots. The sums are all that a rating needs, and their size is fixed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from doubloon_tournaments.ratings.elo import BLOCKS_TO_CLOSE

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# Points are summed as whole numbers of units. Such sums are exact, so their order cannot matter. With this
# many units to a point, half a point divided among 1 to 7 opponents is still a whole number.
_UNITS_PER_POINT = 840_000
_TARGET_CELLS = 8_000_000
_MIN_GROUPS, _MAX_GROUPS = 32, 256


@dataclass(frozen=True)
class HeadToHead:
    """One bot's results against another: 1 point for the better place, and a half for the same place."""

    points: float
    meetings: int


class Pairings:
    """Collects results among bots numbered from 0. A block is a set of games that are not independent."""

    def __init__(self, bots: int) -> None:
        self.bots = bots
        # Blocks are summed into a fixed number of groups, which the jackknife leaves out one at a time.
        groups = min(max(_TARGET_CELLS // max(bots, 1) ** 2, _MIN_GROUPS), _MAX_GROUPS)
        self._weighted = np.zeros((groups, bots, bots))
        self._unweighted = np.zeros((bots, bots))
        self._blocks_won = _BlockCounter(bots)
        self._blocks_lost = _BlockCounter(bots)

    def add_games(self, blocks: ArrayLike, bots: ArrayLike, places: ArrayLike, contested: ArrayLike) -> None:
        """Adds games of one table size.

        `blocks` has an entry for each game. The other arguments have a row for each game and a column for
        each seat. Two seats form a pair if they hold different bots and either is contested. Bot -1 is left
        out of all pairs.
        """
        block, bot = np.asarray(blocks, dtype=np.int64), np.asarray(bots, dtype=np.int64)
        if not len(block):
            return
        place, is_contested = np.asarray(places), np.asarray(contested, dtype=bool)
        seats = bot.shape[1]
        one, other = np.triu_indices(seats, 1)
        score = (place[:, one] < place[:, other]) + (place[:, one] == place[:, other]) / 2
        paired = is_contested[:, one] | is_contested[:, other]
        block = np.broadcast_to(block[:, None], paired.shape)
        self._add(block[paired], bot[:, one][paired], bot[:, other][paired], score[paired], seats - 1)

    def add_pairs(self, blocks: ArrayLike, a: ArrayLike, b: ArrayLike, score_a: ArrayLike) -> None:
        """Adds two-player games, in each of which bot `a` won `score_a` of the one point."""
        block, one, other = (np.asarray(column, dtype=np.int64) for column in (blocks, a, b))
        self._add(block, one, other, np.asarray(score_a, dtype=np.float64), 1)

    def head_to_head(self, bot: int, opponent: int) -> HeadToHead:
        """Returns one bot's unweighted results against another."""
        won, lost = float(self._unweighted[bot, opponent]), float(self._unweighted[opponent, bot])
        return HeadToHead(won / _UNITS_PER_POINT, round((won + lost) / _UNITS_PER_POINT))

    def points(self) -> Floats:
        """Returns the weighted points that each row's bot won from each column's bot."""
        return np.asarray(self._weighted.sum(axis=0) / _UNITS_PER_POINT)

    def points_by_group(self) -> Iterator[Floats]:
        """Yields a matrix like that of `points()` for each group of blocks that has any results."""
        return (group / _UNITS_PER_POINT for group in self._weighted if group.any())

    def closed_ends(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Returns whether each bot has enough results for its interval's low end, and for its high end."""
        return self._blocks_won.enough.copy(), self._blocks_lost.enough.copy()

    def _add(self, block: Ints, a: Ints, b: Ints, score: Floats, opponents: int) -> None:
        valid = (a >= 0) & (b >= 0) & (a != b)
        block, a, b, score = block[valid], a[valid], b[valid], score[valid]
        group = self._group_of(block)
        for scorer, opponent, share in (a, b, score), (b, a, 1 - score):
            cell = scorer * self.bots + opponent
            np.add.at(self._unweighted.reshape(-1), cell, np.rint(share * _UNITS_PER_POINT))
            weighted = np.rint(share * _UNITS_PER_POINT / opponents)
            np.add.at(self._weighted.reshape(-1), group * self.bots**2 + cell, weighted)
            scored = weighted > 0
            self._blocks_won.add(scorer[scored], block[scored])
            self._blocks_lost.add(opponent[scored], block[scored])

    def _group_of(self, block: Ints) -> Ints:
        """Returns each block's group. Consecutive blocks go to the groups in turn, from a hashed start.

        A plain remainder could line up with the schedule, and put all of a table's blocks in one group.
        """
        groups = len(self._weighted)
        start = (block // groups).astype(np.uint64)
        for _ in range(2):
            start *= np.uint64(0x9E3779B97F4A7C15)
            start ^= start >> np.uint64(32)
        return (block + (start % np.uint64(groups)).astype(np.int64)) % groups


class _BlockCounter:
    """Counts each bot's distinct blocks, and stops once it has BLOCKS_TO_CLOSE of them."""

    def __init__(self, bots: int) -> None:
        self.enough = np.zeros(bots, dtype=bool)
        self._seen: list[set[int]] = [set() for _ in range(bots)]

    def add(self, bots: Ints, blocks: Ints) -> None:
        counting = ~self.enough[bots]
        for bot, block in zip(bots[counting].tolist(), blocks[counting].tolist(), strict=True):
            if len(seen := self._seen[bot]) < BLOCKS_TO_CLOSE:
                seen.add(block)
                self.enough[bot] = len(seen) == BLOCKS_TO_CLOSE
