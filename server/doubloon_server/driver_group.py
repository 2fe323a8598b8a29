"""The processes of one bot in a sitting. Most bots have just one.

A bot that plays one game at a time would limit each wave to one game. Every gRPC bot at its table would then
need a round trip for each move. So if such a bot speaks the line protocol and is cheap to run, it is started
several times, and each process plays one game of the wave.
"""

from __future__ import annotations

from doubloon_server.bot_driver import BotDriver
from doubloon_server.seat import OpenGame, OpenSeat
from doubloon_server.sitting_spec import BotSpec

MAX_PROCESSES = 32
MAX_STARTUP_SECONDS = 0.5
"""The total time that a bot's processes may take to start."""
MAX_MEMORY = 256 << 20
"""The total bytes that a bot's processes may use, estimated from the first one's use so far."""


class DriverGroup:
    """One bot's drivers, each with its own process."""

    def __init__(self, spec: BotSpec, first: BotDriver, max_processes: int) -> None:
        self.spec, self.first = spec, first
        self.drivers = [first]
        self.started = False
        self.open_games = 0
        """How many games of the current wave the group has."""
        self.memory = spec.peak_memory
        """The most bytes that the processes have been seen to need, now or in an earlier sitting."""
        # A memory limit is for the whole bot, and several processes could each use all of it.
        may_grow = spec.speaks_lines and spec.launcher is not None and spec.launcher.memory is None
        self._max_processes = max_processes if may_grow else 1

    @property
    def failed_to_start(self) -> bool:
        """Whether the bot forfeits its games because its process could not be started."""
        return self.first.has_failed and self.spec.benched is None

    @property
    def has_restarted(self) -> bool:
        """Whether any of the processes has had to be started again."""
        return any(driver.restarts for driver in self.drivers)

    @property
    def is_full(self) -> bool:
        """Whether the processes have as many games open as they can play at once."""
        return self.open_games >= self.first.games_at_once * len(self._usable())

    def measure_memory(self) -> None:
        """Brings `memory` up to date. Except on Linux this is slow, since it lists every process."""
        self.memory = max(self.memory, sum(driver.connection.measure_memory() for driver in self.drivers))

    def open_seat(self, game: OpenGame, number: int) -> OpenSeat:
        """Gives seat `number` in `game` to the next process in rotation, and returns the seat."""
        usable = self._usable()
        driver = usable[self.open_games % len(usable)]
        self.open_games += 1
        return driver.open_seat(game, number)

    def _usable(self) -> list[BotDriver]:
        if self.first.has_failed:
            return [self.first]
        return [driver for driver in self.drivers if not driver.has_failed]

    def grow(self) -> None:
        """Starts one more process, if the bot plays one game at a time and is cheap to run."""
        connection = self.first.connection
        if len(self.drivers) >= self._max_processes:
            return
        if self.first.games_at_once != 1 or not connection.connected:
            return
        by_time = MAX_STARTUP_SECONDS / max(connection.startup_seconds or 0, 1e-6)
        by_memory = MAX_MEMORY / max(connection.measure_memory(), 1)
        if len(self.drivers) < int(min(by_time, by_memory)):
            driver = self.first.for_another_process()
            self.drivers.append(driver)
            driver.launch()
            driver.handshake()
            # A bot that cannot run twice, as when it locks a file, is not at fault.
            if driver.has_failed:
                self._max_processes = 1
