"""The clock that times bots when many sittings share one process."""

import threading
import time
from collections.abc import Callable
from functools import cache

TICK = 0.02
# The clock never stops under load, so that a silent bot still runs out of time.
MIN_RATE = 0.1


class SharedClock:
    """A clock that stops while the referee is paused, and slows down as the referee gets busy.

    It slows because a bot's answer may then be queued behind other tables' work. One thread calls `tick`
    for all sittings: if hundreds of them each polled the time, no processor time would be left for play.
    """

    def __init__(self, wall_time: Callable[[], float], cpu_time: Callable[[], float]) -> None:
        self._wall_time, self._cpu_time = wall_time, cpu_time
        self._cpu_used = cpu_time()
        self._last_tick = (wall_time(), 0.0, 1.0)
        """The last tick's time, the reading then, and the rate since. As one value, it needs no lock."""

    def read(self) -> float:
        """Returns the seconds that the clock has counted."""
        ticked_at, reading, rate = self._last_tick
        # If a tick is overdue, the referee itself was paused, and that time is not counted.
        return reading + rate * min(self._wall_time() - ticked_at, 1.5 * TICK)

    def tick(self) -> None:
        """Sets the clock's rate from the referee's recent processor use. Call it every TICK seconds."""
        previous, self._cpu_used = self._cpu_used, self._cpu_time()
        rate = max(1 - (self._cpu_used - previous) / TICK, MIN_RATE)
        self._last_tick = (self._wall_time(), self.read(), rate)


@cache
def shared_clock() -> SharedClock:
    """Returns this process's clock. The first call starts the thread that ticks it."""
    clock = SharedClock(time.monotonic, time.process_time)

    def tick_forever() -> None:
        while True:
            time.sleep(TICK)
            clock.tick()

    threading.Thread(target=tick_forever, daemon=True).start()
    return clock
