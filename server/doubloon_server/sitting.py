"""Runs a sitting: a set of freshly started bots plays many different deals, in waves, and then exits."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from operator import attrgetter

from doubloon_common.stop import Stopped, StopToken
from doubloon_rules.deals import Deal
from doubloon_rules.table import Table
from doubloon_server.bot_driver import BotDriver
from doubloon_server.driver_group import MAX_PROCESSES, DriverGroup
from doubloon_server.play_service import Endpoint
from doubloon_server.progress import RunObserver
from doubloon_server.seat import OpenGame
from doubloon_server.sitting_spec import PlayedGame, ScheduledGame, Sitting, SittingReport, ThinkingTime
from doubloon_server.wave_size import WaveSizer

# A sitting plays for at least these multiples of the time spent starting its first table, and all its bots.
PLAY_PER_FIRST_START, PLAY_PER_START = 5, 2
ROUND_TRIP_SECONDS = 0.001
"""The fixed cost of an exchange. A bot's pace leaves it out, since a larger wave adds few exchanges."""
MAX_STARTING_SECONDS = 40.0
"""Once a sitting has spent this long on starting bots, it starts no more for further tables."""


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
    _check_deals(sitting)
    specs_per_bot = Counter(spec.name for spec in sitting.specs)
    groups = [
        DriverGroup(
            spec,
            BotDriver(spec, sitting, endpoint, observer, stop),
            MAX_PROCESSES // specs_per_bot[spec.name],
        )
        for spec in sitting.specs
    ]
    waves = _WaveRunner(sitting, groups, on_move)
    finished = False
    try:
        waves.play()
        finished = True
    except Stopped:
        pass
    finally:
        for group in groups:
            for driver in group.drivers:
                driver.connection.close_stream(finished=finished)
            if finished and not sitting.start_together:
                for driver in group.drivers:
                    driver.connection.wait_for_exit(finished=not stop.is_set())
        for group in groups:
            for driver in group.drivers:
                driver.connection.wait_for_exit(finished=finished and not stop.is_set())
    waves.collect_finished()
    paces = waves.sizer.paces
    return SittingReport(waves.played, [group.first.report(paces[group.spec.name]) for group in groups])


def _check_deals(sitting: Sitting) -> None:
    seen = [
        (index, scheduled.key)
        for scheduled in sitting.games
        for index in scheduled.seating
        if not sitting.specs[index].stateless
    ]
    if len(set(seen)) < len(seen):
        raise ValueError("A process's games must all have different deals, since it could remember one.")


