"""Measures how long a bot ran and waited for a core in a turn, from readings that it cannot forge."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass

from doubloon_server import host_load
from doubloon_server.launcher import BotProcess

MAX_SAMPLE_AGE = 0.1
"""Seconds of a bot's quick turns after which its process is read again. A reading takes about 1 ms."""
SLOW_TURN = 0.01
"""After a turn of this many seconds, the process is read before the next one begins."""
CPU_RESOLUTION = 0.02
"""By how many seconds two readings of a process's processor time can overstate what it used between them."""
MIN_LOST_SHARE = 0.05
"""The machine's load is examined only if a bot waited for its core for at least this share of a turn."""
LOAD_VALID_SECONDS = 1.0
MIN_AWAKE_SHARE = 0.1
"""Where waiting is not counted, a bot that ran for less than this share of a turn is taken to have slept."""


@dataclass(frozen=True)
class LostTime:
    """The seconds for which a bot was ready to run, but did not have a core."""

    suspected: float = 0.0
    """The whole wait, whichever process had the core."""
    proven: float = 0.0
    """The part that went to work outside Doubloon, or to a virtual machine's host."""


@dataclass(frozen=True)
class _Sample:
    clock: float
    """The total time of the bot's turns when the sample was taken."""
    cpu: float
    threads: dict[str, tuple[float, float]]
    stolen: float


class TurnMeter:
    """Compares one process's use of the processor with the time of its turns.

    Sampling the process before every quick turn would be too slow. So a sample may be from shortly before a
    turn or from within it. Where that leaves doubt, the bot is assumed not to have lost the time.
    """

    def __init__(self, process: BotProcess) -> None:
        self._process = process
        self._cores = host_load.cores_of(process.pid)
        self._turn_start = 0.0
        """The total time of the bot's earlier turns."""
        self._sample = self._take_sample(0)
        self._outside_share, self._observed_at = 0.0, -math.inf

    def begin_turn(self, last_turn: float) -> None:
        """Begins a turn. `last_turn` is the time of the one before, in seconds."""
        self._turn_start += last_turn
        if last_turn >= SLOW_TURN or self._turn_start - self._sample.clock >= MAX_SAMPLE_AGE:
            self._sample = self._take_sample(0)

    def notice_slow_turn(self, seconds: float) -> None:
        """Reads the process `seconds` into a turn, unless it has been read since the turn began."""
        if self._sample.clock < self._turn_start:
            self._sample = self._take_sample(seconds)

    def cpu_seconds(self) -> float:
        """Returns about how much processor time the bot has used in this turn."""
        return self._cpu_until(self._take_sample(0))

    def lost_time(self, spent: float) -> LostTime:
        """Returns how long the bot waited for a core in this turn, which took `spent` seconds.

        This can take a quarter of a second, so no bot's clock may be running.
        """
        before, now = self._sample, self._take_sample(0)
        not_running = max(spent - self._cpu_until(now), 0)
        if not now.threads:
            return LostTime(not_running if not_running <= spent * (1 - MIN_AWAKE_SHARE) else 0)
        # The longest wait counts, because a bot could inflate a sum by starting more threads.
        waited = max(
            wait - before.threads.get(thread, (0, 0))[1] for thread, (_, wait) in now.threads.items()
        )
        earlier = max(self._turn_start - before.clock, 0)
        waited = min(max(waited - earlier, 0), not_running)
        stolen = min(max(now.stolen - before.stolen - earlier, 0), not_running - waited)
        share = self._current_outside_share() if waited >= MIN_LOST_SHARE * spent else 0
        return LostTime(waited + stolen, waited * share + stolen)

    def _current_outside_share(self) -> float:
        if time.monotonic() - self._observed_at > LOAD_VALID_SECONDS:
            self._outside_share = host_load.outside_share(self._process.pid)
            self._observed_at = time.monotonic()
        return self._outside_share

    def _cpu_until(self, now: _Sample) -> float:
        before = self._sample
        # Threads are timed exactly, but only the total for the process includes those that have ended.
        by_threads = sum(
            ran - before.threads.get(thread, (0, 0))[0] for thread, (ran, _) in now.threads.items()
        )
        in_total = now.cpu - before.cpu - (CPU_RESOLUTION if now.threads else 0)
        return max(max(by_threads, in_total, 0) + before.clock - self._turn_start, 0)

    def _take_sample(self, seconds_into_turn: float) -> _Sample:
        return _Sample(
            self._turn_start + seconds_into_turn,
            self._process.cpu_seconds(),
            host_load.thread_times(self._process.pid),
            host_load.stolen_seconds(self._cores),
        )
