"""One bot's share of a sitting: its turns, its clocks and its faults."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from threading import Event

from doubloon._bot import IllegalMove
from doubloon.v1 import referee_pb2 as pb
from doubloon_rules.record import Fault
from doubloon_rules.table import Table
from doubloon_server.agenda import Agenda
from doubloon_server.clocks import GRACE, GRACE_PER_REQUEST, show_seconds
from doubloon_server.door import Venue
from doubloon_server.log import BotLog
from doubloon_server.messages import Gone
from doubloon_server.plan import ChairReport, FaultNotice, Sitting, Watcher
from doubloon_server.player import Player, Wait
from doubloon_server.seat import OpenGame, Seat

LONGEST_MESSAGE = 6000
MOST_STALE_REPLIES = 1000
LONGEST_THOUGHT = 86_400.0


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
        self._agenda = Agenda(sitting.clocks)

    @property
    def due(self) -> int:
        return self._agenda.due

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
        seat = Seat(game, number, self._agenda.call, self._clocks.time_bank)
        self._agenda.open(seat)
        return seat

    def take_turn(self) -> None:
        """One batch and its reply."""
        if not self.player.present and not self.absent:
            if self._guest.launcher is None and not self._agenda.has_decisions:
                # Nobody should have to start a bot by hand only for it to hear a result.
                self._agenda.give_up()
                return
            self._come_back()
        if self._absence is not None:
            self._forfeit_waiting(self._absence)
            return
        message, requests = self._agenda.next_batch(self.player.hello)
        try:
            wait = self.player.send(message)
            answers = self._fresh_answers(wait)
            self.player.rest()
        except Gone as gone:
            self._lose_stream(gone)
            return
        if self._agenda.catching_up:
            self._agenda.caught_up(len(answers), wait.seconds)
        else:
            self._take(answers, wait, wait.seconds - GRACE - requests * GRACE_PER_REQUEST)

    def report(self) -> ChairReport:
        player = self.player
        return ChairReport(self._log.entries(), player.startup_seconds, player.peak_memory, self._absence)

    def _fresh_answers(self, wait: Wait) -> list[pb.Answer]:
        patience = self._agenda.patience() if self._guest.clocked else math.inf
        for _ in range(MOST_STALE_REPLIES):
            if fresh := self._agenda.fresh(self.player.reply(wait, patience).answers):
                return fresh
        raise Gone("protocol", f"It sent {MOST_STALE_REPLIES} replies in a row that held only old answers.")

    # Judging

    def _take(self, answers: list[pb.Answer], wait: Wait, measured: float) -> None:
        decisions, move_time, clocked = 0, self._clocks.move_time, self._guest.clocked
        for answer in answers:
            seat, _ = self._agenda.outstanding.popleft()
            table = seat.game.table
            if not table.game.legal_moves:
                self._agenda.close(seat)
                if answer.HasField("failure"):
                    self._fault(seat, "exception", answer.failure.message)
                continue
            decisions += 1
            spent = answer.think_micros / 1e6
            if spent > LONGEST_THOUGHT:
                spent = LONGEST_THOUGHT
            if answer is answers[-1]:
                spent = max(spent, measured)
            seat.decisions += 1
            seat.thought += spent
            if spent > seat.slowest:
                seat.slowest = spent
            if spent > move_time and clocked and not self._draw_on_bank(seat, spent, wait):
                continue
            try:
                table.answer(table.read(answer))
            except IllegalMove as refusal:
                self._refuse(seat, answer, refusal)
            else:
                seat.game.move_on()
        self._watcher.decided(decisions)

    def _refuse(self, seat: Seat, answer: pb.Answer, refusal: IllegalMove) -> None:
        """An answer with a failure holds no move, so it is looked for only once the move is refused."""
        if answer.HasField("failure"):
            illegal = answer.failure.kind == pb.FAULT_KIND_ILLEGAL
            self._fault(seat, "illegal" if illegal else "exception", answer.failure.message)
        else:
            self._fault(seat, "illegal", str(refusal))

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
        if what.startswith("Traceback"):
            what = f"It raised an error.\n{what}"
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
        for seat in self._agenda.give_up():
            fault = seat.game.table.forfeit(absence.kind, absence.message)
            self._watcher.faulted(FaultNotice(seat.game.fixture.id, self.index, fault, False))
            seat.game.move_on()

    # Dying and coming back

    def _lose_stream(self, gone: Gone) -> None:
        self.player.drop(gone)
        if gone.kind is None:
            self._agenda.begin_again(without=None)
            return
        blamed = self._agenda.suspect(gone.game_id)
        when = "It was catching up on this game after a restart. " if self._agenda.catching_up else ""
        self._agenda.begin_again(without=blamed)
        blamed.decisions += not blamed.game.table.game.over
        self._fault(blamed, gone.kind, when + gone.message, fatal=True)

    def _come_back(self) -> None:
        self.restarts += 1
        how = "The bot is started again, and" if self._guest.launcher else "If the bot joins again, it"
        self._log.note(f"{how} is asked its open games' earlier requests once more.")
        self.launch()
        self.greet()


def _asked(table: Table) -> str:
    return str(table.game.phase).replace("_", " ")
