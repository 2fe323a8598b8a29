"""Which games the next sitting is offered.

A lane is the games of one table in one rotation. They are all on different deals, so any stretch of a
lane can be one sitting. A lane's games are counted in visits: the nth is the table's nth block.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable
from dataclasses import dataclass

FIRST_OFFER = 512
LARGEST_OFFER = 2048

_Priority = tuple[bool, int, int]


@dataclass(frozen=True)
class Offer:
    lane: int
    games: range
    """Their indices in the schedule."""


class GameQueue:
    def __init__(
        self, games: int, lanes: int, lanes_per_table: int, played: Iterable[int], largest: int
    ) -> None:
        """`played` holds the indices of the games that are already stored, in order."""
        self._games, self._lanes, self._lanes_per_table, self._largest = (
            games,
            lanes,
            lanes_per_table,
            largest,
        )
        self._pending: dict[int, list[range]] = {}
        self._reached: dict[int, int] = {}
        """By table: one more than the last visit of which any game has been played."""
        self._fitting: dict[int, int] = {}
        """By table, where its bots are slow: how many games are worth offering."""
        for game in played:
            self._strike(game)
        self._heap = [priority for lane in range(min(lanes, games)) if (priority := self._priority(lane))]
        heapq.heapify(self._heap)

    def take(self, may_begin: Callable[[int], bool]) -> Offer | None:
        """Unfinished blocks come first, and then the tables that are furthest behind."""
        passed_over = []
        offer = None
        while self._heap and offer is None:
            priority = heapq.heappop(self._heap)
            fresh, visit, lane = priority
            if priority != self._priority(lane):
                continue
            if may_begin(visit * self._lanes + lane):
                offer = self._cut(lane, fresh)
            else:
                passed_over.append(priority)
        for priority in passed_over:
            heapq.heappush(self._heap, priority)
        return offer

    def settle(self, offer: Offer, played: Iterable[int]) -> None:
        """A sitting is over. What it did not play goes back."""
        visits = range(offer.games.start // self._lanes, offer.games[-1] // self._lanes + 1)
        self._pending[offer.lane] = sorted(
            [*self._visits(offer.lane), visits], key=lambda stretch: stretch.start
        )
        count = 0
        for game in sorted(played):
            self._strike(game)
            count += 1
        self._join(offer.lane)
        table = offer.lane // self._lanes_per_table
        if 0 < count < len(offer.games):
            self._fitting[table] = count
        elif count and count == self._fitting.get(table):
            self._fitting[table] *= 2
        for lane in range(table * self._lanes_per_table, (table + 1) * self._lanes_per_table):
            self._requeue(lane)

    def _visits(self, lane: int) -> list[range]:
        if lane in self._pending:
            return self._pending[lane]
        whole = range(len(range(lane, self._games, self._lanes)))
        return [whole] if whole else []

    def _priority(self, lane: int) -> _Priority | None:
        visits = self._visits(lane)
        if not visits:
            return None
        first = visits[0].start
        return first >= self._reached.get(lane // self._lanes_per_table, 0), first, lane

    def _requeue(self, lane: int) -> None:
        if priority := self._priority(lane):
            heapq.heappush(self._heap, priority)

    def _cut(self, lane: int, fresh: bool) -> Offer:
        first, *later = self._visits(lane)
        table = lane // self._lanes_per_table
        if fresh:
            # Offers grow, so that the first whole blocks come soon and a long run seldom pays for start-up.
            size = min(max(first.start, FIRST_OFFER), self._fitting.get(table, LARGEST_OFFER))
        else:
            size = self._reached[table] - first.start
        size = min(size, self._largest, LARGEST_OFFER)
        taken, left = first[:size], first[size:]
        self._pending[lane] = [left, *later] if left else later
        self._requeue(lane)
        return Offer(lane, range(taken.start * self._lanes + lane, taken.stop * self._lanes, self._lanes))

    def _strike(self, game: int) -> None:
        visit, lane = divmod(game, self._lanes)
        table = lane // self._lanes_per_table
        self._reached[table] = max(self._reached.get(table, 0), visit + 1)
        visits = self._pending[lane] = self._visits(lane)
        for index, stretch in enumerate(visits):
            if visit in stretch:
                around = range(stretch.start, visit), range(visit + 1, stretch.stop)
                visits[index : index + 1] = [part for part in around if part]
                return

    def _join(self, lane: int) -> None:
        joined: list[range] = []
        for stretch in self._pending[lane]:
            if joined and joined[-1].stop == stretch.start:
                stretch = range(joined.pop().start, stretch.stop)
            joined.append(stretch)
        self._pending[lane] = joined
