"""Drives one bot through a sitting: sends its requests, applies its answers, and records its faults."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from doubloon.internal.faults import FaultKind, IllegalMove
from doubloon.v1 import referee_pb2 as pb
from doubloon_common.formatting import format_seconds
from doubloon_common.stop import StopToken
from doubloon_rules.record import Blame, Fault
from doubloon_server.bot_connection import Wait
from doubloon_server.clocks import LATENCY_ALLOWANCE, REQUEST_ALLOWANCE
from doubloon_server.connections import new_connection
from doubloon_server.log import BotLog, LogEntry
from doubloon_server.messages import BotLost
from doubloon_server.play_service import Endpoint
from doubloon_server.progress import BotFaulted, BotPrinted, DecisionsMade, RunObserver
from doubloon_server.request_queue import RequestQueue
from doubloon_server.seat import OpenGame, OpenSeat
from doubloon_server.sitting_spec import BotReport, BotSpec, Pace, Sitting

MAX_FAULT_CHARACTERS = 6000
MAX_STALE_REPLIES = 1000
MAX_THINKING_SECONDS = 86_400.0
"""The most thinking time that is recorded for one move, whatever the bot reports."""
_BLAME_NOTES = {
    Blame.BOT: "",
    Blame.UNSURE: " It would have been in time if it had not been kept waiting for its core.",
    Blame.MACHINE: " It would have been in time if other work on the machine had not taken its core.",
}


class BotDriver:
    """Connects one process of a bot to its seats in all the open games of a sitting."""

    def __init__(
        self,
        spec: BotSpec,
        sitting: Sitting,
        endpoint: Endpoint,
        observer: RunObserver,
        stop: StopToken,
        log: BotLog | None = None,
    ) -> None:
        """`log` is given if the bot already has a log, because another driver runs another process of it."""
        self.name, self.restarts = spec.name, 0
        self._spec = spec
        self._clocks, self._observer = sitting.clocks, observer
        self._log = log or BotLog((), self._show if sitting.show_output else None)
        self.connection = new_connection(sitting, spec, endpoint, self._log, stop, observer)
        self._failure = self._spec.benched
        """Why the bot is benched or could not start. While this is set, it forfeits every game."""
        self.queue = RequestQueue(sitting.clocks)
        self.for_another_process = partial(BotDriver, spec, sitting, endpoint, observer, stop, self._log)
        """Returns a new driver of the same bot, which is not started yet."""

    @property
    def has_failed(self) -> bool:
        """Whether the bot is benched or could not start, and so forfeits every game that it is given."""
        return self._failure is not None

    @property
    def games_at_once(self) -> float:
        """The number of games that the bot can have open at once. A bot that only forfeits sets no limit."""
        return math.inf if self._failure is not None else self.connection.hello.games_at_once or 1

    def _show(self, entry: LogEntry) -> None:
        self._observer.notify(BotPrinted(self._spec.name, entry))

    def launch(self) -> None:
        """Starts the bot. If that fails, the bot forfeits its remaining games."""
        self._try_startup_step(self.connection.launch)

    def handshake(self) -> None:
        """Waits for the bot to connect. If it does not, the bot forfeits its remaining games."""
        self._try_startup_step(self.connection.handshake)

    def _try_startup_step(self, step: Callable[[], None]) -> None:
        try:
            if self._failure is None:
                step()
        except BotLost as lost:
            self._failure = Fault(lost.kind or FaultKind.STARTUP, 0, lost.message[-MAX_FAULT_CHARACTERS:])
            self._log.note(lost.message.partition("\n")[0])

    def open_seat(self, game: OpenGame, number: int) -> OpenSeat:
        """Gives the bot seat `number` in `game`, with a full time bank, and returns the seat."""
        game_id = self._log.add_game(game.scheduled.id)
        seat = OpenSeat(game, number, game_id, self.queue.enqueue, self._clocks.time_bank)
        self.queue.add(seat)
        return seat

    def exchange_batch(self) -> None:
        """Sends the bot one batch of requests and handles its reply. A lost bot is first restarted."""
        if not self.connection.connected and self._failure is None:
            if self._spec.launcher is None and not self.queue.has_decisions:
                # Nobody should have to restart an external bot only for it to receive a result.
                self.queue.close_waiting_seats()
                return
            self._restart()
        if self._failure is not None:
            self._forfeit_waiting(self._failure)
            return
        message, requests = self.queue.next_batch(self.connection.hello)
        try:
            wait = self.connection.send(message)
            answers = self._wait_for_new_answers(wait)
            self.connection.pause()
        except BotLost as lost:
            self._handle_lost_bot(lost)
            return
        if self.queue.catching_up:
            self.queue.record_catch_up(len(answers), wait.seconds)
        else:
            measured = wait.seconds - LATENCY_ALLOWANCE - requests * REQUEST_ALLOWANCE
            self._apply_answers(answers, wait, measured)

    def report(self, pace: Pace) -> BotReport:
        """Returns the bot's log, start-up time, peak memory and failure in this sitting."""
        startup_seconds, peak_memory = self.connection.startup_seconds, self.connection.peak_memory
        return BotReport(self._log.entries(), startup_seconds, peak_memory, self._failure, pace)

    def _wait_for_new_answers(self, wait: Wait) -> list[pb.Answer]:
        timeout = self.queue.reply_timeout() if self._spec.clocked else math.inf
        for _ in range(MAX_STALE_REPLIES):
            if answers := self.queue.new_answers(self.connection.reply(wait, timeout).answers):
                return answers
        raise BotLost(
            FaultKind.PROTOCOL, f"It sent {MAX_STALE_REPLIES} replies in a row with only old answers."
        )

    # Moves and faults

    def _apply_answers(self, answers: list[pb.Answer], wait: Wait, measured: float) -> None:
        """Charges each answer's thinking time and makes its move.

        `measured` is the referee's own timing of the reply. The last answer is charged at least that much.
        """
        decisions, move_time, clocked = 0, self._clocks.move_time, self._spec.clocked
        for answer in answers:
            seat, _ = self.queue.outstanding.popleft()
            table = seat.game.table
            if not table.game.legal_moves:
                self.queue.close(seat)
                if answer.HasField("failure"):
                    self._record_fault(seat, FaultKind.EXCEPTION, answer.failure.message)
                continue
            decisions += 1
            spent = answer.think_micros / 1e6
            if wait.paused:
                spent = max(spent - wait.paused, 0)
            if spent > MAX_THINKING_SECONDS:
                spent = MAX_THINKING_SECONDS
            if answer is answers[-1]:
                spent = max(spent, measured)
            seat.decisions += 1
            seat.total_time += spent
            if spent > seat.slowest:
                seat.slowest = spent
            if spent > move_time and clocked and not self._charge_time_bank(seat, spent, wait):
                continue
            try:
                table.apply_move(table.read_move(answer))
            except IllegalMove as refusal:
                self._fault_for_refused_move(seat, answer, refusal)
            else:
                seat.game.advance()
        self._observer.notify(DecisionsMade(decisions))

    def _fault_for_refused_move(self, seat: OpenSeat, answer: pb.Answer, refusal: IllegalMove) -> None:
        """Records the fault. An answer that reports a failure holds no move, so it also ends up here."""
        if answer.HasField("failure"):
            kind = FaultKind.ILLEGAL if answer.failure.kind == pb.FAULT_KIND_ILLEGAL else FaultKind.EXCEPTION
            self._record_fault(seat, kind, answer.failure.message)
        else:
            self._record_fault(seat, FaultKind.ILLEGAL, str(refusal))

    def _charge_time_bank(self, seat: OpenSeat, spent: float, wait: Wait) -> bool:
        """Takes the overrun from the seat's bank. Records a fault and returns False if the bank is short."""
        move_time = self._clocks.move_time
        overrun = spent - move_time
        cpu_use = self.connection.describe_cpu_use(wait) if overrun > seat.bank else ""
        lost = self.connection.lost_time(spent)
        seat.suspected_loss += min(lost.suspected, overrun)
        seat.proven_loss += min(lost.proven, overrun)
        if overrun <= seat.bank:
            seat.bank -= overrun
            return True
        blame = seat.blame_for(overrun)
        limits = f"{format_seconds(move_time)} for the move and {format_seconds(seat.bank)} in its bank"
        message = f"It took {format_seconds(spent)}, with {limits}.{cpu_use}{_BLAME_NOTES[blame]}"
        self._record_fault(seat, FaultKind.TIMEOUT, message, blame=blame)
        return False

    def _record_fault(
        self, seat: OpenSeat, kind: FaultKind, message: str, *, fatal: bool = False, blame: Blame = Blame.BOT
    ) -> None:
        game, table = seat.game, seat.game.table
        message = message[-MAX_FAULT_CHARACTERS:].strip() or "It gave no reason."
        if message.startswith("Traceback"):
            message = f"It raised an error.\n{message}"
        if table.game.over:
            fault = Fault(kind, table.move_number, f"After the game, in game_over: {message}", fatal, blame)
        else:
            action = str(table.game.phase).replace("_", " ")
            fault = table.forfeit(
                kind, f"Round {table.game.round}, asked to {action}: {message}", fatal=fatal, blame=blame
            )
        self._log.note(f"{kind} fault. {fault.message}", seat.game_id, fault.move)
        self._observer.notify(BotFaulted(self._spec.name, game.scheduled.id, fault, table.game.over))
        if not table.game.over:
            game.advance()

    def _forfeit_waiting(self, failure: Fault) -> None:
        for seat in self.queue.close_waiting_seats():
            fault = seat.game.table.forfeit(failure.kind, failure.message)
            self._observer.notify(BotFaulted(self._spec.name, seat.game.scheduled.id, fault, False))
            seat.game.advance()

    # Restarts

    def _handle_lost_bot(self, lost: BotLost) -> None:
        self.connection.drop(lost)
        if lost.kind is None:
            self.queue.reset_for_new_stream(without=None)
            return
        blamed = self.queue.seat_to_blame(lost.game_id)
        context = "It was catching up on this game after a restart. " if self.queue.catching_up else ""
        self.queue.reset_for_new_stream(without=blamed)
        blamed.decisions += not blamed.game.table.game.over
        blame = self.connection.blame_for_silence if lost.kind == FaultKind.TIMEOUT else Blame.BOT
        self._record_fault(blamed, lost.kind, context + lost.message, fatal=True, blame=blame)

    def _restart(self) -> None:
        self.restarts += 1
        cause = "The bot is restarted, and" if self._spec.launcher else "If the bot joins again, it"
        self._log.note(f"{cause} is sent the earlier requests of its open games again.")
        self.launch()
        self.handshake()
