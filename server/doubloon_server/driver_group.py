"""The processes of one bot in a sitting. Most bots have just one.

Every game of a wave needs every bot, so a bot that keeps one game at a time would hold waves to one game, and
cost each gRPC bot at its table a round trip for every move. If such a bot speaks the line protocol and is
cheap to run, it is started several times, and each process takes one game of the wave.
"""

from __future__ import annotations

from doubloon_server.bot_driver import BotDriver
from doubloon_server.sitting_spec import BotSpec

MAX_PROCESSES = 32
MAX_STARTUP_SECONDS = 0.5
"""The time that a bot's processes may take to start, all together."""
MAX_MEMORY = 256 << 20
"""The bytes that they may use together, going by what the first has used so far."""


class DriverGroup:
    """One bot's drivers, each with its own process."""

    def __init__(self, spec: BotSpec, first: BotDriver) -> None:
        self.spec, self.first = spec, first
        self.drivers = [first]
        # A memory limit is for the whole bot, and several processes could each use all of it.
        self._may_grow = spec.speaks_lines and spec.launcher is not None and spec.launcher.memory is None

    @property
    def games_at_once(self) -> float:
        """The number of games that the bot's processes can have open together."""
        return self.first.games_at_once * len(self._usable())

    def driver_for(self, index: int) -> BotDriver:
        """Returns the driver for the game with this index in its wave."""
        usable = self._usable()
        return usable[index % len(usable)]

    def _usable(self) -> list[BotDriver]:
        if self.first.has_failed:
            return [self.first]
        return [driver for driver in self.drivers if not driver.has_failed]

    def grow(self, games: int) -> None:
        """Starts more processes, as far as they are cheap, until the bot can have `games` games open."""
        connection = self.first.connection
        if not self._may_grow or self.first.games_at_once != 1 or not connection.connected:
            return
        by_time = MAX_STARTUP_SECONDS / max(connection.startup_seconds or 0, 1e-6)
        by_memory = MAX_MEMORY / max(connection.measure_memory(), 1)
        while self._may_grow and len(self.drivers) < int(min(games, MAX_PROCESSES, by_time, by_memory)):
            driver = self.first.for_another_process()
            self.drivers.append(driver)
            driver.launch()
            driver.handshake()
            # A bot that cannot run twice, as when it locks a file, is not at fault.
            self._may_grow = not driver.has_failed
