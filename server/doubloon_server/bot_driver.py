"""One bot's share of a sitting: its turns, its clocks and its faults."""

from __future__ import annotations

import math
from collections.abc import Callable

from doubloon.internal.faults import FaultKind, IllegalMove
from doubloon.v1 import referee_pb2 as pb
from doubloon_common.formatting import show_seconds
from doubloon_common.stop import StopToken
from doubloon_rules.record import Fault
from doubloon_rules.table import Table
from doubloon_server.bot_connection import BotConnection, Wait
from doubloon_server.clocks import GRACE, GRACE_PER_REQUEST
from doubloon_server.log import BotLog, LogEntry
from doubloon_server.messages import BotLost
from doubloon_server.play_service import Endpoint
from doubloon_server.progress import BotFaulted, BotPrinted, DecisionsMade, RunObserver
from doubloon_server.request_queue import RequestQueue
from doubloon_server.seat import OpenGame, OpenSeat
from doubloon_server.sitting_spec import BotReport, BotSpec, Sitting

LONGEST_MESSAGE = 6000
MOST_STALE_REPLIES = 1000
LONGEST_THOUGHT = 86_400.0


class BotDriver:
    def __init__(
        self, spec: BotSpec, sitting: Sitting, endpoint: Endpoint, observer: RunObserver, stop: StopToken
    ) -> None:
        self.restarts = 0
        self._spec = spec
        self._clocks, self._observer = sitting.clocks, observer
        self._log = BotLog([game.id for game in sitting.games], self._show if sitting.show_output else None)
        self.connection = BotConnection(sitting, spec, endpoint, self._log, stop, observer)
        self._failure = self._spec.benched
        self._queue = RequestQueue(sitting.clocks)

    @property
    def due(self) -> int:
        return self._queue.due

    @property
    def absent(self) -> bool:
        return self._failure is not None

    @property
    def games_at_once(self) -> float:
        return math.inf if self.absent else self.connection.hello.games_at_once or 1

    def _show(self, entry: LogEntry) -> None:
        self._observer.notify(BotPrinted(self._spec.name, entry))

    def launch(self) -> None:
        self._unless_absent(self.connection.launch)

    def handshake(self) -> None:
        self._unless_absent(self.connection.handshake)

    def _unless_absent(self, step: Callable[[], None]) -> None:
        try:
            if not self.absent:
                step()
        except BotLost as gone:
            self._failure = Fault(gone.kind or FaultKind.STARTUP, 0, gone.message[-LONGEST_MESSAGE:])
            self._log.note(gone.message.partition("\n")[0])

    def sit(self, game: OpenGame, number: int) -> OpenSeat:
        seat = OpenSeat(game, number, self._queue.call, self._clocks.time_bank)
        self._queue.open(seat)
        return seat

    def take_turn(self) -> None:
        """One batch and its reply."""
        if not self.connection.present and not self.absent:
            if self._spec.launcher is None and not self._queue.has_decisions:
                # Nobody should have to start a bot by hand only for it to hear a result.
                self._queue.give_up()
                return
            self._come_back()
        if self._failure is not None:
            self._forfeit_waiting(self._failure)
            return
        message, requests = self._queue.next_batch(self.connection.hello)
        try:
            wait = self.connection.send(message)
            answers = self._fresh_answers(wait)
            self.connection.pause()
        except BotLost as gone:
            self._lose_stream(gone)
            return
        if self._queue.catching_up:
            self._queue.caught_up(len(answers), wait.seconds)
        else:
            self._take(answers, wait, wait.seconds - GRACE - requests * GRACE_PER_REQUEST)

    def report(self) -> BotReport:
        connection = self.connection
        return BotReport(
            self._log.entries(), connection.startup_seconds, connection.peak_memory, self._failure
        )

    def _fresh_answers(self, wait: Wait) -> list[pb.Answer]:
        patience = self._queue.patience() if self._spec.clocked else math.inf
        for _ in range(MOST_STALE_REPLIES):
            if fresh := self._queue.fresh(self.connection.reply(wait, patience).answers):
                return fresh
        raise BotLost(
            FaultKind.PROTOCOL, f"It sent {MOST_STALE_REPLIES} replies in a row that held only old answers."
        )

    # Judging

    def _take(self, answers: list[pb.Answer], wait: Wait, measured: float) -> None:
        decisions, move_time, clocked = 0, self._clocks.move_time, self._spec.clocked
        for answer in answers:
            seat, _ = self._queue.outstanding.popleft()
            table = seat.game.table
            if not table.game.legal_moves:
                self._queue.close(seat)
                if answer.HasField("failure"):
                    self._fault(seat, FaultKind.EXCEPTION, answer.failure.message)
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
        self._observer.notify(DecisionsMade(decisions))

    def _refuse(self, seat: OpenSeat, answer: pb.Answer, refusal: IllegalMove) -> None:
        """An answer with a failure holds no move, so it is looked for only once the move is refused."""
        if answer.HasField("failure"):
            illegal = answer.failure.kind == pb.FAULT_KIND_ILLEGAL
            self._fault(seat, FaultKind.ILLEGAL if illegal else FaultKind.EXCEPTION, answer.failure.message)
        else:
            self._fault(seat, FaultKind.ILLEGAL, str(refusal))

    def _draw_on_bank(self, seat: OpenSeat, spent: float, wait: Wait) -> bool:
        over = spent - self._clocks.move_time
        if over <= seat.bank:
            seat.bank -= over
            return True
        had = f"{show_seconds(self._clocks.move_time)} for the move and {show_seconds(seat.bank)} in its bank"
        self._fault(
            seat,
            FaultKind.TIMEOUT,
            f"It took {show_seconds(spent)}, with {had}.{self.connection.processor_note(wait)}",
        )
        return False

    def _fault(self, seat: OpenSeat, kind: FaultKind, what: str, *, fatal: bool = False) -> None:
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
        self._observer.notify(BotFaulted(self._spec.name, game.fixture.id, fault, table.game.over))
        if not table.game.over:
            game.move_on()

    def _forfeit_waiting(self, failure: Fault) -> None:
        for seat in self._queue.give_up():
            fault = seat.game.table.forfeit(failure.kind, failure.message)
            self._observer.notify(BotFaulted(self._spec.name, seat.game.fixture.id, fault, False))
            seat.game.move_on()

    # Dying and coming back

    def _lose_stream(self, gone: BotLost) -> None:
        self.connection.drop(gone)
        if gone.kind is None:
            self._queue.begin_again(without=None)
            return
        blamed = self._queue.suspect(gone.game_id)
        when = "It was catching up on this game after a restart. " if self._queue.catching_up else ""
        self._queue.begin_again(without=blamed)
        blamed.decisions += not blamed.game.table.game.over
        self._fault(blamed, gone.kind, when + gone.message, fatal=True)

    def _come_back(self) -> None:
        self.restarts += 1
        how = "The bot is started again, and" if self._spec.launcher else "If the bot joins again, it"
        self._log.note(f"{how} is asked its open games' earlier requests once more.")
        self.launch()
        self.handshake()


def _asked(table: Table) -> str:
    return str(table.game.phase).replace("_", " ")
