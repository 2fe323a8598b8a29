"""A sitting: one set of fresh bots plays many different deals at once, in waves, and then leaves."""

from __future__ import annotations

import time
from itertools import compress
from operator import attrgetter
from threading import Event

from doubloon_rules.deals import Deal
from doubloon_rules.table import Table
from doubloon_server.chair import Chair
from doubloon_server.door import Venue
from doubloon_server.plan import PlayedGame, Sitting, SittingReport, Thinking, Watcher
from doubloon_server.player import Stopped
from doubloon_server.seat import OpenGame

WAVE_SECONDS = 20.0
WAVE_GROWTH = 32
MOST_MOVES_IN_A_WAVE = 400_000
# Each restart asks every open game's earlier requests again.
LARGEST_WAVE_AFTER_A_RESTART = 16
# Start-up may take no more than about this share of a sitting.
START_UP_SHARE = 0.2


def hold_sitting(sitting: Sitting, venue: Venue, watcher: Watcher, stop: Event) -> SittingReport:
    """Plays the first of the fixtures, as many as there is time for. Once `stop` is set it returns
    promptly, with the games that were finished."""
    if len({fixture.key for fixture in sitting.fixtures}) < len(sitting.fixtures):
        raise ValueError("No process may see a deal twice.")
    chairs = [Chair(index, sitting, venue, watcher, stop) for index in range(len(sitting.guests))]
    waves = _Waves(sitting, chairs, watcher)
    finished = False
    try:
        began = time.monotonic()
        _seat_everyone(chairs, sitting)
        waves.play(time.monotonic() - began)
        finished = True
    except Stopped:
        pass
    finally:
        for chair in chairs:
            chair.player.dismiss(finished=finished)
            if finished and not sitting.side_by_side:
                chair.player.see_out(finished=True)
        for chair in chairs:
            chair.player.see_out(finished=finished)
    waves.collect()
    return SittingReport(waves.played, [chair.report() for chair in chairs], waves.next_size)


def _seat_everyone(chairs: list[Chair], sitting: Sitting) -> None:
    """One by one: bots that start together take processor time from those thinking in other sittings."""
    early = [sitting.side_by_side or guest.launcher is None for guest in sitting.guests]
    for chair in compress(chairs, early):
        chair.launch()
    for chair, launched in zip(chairs, early, strict=True):
        if not launched:
            chair.launch()
        chair.greet()


class _Waves:
    def __init__(self, sitting: Sitting, chairs: list[Chair], watcher: Watcher) -> None:
        self._sitting, self._chairs, self._watcher = sitting, chairs, watcher
        self._open: list[OpenGame] = []
        self.played: list[PlayedGame] = []
        self.next_size = 1 if any(guest.on_trial for guest in sitting.guests) else sitting.first_wave

    def play(self, start_up: float) -> None:
        sitting, setup = self._sitting, self._sitting.setup
        seconds = None if sitting.seconds is None else max(sitting.seconds, start_up / START_UP_SHARE)
        most_moves = setup.ruleset.most_moves(setup.seats, setup.rules)
        largest = min(sitting.largest_wave, MOST_MOVES_IN_A_WAVE // most_moves)
        began = time.monotonic()
        while len(self.played) < len(sitting.fixtures):
            size = int(min(self.next_size, largest, *(chair.games_at_once for chair in self._chairs)))
            wave_began = time.monotonic()
            count = self._play_wave(size)
            now = time.monotonic()
            fitting = int(count * WAVE_SECONDS / max(now - wave_began, 1e-6))
            self.next_size = max(1, min(fitting, max(count * WAVE_GROWTH, size), largest))
            if any(chair.restarts for chair in self._chairs):
                self.next_size = min(self.next_size, LARGEST_WAVE_AFTER_A_RESTART)
            if self._failed_trial() or (seconds is not None and now - began > seconds):
                return

    def _play_wave(self, size: int) -> int:
        first = len(self.played)
        for game_id, fixture in enumerate(self._sitting.fixtures[first : first + size], first + 1):
            deal = Deal(fixture.key)
            game = OpenGame(game_id, fixture, deal, Table(self._sitting.setup, deal), self._watcher)
            game.seats += [self._chairs[chair].sit(game, seat) for seat, chair in enumerate(fixture.seating)]
            self._open.append(game)
            game.move_on()
        # Asking whoever has the most to answer takes half the round trips of going round the table.
        while (chair := max(self._chairs, key=attrgetter("due"))).due:
            chair.take_turn()
        self.collect()
        return len(self.played) - first

    def collect(self) -> None:
        for game in self._open:
            if game.table.game.over:
                thinking = tuple(Thinking(seat.decisions, seat.thought, seat.slowest) for seat in game.seats)
                self.played.append(PlayedGame(game.fixture.id, game.table.record(), thinking))
            # Seats and their game point at each other, and should not wait for the collector.
            game.seats.clear()
        self._open.clear()

    def _failed_trial(self) -> bool:
        seating, faults = self._sitting.fixtures[0].seating, self.played[0].record.faults
        return any(
            fault.fatal and self._sitting.guests[seating[seat]].on_trial for seat, fault in faults.items()
        )
