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
        for driver in drivers:
            driver.connection.close_stream(finished=finished)
            if finished and not sitting.start_together:
                driver.connection.wait_for_exit(finished=True)
        for driver in drivers:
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
        self._sitting, self._drivers, self._on_move = sitting, drivers, on_move
        self._open: list[OpenGame] = []
        self.played: list[PlayedGame] = []
        self.next_size = 1 if any(spec.on_probation for spec in sitting.specs) else sitting.first_wave

    def play(self, startup_seconds: float) -> None:
        """Plays waves until the games or the time run out, or a bot fails its probation."""
        sitting, setup = self._sitting, self._sitting.setup
        min_seconds = startup_seconds / MAX_STARTUP_SHARE
        seconds = math.inf if sitting.seconds is None else max(sitting.seconds, min_seconds)
        moves_per_game = setup.ruleset.estimated_moves(setup.seats, setup.rules)
        max_size = min(sitting.max_wave_size, MAX_MOVES_PER_WAVE // moves_per_game)
        started = time.monotonic()
        while len(self.played) < len(sitting.games):
            size = int(min(self.next_size, max_size, *(driver.games_at_once for driver in self._drivers)))
            wave_started = time.monotonic()
            count = self._play_wave(size)
            now = time.monotonic()
            fitting = int(count * TARGET_WAVE_SECONDS / max(now - wave_started, 1e-6))
            self.next_size = max(1, min(fitting, max(count * MAX_WAVE_GROWTH, size), max_size))
            if any(driver.restarts for driver in self._drivers):
                self.next_size = min(self.next_size, MAX_WAVE_AFTER_RESTART)
            if self._failed_probation() or now - started > seconds:
                return

    def _play_wave(self, size: int) -> int:
        """Plays the next `size` games at once, and returns how many there were."""
        first = len(self.played)
        for game_id, scheduled in enumerate(self._sitting.games[first : first + size], first + 1):
            deal = Deal(scheduled.key)
            game = OpenGame(game_id, scheduled, deal, Table(self._sitting.setup, deal), self._on_move)
            for seat, bot_index in enumerate(scheduled.seating):
                game.seats.append(self._drivers[bot_index].open_seat(game, seat))
            self._open.append(game)
            game.advance()
        # Asking the bot with the most requests due takes half as many round trips as asking each in turn.
        while (driver := max(self._drivers, key=attrgetter("queue.due"))).queue.due:
            driver.exchange_batch()
        self.collect_finished()
        return len(self.played) - first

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
