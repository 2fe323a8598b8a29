"""Decides which games the next sitting plays.

Picture the schedule as a grid that is filled row by row, with a column for each seating of each table. For
two tables of two seats, the games' indices are:

              table 0     table 1
    lane      0     1     2     3
    row 0     0     1     2     3
    row 1     4     5     6     7

A *lane* is one column. Its games have the same bots and different deals. A table's games in one row are a
block, and a lane's *rotation* is its position in the block. Lanes 0 and 2 have the same rotation, and so have
no deal in common: a bot that sits at both tables can play both in one process.

An *offer* is the list of games that is given to a sitting. It has a run of rows from each of several lanes,
whose tables are in one group. The sitting plays as many as it has time for, and the rest return to the queue.
"""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Protocol

from doubloon_tournaments.runner.table_groups import TableGroup, table_groups
from doubloon_tournaments.schedule import Schedule

FIRST_OFFER_SIZE = 512
MAX_OFFER_SIZE = 2048

_Priority = tuple[bool, int, int]
"""Whether a lane's next game would start a new block, that game's row, and the lane. The lowest is first."""
Offer = Sequence[int]
"""The indices in the schedule of the games that one sitting is given, in the order of play."""


class MayPlay(Protocol):
    """Says whether a game can be played now."""

    def __call__(self, game: int, /, after: Collection[int] = ()) -> bool:
        """`after` holds the bots that will have played an earlier game in the same sitting."""


