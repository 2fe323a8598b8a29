"""Decides which waiting submission is checked next, so that entrants take turns."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from math import inf

FREE_SECONDS = 10.0
"""A check may take this long without delaying its entrant's next one."""


class CheckQueue:
    """The order of the checks. It has no lock of its own.

    Each entrant has one check at a time, and then goes to the back of the queue. After a long check it also
    waits about as long again, which leaves the thread to the other entrants and to the ladder.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._polled_at = clock()
        # The next two are keyed by submission id, and the two after them by entrant id.
        self._queued_at: dict[int, float] = {}
        self._retry_at: dict[int, float] = {}
        self._started_at: dict[int, float] = {}
        self._next_turn_at: dict[int, float] = {}

    def has_due(self, waiting: Sequence[tuple[int, int]]) -> bool:
        """Returns whether any of these pairs of submission id and entrant id may be checked now."""
        return self._next_due(waiting, delays=True) is not None

    def take(self, waiting: Sequence[tuple[int, int]], *, delays: bool = True) -> tuple[int, int] | None:
        """Returns the pair to check now, or None. Call `release` when that check has ended.

        Without `delays`, an entrant is not kept waiting for its last check while nobody else needs a turn.
        """
        if found := self._next_due(waiting, delays=delays):
            self._started_at[found[1]] = self._clock()
        return found

    def release(self, entrant: int) -> None:
        """Ends the entrant's turn, and queues it behind the submissions that arrived during that turn."""
        now = self._clock()
        self._next_turn_at[entrant] = now + max(now - self._started_at.pop(entrant) - FREE_SECONDS, 0)

    def postpone(self, submission: int, seconds: float) -> None:
        """Keeps a submission back for this long, because the machine failed to check it."""
        self._retry_at[submission] = self._clock() + seconds

    def _next_due(self, waiting: Sequence[tuple[int, int]], *, delays: bool) -> tuple[int, int] | None:
        # A submission that is seen for the first time may have arrived at any moment since the last poll.
        self._queued_at = {number: self._queued_at.get(number, self._polled_at) for number, _ in waiting}
        self._polled_at = now = self._clock()
        turns = []
        for number, entrant in waiting:
            queued_at, turn_at = self._queued_at[number], self._next_turn_at.get(entrant, -inf)
            is_due = self._retry_at.get(number, now) <= now and (turn_at <= now or not delays)
            if is_due and entrant not in self._started_at:
                turns.append((max(queued_at, turn_at), number, entrant))
        return min(turns)[1:] if turns else None