class _WaveRunner:
    """Plays a sitting's games in waves, and starts each bot when its first game comes up."""

    def __init__(
        self, sitting: Sitting, groups: list[DriverGroup], on_move: Callable[[Table], None] | None
    ) -> None:
        self._sitting, self._groups, self._on_move = sitting, groups, on_move
        self.sizer = WaveSizer(sitting)
        self.played: list[PlayedGame] = []
        self._open: list[OpenGame] = []
        self._table: set[DriverGroup] = set()
        """The bots of the last game that was opened."""
        self._starting_seconds = 0.0
        self._on_probation = {spec.name for spec in sitting.specs if spec.on_probation}

    def play(self) -> None:
        """Plays waves until the games, the time or the memory run out, or a bot fails its probation."""
        sitting = self._sitting
        started = time.monotonic()
        self._start(self._bots_of(sitting.games[0]) if sitting.games else self._groups)
        seconds = max(sitting.seconds or math.inf, PLAY_PER_FIRST_START * self._starting_seconds)
        while self._open_wave():
            self.sizer.finish(self._groups, self._exchange_batches())
            failed_probation = self._failed_probation()
            self.collect_finished()
            playing_seconds = time.monotonic() - started - self._starting_seconds
            if failed_probation or playing_seconds > max(seconds, PLAY_PER_START * self._starting_seconds):
                return

    def _bots_of(self, scheduled: ScheduledGame) -> list[DriverGroup]:
        return [self._groups[index] for index in scheduled.seating]

    def _start(self, groups: Sequence[DriverGroup]) -> None:
        """Starts bots one at a time, since starting together takes processor time from other sittings."""
        began = time.monotonic()
        waiting = [group for group in self._groups if group in groups and not group.started]
        early = [group for group in waiting if self._sitting.start_together or group.spec.launcher is None]
        for group in early:
            group.first.launch()
        for group in waiting:
            group.started = True
            if group not in early:
                group.first.launch()
            group.first.handshake()
            group.measure_memory()
        self._starting_seconds += time.monotonic() - began

    def _open_wave(self) -> bool:
        """Opens as many of the next games as fit in one wave, and returns whether there were any."""
        for group in self._groups:
            if group.open_games and self._sitting.max_memory:
                group.measure_memory()
            group.open_games = 0
        for scheduled in self._sitting.games[len(self.played) :]:
            bots = self._bots_of(scheduled)
            if not self.sizer.has_room(bots):
                break
            if self._table and self._table != set(bots) and not self._change_table(bots):
                break
            if not self._make_room(bots):
                break
            self._table = set(bots)
            self._open_game(scheduled, bots)
        return bool(self._open)

    def _change_table(self, bots: Sequence[DriverGroup]) -> bool:
        """Starts a table's bots if the sitting's bounds allow it, and returns whether the table can play."""
        memory = sum(group.memory for group in self._groups if group.started or group in bots)
        if memory > (self._sitting.max_memory or math.inf):
            return False
        if self._starting_seconds < MAX_STARTING_SECONDS:
            self._start(bots)
        # A running process can keep a bot from starting, as when another process of that bot has locked a
        # file. So the bot does not forfeit here, and is tried again in another sitting.
        return all(group.started and not group.failed_to_start for group in bots)

    def _make_room(self, bots: Sequence[DriverGroup]) -> bool:
        """Returns whether each bot can open one more game, after starting more processes where that helps."""
        full = [group for group in bots if group.is_full]
        # Only gRPC bots gain by a larger wave, and only a finished game shows how much memory a bot needs.
        has_grpc_bot = not all(group.spec.speaks_lines for group in bots)
        if self.played and has_grpc_bot and all(group.spec.speaks_lines for group in full):
            for group in full:
                group.grow()
        return not any(group.is_full for group in full)

    def _open_game(self, scheduled: ScheduledGame, bots: Sequence[DriverGroup]) -> None:
        deal = Deal(scheduled.key)
        game = OpenGame(scheduled, deal, Table(self._sitting.setup, deal), self._on_move)
        game.seats += [group.open_seat(game, seat) for seat, group in enumerate(bots)]
        self.sizer.add(bots)
        self._open.append(game)
        game.advance()

    def _exchange_batches(self) -> dict[str, float]:
        """Asks the bots until no request is left, and returns the seconds that were spent on each."""
        playing = [group for group in self._groups if group.open_games]
        line_drivers = [driver for group in playing if group.spec.speaks_lines for driver in group.drivers]
        grpc_drivers = [group.first for group in playing if not group.spec.speaks_lines]
        due = attrgetter("queue.due")
        seconds: dict[str, float] = defaultdict(float)
        trips, last_trip = 0, dict.fromkeys(grpc_drivers, 0)

        def ask(driver: BotDriver) -> None:
            began = time.monotonic()
            driver.exchange_batch()
            seconds[driver.name] += max(time.monotonic() - began - ROUND_TRIP_SECONDS, 0)

        def urgency(driver: BotDriver) -> float:
            # Asking the bot with the most requests due takes half as many round trips as asking each in turn.
            # Favouring a bot that has waited long saves a quarter more if some bots have only a few games.
            return driver.queue.due * math.sqrt(trips - last_trip[driver])

        while True:
            # Line-protocol bots gain nothing from large batches. They go first, to fill the gRPC batches.
            while waiting := list(filter(due, line_drivers)):
                for driver in waiting:
                    ask(driver)
            trips += 1
            chosen = max(grpc_drivers, key=urgency, default=None)
            if chosen is None or not chosen.queue.due:
                return seconds
            ask(chosen)
            last_trip[chosen] = trips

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
        """Returns whether a bot on probation crashed or hung in this wave, which had its first game."""
        on_probation = self._on_probation.copy()
        self._on_probation -= {group.spec.name for group in self._groups if group.open_games}
        return any(
            fault.fatal and self._bots_of(game.scheduled)[seat].spec.name in on_probation
            for game in self._open
            for seat, fault in game.table.faults.items()
        )
