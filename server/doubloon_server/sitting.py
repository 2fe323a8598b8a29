"""Runs a sitting: one set of freshly started bots plays many different deals, in waves, and then exits."""

import math
import time
from collections.abc import Callable
from itertools import compress
from operator import attrgetter

from doubloon_common.stop import Stopped, StopToken
from doubloon_rules.deals import Deal
from doubloon_rules.table import Table
from doubloon_server.bot_driver import BotDriver
from doubloon_server.driver_group import DriverGroup
from doubloon_server.play_service import Endpoint
from doubloon_server.progress import RunObserver
from doubloon_server.seat import OpenGame
from doubloon_server.sitting_spec import PlayedGame, Sitting, SittingReport, ThinkingTime

TARGET_WAVE_SECONDS = 20.0
MAX_WAVE_GROWTH = 32
MAX_MOVES_PER_WAVE = 400_000
# After each restart the bot is sent every open game's earlier requests again, so waves are kept small.
MAX_WAVE_AFTER_RESTART = 16
# A sitting is lengthened so that start-up takes no more than about this share of it.
MAX_STARTUP_SHARE = 0.2


def run_sitting(
    sitting: Sitting,
    endpoint: Endpoint,
    observer: RunObserver,
    stop: StopToken,
    on_move: Callable[[Table], None] | None = None,
) -> SittingReport:
    """Plays the sitting's games in order, as many as there is time for, and returns the report.

    Once `stop` is set, it returns promptly with the games that were finished. `on_move` is called when a game
    begins, and after each move.
    """
    if len({scheduled.key for scheduled in sitting.games}) < len(sitting.games):
        raise ValueError("A sitting's games must all have different deals, since a bot could remember one.")
    drivers = [BotDriver(spec, sitting, endpoint, observer, stop) for spec in sitting.specs]
    waves = _WaveRunner(sitting, drivers, on_move)
    finished = False
    try:
        started = time.monotonic()
        _start_bots(drivers, sitting)
        waves.play(time.monotonic() - started)
        finished = True
    except Stopped:
        pass
    finally:
        for group in waves.groups:
            for driver in group.drivers:
                driver.connection.close_stream(finished=finished)
            if finished and not sitting.start_together:
                for driver in group.drivers:
                    driver.connection.wait_for_exit(finished=True)
        for driver in waves.drivers:
            driver.connection.wait_for_exit(finished=finished)
    waves.collect_finished()
    return SittingReport(waves.played, [driver.report() for driver in drivers], waves.next_size)


def _start_bots(drivers: list[BotDriver], sitting: Sitting) -> None:
    """Starts bots one at a time, since starting together takes processor time from other sittings' bots."""
    early = [sitting.start_together or spec.launcher is None for spec in sitting.specs]
    for driver in compress(drivers, early):
        driver.launch()
    for driver, launched in zip(drivers, early, strict=True):
        if not launched:
            driver.launch()
        driver.handshake()


class _WaveRunner:
    """Plays a sitting's games in waves, and sizes each wave by the speed of the last."""

    def __init__(
        self, sitting: Sitting, drivers: list[BotDriver], on_move: Callable[[Table], None] | None
    ) -> None:
        self._sitting, self._on_move = sitting, on_move
        self.groups = list(map(DriverGroup, sitting.specs, drivers))
        self._open: list[OpenGame] = []
        self.played: list[PlayedGame] = []
        self.next_size = 1 if any(spec.on_probation for spec in sitting.specs) else sitting.first_wave

    @property
    def drivers(self) -> list[BotDriver]:
        """The driver of each process of each bot."""
        return [driver for group in self.groups for driver in group.drivers]

    def play(self, startup_seconds: float) -> None:
        """Plays waves until the games or the time run out, or a bot fails its probation."""
        sitting, setup = self._sitting, self._sitting.setup
        min_seconds = startup_seconds / MAX_STARTUP_SHARE
        seconds = math.inf if sitting.seconds is None else max(sitting.seconds, min_seconds)
        moves_per_game = setup.ruleset.estimated_moves(setup.seats, setup.rules)
        max_size = min(sitting.max_wave_size, MAX_MOVES_PER_WAVE // moves_per_game)
        started = time.monotonic()
        while len(self.played) < len(sitting.games):
            size = self._prepare_wave(min(self.next_size, max_size))
            wave_started = time.monotonic()
            count = self._play_wave(size)
            now = time.monotonic()
            fitting = int(count * TARGET_WAVE_SECONDS / max(now - wave_started, 1e-6))
            self.next_size = max(1, min(fitting, max(count * MAX_WAVE_GROWTH, size), max_size))
            if any(driver.restarts for driver in self.drivers):
                self.next_size = min(self.next_size, MAX_WAVE_AFTER_RESTART)
            if self._failed_probation() or now - started > seconds:
                return

    def _prepare_wave(self, wanted: int) -> int:
        """Returns how many of the `wanted` games the bots can have open, with more processes if they help."""
        grpc_limits = [group.games_at_once for group in self.groups if not group.spec.speaks_lines]
        # Only gRPC bots gain by a larger wave, and only a finished game shows how much memory a bot needs.
        if grpc_limits and self.played:
            for group in self.groups:
                group.grow(int(min(wanted, len(self._sitting.games) - len(self.played), *grpc_limits)))
        return int(min(wanted, *(group.games_at_once for group in self.groups)))

    def _play_wave(self, size: int) -> int:
        """Plays the next `size` games at once, and returns how many there were."""
        first = len(self.played)
        for game_id, scheduled in enumerate(self._sitting.games[first : first + size], first + 1):
            deal = Deal(scheduled.key)
            game = OpenGame(game_id, scheduled, deal, Table(self._sitting.setup, deal), self._on_move)
            for seat, bot_index in enumerate(scheduled.seating):
                driver = self.groups[bot_index].driver_for(game_id - first - 1)
                game.seats.append(driver.open_seat(game, seat))
            self._open.append(game)
            game.advance()
        self._exchange_batches()
        self.collect_finished()
        return len(self.played) - first

    def _exchange_batches(self) -> None:
        """Asks the bots until no request is left."""
        by_lines = [driver for group in self.groups if group.spec.speaks_lines for driver in group.drivers]
        by_grpc = [group.first for group in self.groups if not group.spec.speaks_lines]
        due = attrgetter("queue.due")
        while True:
            # The line protocol gains nothing by large batches. Its bots go first, to fill the others'.
            while waiting := list(filter(due, by_lines)):
                for driver in waiting:
                    driver.exchange_batch()
            # Asking the bot with the most requests due takes half as many round trips as asking each in turn.
            busiest = max(by_grpc, key=due, default=None)
            if busiest is None or not busiest.queue.due:
                return
            busiest.exchange_batch()

    def collect_finished(self) -> None:
        """Moves the finished games to `played`, and discards the unfinished ones."""
        for game in self._open:
            if game.table.game.over:
                times = [ThinkingTime(seat.decisions, seat.total_time, seat.slowest) for seat in game.seats]
                self.played.append(PlayedGame(game.scheduled.id, game.table.record(), tuple(times)))
            # A game and its seats refer to each other. Breaking the cycle frees them at once.
            game.seats.clear()
        self._open.clear()

    def _failed_probation(self) -> bool:
        specs = [self._sitting.specs[bot_index] for bot_index in self._sitting.games[0].seating]
        faults = self.played[0].record.faults
        return any(fault.fatal and specs[seat].on_probation for seat, fault in faults.items())
