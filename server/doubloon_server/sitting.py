"""A sitting: one set of fresh bots plays many different deals at once, in waves, and then leaves."""

from __future__ import annotations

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

WAVE_SECONDS = 20.0
WAVE_GROWTH = 32
MOST_MOVES_IN_A_WAVE = 400_000
# Each restart asks every open game's earlier requests again.
LARGEST_WAVE_AFTER_A_RESTART = 16
# Start-up may take no more than about this share of a sitting.
START_UP_SHARE = 0.2


def run_sitting(
    sitting: Sitting,
    endpoint: Endpoint,
    observer: RunObserver,
    stop: StopToken,
    on_move: Callable[[Table], None] | None = None,
) -> SittingReport:
    """Plays the first of the fixtures, as many as there is time for. Once `stop` is set it returns
    promptly, with the games that were finished.

    `on_move` is called when a game begins, and after each move.
    """
    if len({fixture.key for fixture in sitting.games}) < len(sitting.games):
        raise ValueError("No process may see a deal twice.")
    drivers = [BotDriver(spec, sitting, endpoint, observer, stop) for spec in sitting.specs]
    waves = _Waves(sitting, drivers, on_move)
    finished = False
    try:
        began = time.monotonic()
        _seat_everyone(drivers, sitting)
        waves.play(time.monotonic() - began)
        finished = True
    except Stopped:
        pass
    finally:
        for driver in drivers:
            driver.connection.close_stream(finished=finished)
            if finished and not sitting.side_by_side:
                driver.connection.wait_for_exit(finished=True)
        for driver in drivers:
            driver.connection.wait_for_exit(finished=finished)
    waves.collect()
    return SittingReport(waves.played, [driver.report() for driver in drivers], waves.next_size)


def _seat_everyone(drivers: list[BotDriver], sitting: Sitting) -> None:
    """One by one: bots that start together take processor time from those thinking in other sittings."""
    early = [sitting.side_by_side or spec.launcher is None for spec in sitting.specs]
    for driver in compress(drivers, early):
        driver.launch()
    for driver, launched in zip(drivers, early, strict=True):
        if not launched:
            driver.launch()
        driver.handshake()


class _Waves:
    def __init__(
        self, sitting: Sitting, drivers: list[BotDriver], on_move: Callable[[Table], None] | None
    ) -> None:
        self._sitting, self._drivers, self._on_move = sitting, drivers, on_move
        self._open: list[OpenGame] = []
        self.played: list[PlayedGame] = []
        self.next_size = 1 if any(spec.on_probation for spec in sitting.specs) else sitting.first_wave

    def play(self, start_up: float) -> None:
        sitting, setup = self._sitting, self._sitting.setup
        seconds = None if sitting.seconds is None else max(sitting.seconds, start_up / START_UP_SHARE)
        most_moves = setup.ruleset.most_moves(setup.seats, setup.rules)
        largest = min(sitting.largest_wave, MOST_MOVES_IN_A_WAVE // most_moves)
        began = time.monotonic()
        while len(self.played) < len(sitting.games):
            size = int(min(self.next_size, largest, *(driver.games_at_once for driver in self._drivers)))
            wave_began = time.monotonic()
            count = self._play_wave(size)
            now = time.monotonic()
            fitting = int(count * WAVE_SECONDS / max(now - wave_began, 1e-6))
            self.next_size = max(1, min(fitting, max(count * WAVE_GROWTH, size), largest))
            if any(driver.restarts for driver in self._drivers):
                self.next_size = min(self.next_size, LARGEST_WAVE_AFTER_A_RESTART)
            if self._failed_trial() or (seconds is not None and now - began > seconds):
                return

    def _play_wave(self, size: int) -> int:
        first = len(self.played)
        for game_id, fixture in enumerate(self._sitting.games[first : first + size], first + 1):
            deal = Deal(fixture.key)
            game = OpenGame(game_id, fixture, deal, Table(self._sitting.setup, deal), self._on_move)
            game.seats += [
                self._drivers[driver].sit(game, seat) for seat, driver in enumerate(fixture.seating)
            ]
            self._open.append(game)
            game.move_on()
        # Asking whoever has the most to answer takes half the round trips of going round the table.
        while (driver := max(self._drivers, key=attrgetter("due"))).due:
            driver.take_turn()
        self.collect()
        return len(self.played) - first

    def collect(self) -> None:
        for game in self._open:
            if game.table.game.over:
                thinking = tuple(
                    ThinkingTime(seat.decisions, seat.thought, seat.slowest) for seat in game.seats
                )
                self.played.append(PlayedGame(game.fixture.id, game.table.record(), thinking))
            # Seats and their game point at each other, and should not wait for the collector.
            game.seats.clear()
        self._open.clear()

    def _failed_trial(self) -> bool:
        seating, faults = self._sitting.games[0].seating, self.played[0].record.faults
        return any(
            fault.fatal and self._sitting.specs[seating[seat]].on_probation for seat, fault in faults.items()
        )
