"""One bot's share of a sitting: its seats, the requests that it owes, its clocks, and its faults."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from threading import Event
from typing import Any

from doubloon._bot import IllegalMove
from doubloon.v1 import referee_pb2 as pb
from doubloon_rules.deals import Deal
from doubloon_rules.playback import Playback
from doubloon_rules.record import Fault
from doubloon_rules.table import Table
from doubloon_server.clocks import GRACE, GRACE_PER_REQUEST, KILL_AFTER, show_seconds
from doubloon_server.door import Venue
from doubloon_server.log import BotLog
from doubloon_server.plan import ChairReport, FaultNotice, Fixture, Sitting, Watcher
from doubloon_server.player import Gone, Player, Wait

LONGEST_MESSAGE = 6000
MOST_STALE_REPLIES = 1000
LONGEST_THOUGHT = 86_400.0


@dataclass(eq=False)
class OpenGame:
    id: int
    """As the bots know it."""
    fixture: Fixture
    deal: Deal
    table: Table
    watcher: Watcher
    seats: list[Seat] = field(default_factory=list)

    def move_on(self) -> None:
        """Play the stand-in's moves, then hand the next request, or the game's end, to whom it concerns."""
        table, game = self.table, self.table.game
        while game.legal_moves and game.turn in table.faults:
            table.answer(game.legal_moves[self.deal.stand_in(table.move_number, len(game.legal_moves))])
        for seat in [self.seats[game.turn]] if game.legal_moves else self.seats:
            seat.chair.call(seat)
        self.watcher.moved(table)


@dataclass(eq=False, slots=True)
class Seat:
    game: OpenGame
    number: int
    chair: Chair
    bank: float
    decisions: int = 0
    thought: float = 0.0
    slowest: float = 0.0
    doom: Gone | None = None
    """It died catching up on this game while another seat was to move, and forfeits on its next turn."""


# A seat, the request's sequence number, and whether it only lets a new process catch up.
_Asked = tuple[Seat, int, bool]


class Chair:
    def __init__(self, index: int, sitting: Sitting, venue: Venue, watcher: Watcher, stop: Event) -> None:
        self.index = index
        self.restarts = 0
        self._guest = sitting.guests[index]
        self._clocks, self._watcher = sitting.clocks, watcher
        show = partial(watcher.printed, index) if sitting.show_output else None
        self._log = BotLog([fixture.id for fixture in sitting.fixtures], show)
        self.player = Player(sitting, self._guest, venue, self._log, stop, partial(watcher.awaits, index))
        self._absence = self._guest.benched
        self._seats: dict[int, Seat] = {}
        """By game id: those that the bot knows of, or will."""
        self._waiting: deque[Seat] = deque()
        self._catching_up: Iterator[tuple[Seat, dict[str, Any]]] | None = None
        self._outstanding: deque[_Asked] = deque()
        self._answered: dict[int, int] = {}
        """By game id, the last sequence number that this stream has answered."""

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._outstanding)

    @property
    def absent(self) -> bool:
        return self._absence is not None

    @property
    def games_at_once(self) -> float:
        return math.inf if self.absent else self.player.hello.games_at_once or 1

    def launch(self) -> None:
        self._unless_absent(self.player.launch)

    def greet(self) -> None:
        self._unless_absent(self.player.greet)

    def _unless_absent(self, step: Callable[[], None]) -> None:
        try:
            if not self.absent:
                step()
        except Gone as gone:
            self._absence = Fault(gone.kind or "startup", 0, gone.message[-LONGEST_MESSAGE:])
            self._log.note(gone.message.partition("\n")[0])

    def sit(self, game: OpenGame, number: int) -> Seat:
        seat = self._seats[game.id] = Seat(game, number, self, self._clocks.time_bank)
        return seat

    def call(self, seat: Seat) -> None:
        """A decision is due from this seat, or its game has ended."""
        if seat.game.id in self._seats:
            self._waiting.append(seat)
        elif seat.doom is not None:
            gone, seat.doom = seat.doom, None
            seat.decisions += not seat.game.table.game.over
            self._fault(seat, gone.kind or "crash", gone.message, fatal=True)

    def take_turn(self) -> None:
        """One batch and its reply."""
        if not self.player.present and not self.absent:
            self._come_back()
        if self._absence is not None:
            self._forfeit_waiting(self._absence)
            return
        message, count = self._next_batch()
        try:
            wait = self.player.send(message)
            answers = self._fresh_answers(wait)
            self.player.rest()
        except Gone as gone:
            self._lose_stream(gone)
        else:
            self._take(answers, wait, wait.seconds - GRACE - count * GRACE_PER_REQUEST)

    def report(self) -> ChairReport:
        player = self.player
        return ChairReport(self._log.entries(), player.startup_seconds, player.peak_memory, self._absence)

    # Asking

    def _next_batch(self) -> tuple[pb.RefereeMessage, int]:
        message = pb.RefereeMessage(batch=pb.Batch())
        add, move_time = message.batch.requests.add, self._clocks.move_time
        with_events = not self.player.hello.ignores_events
        outstanding, owed = self._outstanding, len(self._outstanding)
        room = int(min(self.games_at_once, 1024))
        if self._catching_up is not None:
            for seat, fields in islice(self._catching_up, room - owed):
                add(game_id=seat.game.id, move_time=move_time, time_bank=seat.bank, catch_up=True, **fields)
                outstanding.append((seat, fields["sequence"], True))
            if len(outstanding) < room:
                self._catching_up = None
        for _ in range(min(room - len(outstanding), len(self._waiting))):
            seat = self._waiting.popleft()
            fields = seat.game.table.request(seat.number, with_events=with_events)
            add(game_id=seat.game.id, move_time=move_time, time_bank=seat.bank, **fields)
            outstanding.append((seat, fields["sequence"], False))
        return message, len(outstanding) - owed

    def _patience(self) -> float:
        if not self._guest.clocked:
            return math.inf
        # The bot may have gone on to any outstanding request before the slow one.
        full = self._clocks.time_bank
        bank = max([full if catch_up else seat.bank for seat, _, catch_up in self._outstanding])
        return self._clocks.move_time + bank + KILL_AFTER

    def _fresh_answers(self, wait: Wait) -> list[pb.Answer]:
        """Answers to the first outstanding requests, in order. Repeats of old answers are dropped."""
        patience = self._patience()
        for _ in range(MOST_STALE_REPLIES):
            fresh = []
            expected = iter(self._outstanding)
            due = next(expected, None)
            for answer in self.player.reply(wait, patience).answers:
                game_id, sequence = answer.game_id, answer.sequence
                if due is not None and sequence == due[1] and game_id == due[0].game.id:
                    fresh.append(answer)
                    self._answered[game_id] = sequence
                    due = next(expected, None)
                elif not 0 < sequence <= self._answered.get(game_id, 0):
                    wanted = f"game {due[0].game.id}, sequence {due[1]}" if due else "nothing more"
                    raise Gone(
                        "protocol", f"It answered game {game_id}, sequence {sequence}; due was {wanted}."
                    )
            if fresh:
                return fresh
        raise Gone("protocol", f"It sent {MOST_STALE_REPLIES} replies in a row that held only old answers.")

    # Judging

    def _take(self, answers: list[pb.Answer], wait: Wait, measured: float) -> None:
        decisions, move_time, clocked = 0, self._clocks.move_time, self._guest.clocked
        for answer in answers:
            seat, _, catch_up = self._outstanding.popleft()
            if catch_up:
                continue
            table = seat.game.table
            if not table.game.legal_moves:
                del self._seats[seat.game.id]
                if answer.HasField("failure"):
                    self._fault(seat, "exception", answer.failure.message)
                continue
            decisions += 1
            spent = min(answer.think_micros / 1e6, LONGEST_THOUGHT)
            if answer is answers[-1]:
                spent = max(spent, measured)
            seat.decisions += 1
            seat.thought += spent
            if spent > seat.slowest:
                seat.slowest = spent
            if spent > move_time and clocked and not self._draw_on_bank(seat, spent, wait):
                continue
            try:
                if answer.HasField("failure"):
                    illegal = answer.failure.kind == pb.FAULT_KIND_ILLEGAL
                    self._fault(seat, "illegal" if illegal else "exception", answer.failure.message)
                    continue
                table.answer(table.read(answer))
            except IllegalMove as refusal:
                self._fault(seat, "illegal", str(refusal))
            else:
                seat.game.move_on()
        self._watcher.decided(decisions)

    def _draw_on_bank(self, seat: Seat, spent: float, wait: Wait) -> bool:
        over = spent - self._clocks.move_time
        if over <= seat.bank:
            seat.bank -= over
            return True
        had = f"{show_seconds(self._clocks.move_time)} for the move and {show_seconds(seat.bank)} in its bank"
        self._fault(
            seat, "timeout", f"It took {show_seconds(spent)}, with {had}.{self.player.processor_note(wait)}"
        )
        return False

    def _fault(self, seat: Seat, kind: str, what: str, *, fatal: bool = False) -> None:
        game, table = seat.game, seat.game.table
        what = what[-LONGEST_MESSAGE:].strip() or "It gave no reason."
        if table.game.over:
            fault = Fault(kind, table.move_number, f"After the game, in game_over: {what}", fatal)
        else:
            fault = table.forfeit(
                kind, f"Round {table.game.round}, asked to {_asked(table)}: {what}", fatal=fatal
            )
        self._log.note(f"{kind} fault. {fault.message}", game.id, fault.move)
        self._watcher.faulted(FaultNotice(game.fixture.id, self.index, fault, table.game.over))
        if not table.game.over:
            game.move_on()

    def _forfeit_waiting(self, absence: Fault) -> None:
        while self._waiting:
            seat = self._waiting.popleft()
            del self._seats[seat.game.id]
            if not seat.game.table.game.over:
                fault = seat.game.table.forfeit(absence.kind, absence.message)
                self._watcher.faulted(FaultNotice(seat.game.fixture.id, self.index, fault, False))
                seat.game.move_on()

    # Dying and coming back

    def _lose_stream(self, gone: Gone) -> None:
        self.player.drop(gone)
        asked = [seat for seat, _, _ in self._outstanding]
        self._waiting.extendleft(seat for seat, _, catch_up in reversed(self._outstanding) if not catch_up)
        self._outstanding.clear()
        self._answered.clear()
        # A new process is told nothing of the games that the bot has already forfeited.
        for seat in [seat for seat in self._seats.values() if seat.number in seat.game.table.faults]:
            self._forget(seat)
        if gone.kind is not None:
            blamed = next((seat for seat in asked if seat.game.id == gone.game_id), asked[0])
            self._forget(blamed)
            blamed.doom = gone
            game = blamed.game.table.game
            if game.over or game.turn == blamed.number:
                self.call(blamed)

    def _forget(self, seat: Seat) -> None:
        self._seats.pop(seat.game.id, None)
        with suppress(ValueError):
            self._waiting.remove(seat)

    def _come_back(self) -> None:
        self.restarts += 1
        self._log.note("The bot is started again, and asked its open games' earlier requests once more.")
        self.launch()
        self.greet()
        self._catching_up = _earlier_requests(
            list(self._seats.values()), not self.player.hello.ignores_events
        )


def _earlier_requests(seats: list[Seat], with_events: bool) -> Iterator[tuple[Seat, dict[str, Any]]]:
    for seat in seats:
        playback = Playback(seat.game.table.record())
        for step in playback:
            if step.seat == seat.number:
                yield seat, playback.table.request(seat.number, with_events=with_events)


def _asked(table: Table) -> str:
    return str(table.game.phase).replace("_", " ")