class GameQueue:
    """The games of a schedule that are neither stored nor being played. It keeps them as ranges of rows."""

    def __init__(
        self,
        schedule: Schedule,
        played: Iterable[int],
        max_offer_size: int,
        stateless: Collection[int] = (),
        jobs: int = 1,
    ) -> None:
        """`played` holds the indices of the stored games, in order. `stateless` bots remember nothing.

        The games are divided so that there are enough offers for `jobs` sittings at once.
        """
        self._tables, self._games = schedule.tables, schedule.games
        self._max_offer_size = min(max_offer_size, MAX_OFFER_SIZE)
        self._lanes_per_table = schedule.block_size
        self._lanes = len(schedule.tables) * schedule.block_size
        self._group_of = {table: one for one in table_groups(schedule, stateless) for table in one.tables}
        self._unplayed = schedule.games
        self._pending: dict[int, list[range]] = {}
        """For each lane, the rows that are waiting. A lane that is missing has all of its rows waiting."""
        self._rows_started: dict[int, int] = {}
        """For each table, one more than the last row in which any game has been played."""
        self._size_limits: dict[int, int] = {}
        """For each table with slow bots, about how many games a sitting has time for."""
        for game in played:
            self._mark_played(game)
        self._max_rows = math.ceil(self._unplayed / jobs)
        self._heap: list[_Priority] = []
        for lane in range(min(self._lanes, self._games)):
            self._enqueue(lane)

    def take(self, may_play: MayPlay, jobs: int = 1) -> Offer | None:
        """Removes and returns the next offer, or returns None if no game can be played now.

        Games that complete a block come first, and then the tables that are furthest behind. A lane is
        skipped if `may_play` returns False for its next game. Enough is left for `jobs` sittings at once.
        """
        skipped = []
        offer = None
        while self._heap and offer is None:
            priority = heapq.heappop(self._heap)
            _, row, lane = priority
            if priority != self._priority(lane):
                # This entry is out of date. If the lane still has games, the heap has a newer one.
                continue
            if may_play(row * self._lanes + lane):
                offer = self._make_offer(priority, may_play, math.ceil(self._unplayed / jobs))
            else:
                skipped.append(priority)
        for priority in skipped:
            heapq.heappush(self._heap, priority)
        return offer

    def finish(self, offer: Offer, played: Collection[int]) -> None:
        """Records which of an offer's games its sitting played, and returns the others to the queue."""
        by_lane: dict[int, list[int]] = defaultdict(list)
        for game in offer:
            by_lane[game % self._lanes].append(game)
        played = set(played)
        for lane, games in by_lane.items():
            self._finish_lane(lane, games, [game for game in games if game in played])

    def _finish_lane(self, lane: int, offered: Sequence[int], played: Sequence[int]) -> None:
        rows = range(offered[0] // self._lanes, offered[-1] // self._lanes + 1)
        self._pending[lane] = sorted([*self._pending_rows(lane), rows], key=lambda span: span.start)
        for game in played:
            self._mark_played(game)
        self._merge_spans(lane)
        table = lane // self._lanes_per_table
        if 0 < len(played) < len(offered):
            self._size_limits[table] = len(played)
        elif played and len(played) == self._size_limits.get(table):
            self._size_limits[table] *= 2
        for sibling in range(table * self._lanes_per_table, (table + 1) * self._lanes_per_table):
            self._enqueue(sibling)

    def _pending_rows(self, lane: int) -> list[range]:
        if lane in self._pending:
            return self._pending[lane]
        all_rows = range(len(range(lane, self._games, self._lanes)))
        return [all_rows] if all_rows else []

    def _priority(self, lane: int) -> _Priority | None:
        rows = self._pending_rows(lane)
        if not rows:
            return None
        first = rows[0].start
        return first >= self._rows_started.get(lane // self._lanes_per_table, 0), first, lane

    def _enqueue(self, lane: int) -> None:
        if priority := self._priority(lane):
            heapq.heappush(self._heap, priority)

    def _make_offer(self, first: _Priority, may_play: MayPlay, share: int) -> Offer:
        """Returns the next rows of a lane, and of as many of its group's other lanes as fit in `share`."""
        group = self._group_of[first[2] // self._lanes_per_table]
        # If one sitting can play a table's rotations, it is given whole blocks.
        lanes = self._lanes_per_table if group.shares_rotations else 1
        max_rows = min(max(self._max_offer_size // lanes, 1), self._max_rows)
        offer = list(self._take_rows(first, max_rows))
        seated = set(self._tables[first[2] // self._lanes_per_table])
        others = self._companions(first, group, len(offer))
        # A lane that must wait for a bot's first game gets a second chance, since a later lane may have it.
        for priority in others * 2:
            _, row, lane = priority
            if priority != self._priority(lane) or not may_play(row * self._lanes + lane, seated):
                continue
            if len(offer) + len(self._next_rows(priority, max_rows)) > min(self._max_offer_size, share):
                break
            offer += self._take_rows(priority, max_rows)
            seated.update(self._tables[lane // self._lanes_per_table])
        return offer

    def _companions(self, first: _Priority, group: TableGroup, rows: int) -> list[_Priority]:
        """Returns the lanes that can use the processes of the lane `first`, and are near the same row."""
        starts_block, row, lane = first
        size = self._lanes_per_table
        rotations = range(size) if group.shares_rotations else [lane % size]
        lanes = (table * size + rotation for table in group.tables for rotation in rotations)
        found = filter(None, (self._priority(other) for other in lanes if other != lane))
        return [other for other in found if other[0] == starts_block and other[1] < row + rows]

    def _next_rows(self, priority: _Priority, max_rows: int) -> range:
        starts_block, row, lane = priority
        table = lane // self._lanes_per_table
        if starts_block:
            # Offers start small so that blocks are completed early, and grow so that bots start less often.
            size = min(max(row, FIRST_OFFER_SIZE), self._size_limits.get(table, MAX_OFFER_SIZE))
        else:
            size = self._rows_started[table] - row
        return self._pending_rows(lane)[0][: min(size, max_rows)]

    def _take_rows(self, priority: _Priority, max_rows: int) -> range:
        """Removes a lane's next rows from the queue, and returns their games."""
        lane, taken = priority[2], self._next_rows(priority, max_rows)
        first, *later = self._pending_rows(lane)
        left = first[len(taken) :]
        self._pending[lane] = [left, *later] if left else later
        self._enqueue(lane)
        return range(taken.start * self._lanes + lane, taken.stop * self._lanes, self._lanes)

    def _mark_played(self, game: int) -> None:
        row, lane = divmod(game, self._lanes)
        self._unplayed -= 1
        table = lane // self._lanes_per_table
        self._rows_started[table] = max(self._rows_started.get(table, 0), row + 1)
        rows = self._pending[lane] = self._pending_rows(lane)
        for index, span in enumerate(rows):
            if row in span:
                around = range(span.start, row), range(row + 1, span.stop)
                rows[index : index + 1] = [part for part in around if part]
                return

    def _merge_spans(self, lane: int) -> None:
        merged: list[range] = []
        for span in self._pending[lane]:
            if merged and merged[-1].stop == span.start:
                span = range(merged.pop().start, span.stop)
            merged.append(span)
        self._pending[lane] = merged
