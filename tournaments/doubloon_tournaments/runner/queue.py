"""Decides which games the next sitting plays.

Picture the schedule as a grid that is filled row by row, with a column for each seating of each table. For
two tables of two seats, the games' indices are:

              table 0     table 1
    lane      0     1     2     3
    row 0     0     1     2     3
    row 1     4     5     6     7

A *lane* is one column. Its games have the same bots and different deals, so any run of its rows can be one
sitting. A table's games in one row are a block.

An *offer* is the run of games that is given to a sitting. The sitting plays as many as it has time for, and
the rest return to the queue.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from doubloon_tournaments.schedule import Schedule

FIRST_OFFER_SIZE = 512
MAX_OFFER_SIZE = 2048

_Priority = tuple[bool, int, int]
"""Whether a lane's next game would start a new block, that game's row, and the lane. The lowest is first."""


@dataclass(frozen=True)
class Offer:
    """Games of one lane, for one sitting to play. Those from a GameQueue are consecutive."""

    lane: int
    games: Sequence[int]
    """The games' indices in the schedule, in order."""


class GameQueue:
    """The games of a schedule that are neither stored nor being played. It keeps them as ranges of rows."""

    def __init__(self, schedule: Schedule, played: Iterable[int], max_offer_size: int) -> None:
        """`played` holds the indices of the games that are already stored, in order."""
        self._games, self._max_offer_size = schedule.games, max_offer_size
        self._lanes_per_table = schedule.block_size
        self._lanes = len(schedule.tables) * schedule.block_size
        self._pending: dict[int, list[range]] = {}
        """For each lane, the rows that are waiting. A lane that is missing has all of its rows waiting."""
        self._rows_started: dict[int, int] = {}
        """For each table, one more than the last row in which any game has been played."""
        self._size_limits: dict[int, int] = {}
        """For each table with slow bots, about how many games a sitting has time for."""
        for game in played:
            self._mark_played(game)
        self._heap: list[_Priority] = []
        for lane in range(min(self._lanes, self._games)):
            self._enqueue(lane)

    def take(self, may_play: Callable[[int], bool]) -> Offer | None:
        """Removes and returns the next offer, or returns None if no game can be played now.

        Games that complete a block come first, and then the tables that are furthest behind. A lane is
        skipped if `may_play` returns False for the index of its next game.
        """
        skipped = []
        offer = None
        while self._heap and offer is None:
            priority = heapq.heappop(self._heap)
            starts_block, row, lane = priority
            if priority != self._priority(lane):
                # This entry is out of date. If the lane still has games, the heap has a newer one.
                continue
            if may_play(row * self._lanes + lane):
                offer = self._make_offer(lane, starts_block)
            else:
                skipped.append(priority)
        for priority in skipped:
            heapq.heappush(self._heap, priority)
        return offer

    def finish(self, offer: Offer, played: Collection[int]) -> None:
        """Records which of an offer's games its sitting played, and returns the others to the queue."""
        rows = range(offer.games[0] // self._lanes, offer.games[-1] // self._lanes + 1)
        spans = [*self._pending_rows(offer.lane), rows]
        self._pending[offer.lane] = sorted(spans, key=lambda span: span.start)
        for game in sorted(played):
            self._mark_played(game)
        count = len(played)
        self._merge_spans(offer.lane)
        table = offer.lane // self._lanes_per_table
        if 0 < count < len(offer.games):
            self._size_limits[table] = count
        elif count and count == self._size_limits.get(table):
            self._size_limits[table] *= 2
        for lane in range(table * self._lanes_per_table, (table + 1) * self._lanes_per_table):
            self._enqueue(lane)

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

    def _make_offer(self, lane: int, starts_block: bool) -> Offer:
        first, *later = self._pending_rows(lane)
        table = lane // self._lanes_per_table
        if starts_block:
            # Offers start small so that blocks are completed early, and grow so that bots start less often.
            size = min(max(first.start, FIRST_OFFER_SIZE), self._size_limits.get(table, MAX_OFFER_SIZE))
        else:
            size = self._rows_started[table] - first.start
        size = min(size, self._max_offer_size, MAX_OFFER_SIZE)
        taken, left = first[:size], first[size:]
        self._pending[lane] = [left, *later] if left else later
        self._enqueue(lane)
        return Offer(lane, range(taken.start * self._lanes + lane, taken.stop * self._lanes, self._lanes))

    def _mark_played(self, game: int) -> None:
        row, lane = divmod(game, self._lanes)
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
