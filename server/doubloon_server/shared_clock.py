"""The time that bots are charged by, where many sittings share a process."""

from __future__ import annotations

import threading
import time
from functools import cache

TICK = 0.02
# Some time always counts, so that a silent bot's runs out.
SLOWEST_PACE = 0.1


class SharedClock:
    """It stands still while the referee is paused, and slows as the referee gets busy, since an answer
    may then be queued behind other tables' work.

    One thread keeps it for all: hundreds of sittings that each watched the time would leave none for play.
    """

    def __init__(self) -> None:
        self._last_tick = (time.monotonic(), 0.0, 1.0)
        """When it was, the reading then, and the pace since. One value, so that readers need no lock."""
        threading.Thread(target=self._keep_time, daemon=True).start()

    def read(self) -> float:
        at, reading, pace = self._last_tick
        # A tick that overran was a pause of the referee's own.
        return reading + pace * min(time.monotonic() - at, 1.5 * TICK)

    def _keep_time(self) -> None:
        used = time.process_time()
        while True:
            time.sleep(TICK)
            before, used = used, time.process_time()
            pace = max(1 - (used - before) / TICK, SLOWEST_PACE)
            self._last_tick = (time.monotonic(), self.read(), pace)


@cache
def shared_clock() -> SharedClock:
    return SharedClock()
