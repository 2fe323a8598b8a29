"""The referee's connection to a bot that speaks the line protocol."""

from __future__ import annotations

import time
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Callable
from typing import Any

from doubloon.internal.faults import FaultKind
from doubloon.v1 import referee_pb2 as pb
from doubloon_common.stop import StopToken
from doubloon_server.bot_connection import (
    ABORT_TIMEOUT,
    EXIT_TIMEOUT,
    SLOW_POLL_INTERVAL,
    BotConnection,
    Wait,
)
from doubloon_server.clocks import KILL_DELAY
from doubloon_server.launcher import StartInfo
from doubloon_server.lines import reader
from doubloon_server.lines.pipes import Pipes
from doubloon_server.lines.writer import LineWriter
from doubloon_server.log import BotLog
from doubloon_server.messages import BotLost
from doubloon_server.play_service import Endpoint
from doubloon_server.progress import RunObserver
from doubloon_server.sitting_spec import BotSpec, Sitting

MAX_LINE_BYTES = 64 * 1024
MAX_SKIPPED_LINES = 1000
"""How many empty lines, repeated answers or options a bot may print before the line that is due."""
REPLY_SECONDS = 0.05
"""Seconds after which the answers so far are returned as a reply, so that other bots can move."""
_WARNING_DELAY = 3.0
"""Seconds past the move time after which the user is told why a bot with no clock may be silent."""
_QUICK_SECONDS = 0.001
"""No process can use up its memory in an answer that is this quick, so the limit is not checked after one."""
_EXIT_POLL_INTERVAL = 0.002
_NO_GAME = (0, 0)
_NEVER_READS = "It has not read its request. It must read standard input, line by line, up to `go` or `end`."
_FLUSH_ADVICE = (
    "Flush standard output after each line: fflush(stdout) in C, std::endl in C++, $| = 1 in Perl. "
    "And answer when `go` comes, without reading further."
)


class LineConnection(BotConnection):
    """Sends a batch's requests one at a time, as text, and times each answer on its own."""

    def __init__(
        self,
        sitting: Sitting,
        spec: BotSpec,
        endpoint: Endpoint,
        log: BotLog,
        stop: StopToken,
        observer: RunObserver,
    ) -> None:
        super().__init__(sitting, spec, endpoint, log, stop, observer)
        self._writer, self._wire = LineWriter(sitting.setup), sitting.setup.ruleset.wire
        self._pipes: Pipes
        self._ready = False
        self._launch_seconds = self._input_closed_at = 0.0
        self._requests: deque[pb.Request] = deque()
        self._answered: dict[int, int] = {}
        """The number of the last move that this process has answered, by game id."""
        self._lost: BotLost | None = None
        """A fault that is held back until the answers that came before it have been applied."""
        self._position = _NO_GAME
        """The game id and move that the bot was last asked about."""
        self._may_warn = not spec.clocked

    @property
    def connected(self) -> bool:
        return self._ready

    # Starting

    def launch(self) -> None:
        assert self._endpoint.folder is not None
        started = time.monotonic()
        self._position = _NO_GAME
        self._pipes = Pipes(self._write_log)
        marker, service = self._endpoint.folder / "unused", self._endpoint.service
        try:
            self._start_process(
                StartInfo("", "", marker, self._log.write, service.private_socket, self._pipes.child_ends)
            )
        except BaseException:
            self._pipes.close()
            raise
        self._pipes.close_child_ends()
        self._launch_seconds = time.monotonic() - started

    def handshake(self) -> None:
        assert self._spec.launcher is not None
        wait = Wait(SLOW_POLL_INTERVAL)
        try:
            self.hello = self._read_hello(wait)
        except BotLost as lost:
            if lost.kind != FaultKind.MEMORY:
                lost.kind = FaultKind.STARTUP
            self.drop(lost)
            raise
        self._ready = True
        self.startup_seconds = max(self.startup_seconds or 0, self._launch_seconds + wait.seconds)
        self._pipes.unsent = self._writer.settings(self._spec.launcher.params)
        self._pipes.read_log()
        self.pause()

    def _read_hello(self, wait: Wait) -> pb.Hello:
        hello = pb.Hello(ignores_events=True)
        for _ in range(MAX_SKIPPED_LINES):
            # Some languages begin their output with a byte order mark.
            line = self._read_line(wait, self._startup_allowance).removeprefix(BOM_UTF8).strip()
            if line and reader.read_greeting(line, hello, self._sitting.setup.game):
                return hello
        raise BotLost(FaultKind.PROTOCOL, f"It printed {MAX_SKIPPED_LINES} lines, and none was `ready`.")

    # Requests and replies

    def send(self, message: bytes) -> Wait:
        self._requests.extend(pb.RefereeMessage.FromString(message).batch.requests)
        self._pipes.read_log()
        self.resume()
        return Wait(self._poll_interval)

    def reply(self, wait: Wait, timeout: float) -> pb.Reply:
        """Asks for one or more answers. Afterwards, `wait` holds the time of the last one alone."""
        if self._lost is not None:
            raise self._lost
        reply, deadline = pb.Reply(), time.monotonic() + REPLY_SECONDS
        while self._requests:
            request, own_wait = self._requests.popleft(), self._begin_turn()
            own_timeout = request.move_time + request.time_bank + KILL_DELAY
            if request.catch_up or not self._spec.clocked:
                own_timeout = timeout
            try:
                fields = self._ask(request, own_wait, own_timeout)
                if own_wait.seconds > _QUICK_SECONDS or not reply.answers:
                    self._check_memory()
            except BotLost as lost:
                if not reply.answers:
                    raise
                self._lost = lost
                break
            wait.seconds = own_wait.seconds
            micros = int(wait.seconds * 1e6)
            reply.answers.add(
                game_id=request.game_id, sequence=request.sequence, think_micros=micros, **fields
            )
            # The caller reads `wait` to budget a catch-up and to explain a late move, so those end the reply.
            if request.catch_up or wait.seconds > request.move_time or time.monotonic() > deadline:
                break
        self._stop.check()
        return reply

    def _ask(self, request: pb.Request, wait: Wait, timeout: float) -> dict[str, Any]:
        """Sends one request, and returns the fields of its Answer that hold the move."""
        view = self._writer.view(request)
        legal_moves = self._writer.legal_moves(view)
        self._position = (request.game_id, request.sequence)
        self._pipes.unsent += self._writer.request(request, legal_moves)
        for _ in range(MAX_SKIPPED_LINES):
            if not (line := self._read_line(wait, timeout)):
                continue
            fields = reader.read_answer(line, request, self._wire, view, legal_moves)
            if fields is not None:
                self._answered[request.game_id] = request.sequence
                self._pipes.read_log()
                return fields
            game_id, sequence = reader.answered_request(line) or _NO_GAME
            if not 0 < sequence <= self._answered.get(game_id, 0):
                raise reader.wrong_answer(line, request, legal_moves)
        message = f"It printed {MAX_SKIPPED_LINES} lines in a row that were empty or repeated old answers."
        raise BotLost(FaultKind.PROTOCOL, message)

    def _read_line(self, wait: Wait, timeout: float) -> bytes:
        """Sends what is unsent, and returns the bot's next line without the spaces around it.

        Raises BotLost if `wait` reaches `timeout` seconds first, or if the bot's output ends.
        """
        assert self._process is not None
        pipes = self._pipes
        # No answer is accepted until the whole request is in the input pipe, even if one has arrived.
        while b"\n" not in pipes.received or pipes.unsent:
            if len(pipes.received) > MAX_LINE_BYTES:
                raise self._too_much_output()
            if self._is_overdue(wait, timeout):
                raise self._timed_out(wait)
            if self._may_warn and wait.seconds > self._sitting.clocks.move_time + _WARNING_DELAY:
                self._warn_of_silence()
            started = time.perf_counter()
            pipes.exchange(wait.poll_interval)
            self._count_poll(wait, time.perf_counter() - started, wait.poll_interval)
            if b"\n" not in pipes.received or pipes.unsent:
                self._check_process(wait)
        line, _, pipes.received = pipes.received.partition(b"\n")
        return line.strip()

    def _check_process(self, wait: Wait) -> None:
        """Raises BotLost if the process or its output has ended, and Stopped if the run is stopped."""
        assert self._process is not None
        self._stop.check()
        pipes = self._pipes
        if pipes.output_ended:
            # On a busy machine a dead bot's output can end well before its exit is seen.
            self._read_until(self._has_exited, EXIT_TIMEOUT)
        if process_exit := self._process.exit_status():
            pipes.exchange(0)
            if b"\n" not in pipes.received or pipes.unsent:
                lost = self._process_exited(process_exit)
                raise BotLost(lost.kind, f"{lost.message}\n{self._describe_partial_line()}".rstrip())
        elif pipes.output_ended:
            raise BotLost(FaultKind.PROTOCOL, "It closed its standard output before its input had ended.")
        elif wait.seconds >= wait.poll_interval / 2:
            self._sample_cpu_use(wait)

    def _write_log(self, data: bytes) -> None:
        self._log.mark(*self._position)
        self._log.write(data)

    # Explaining a fault

    def _too_much_output(self) -> BotLost:
        if self._pipes.unsent:
            return BotLost(FaultKind.PROTOCOL, f"It kept printing. {_NEVER_READS}")
        start = reader.quoted(self._pipes.received)
        cause = f"It printed over {MAX_LINE_BYTES} bytes with no line feed, beginning {start}"
        return BotLost(FaultKind.PROTOCOL, f"{cause}. Print a log to standard error, and end each line.")

    def _timed_out(self, wait: Wait) -> BotLost:
        if self._ready:
            message = f"{self._describe_silence(wait)} {self._cause_of_silence()}".rstrip()
        else:
            message = self._describe_slow_start(self._cause_of_silence())
        return BotLost(FaultKind.TIMEOUT, message + self._abort_for_output())

    def _warn_of_silence(self) -> None:
        """Warns, once, that the bot is silent. It is left undisturbed, since a debugger may be holding it."""
        self._may_warn = False
        due = "its answer" if self._ready else f"`{reader.ready_line(self._sitting.setup.game)}`"
        if self._ready and self._pipes.has_unread_input():
            cause = _NEVER_READS
        else:
            cause = self._describe_partial_line() or f"It may only be slow. {_FLUSH_ADVICE}"
        self._observer.warn(
            f"{self._spec.name} has not printed {due} yet. {cause} No clock runs, so press Ctrl-C to give up."
        )

    def _cause_of_silence(self) -> str:
        """Returns the mistake that kept the bot's line from arriving, or "" if the bot may just be slow."""
        pipes = self._pipes
        if self._ready and pipes.has_unread_input():
            return _NEVER_READS
        if not pipes.received:
            # A bot that is waiting for input exits when that ends, and its buffers are flushed as it does.
            pipes.close_input()
            self._read_until(lambda: bool(pipes.received) or pipes.output_ended, ABORT_TIMEOUT)
            if b"\n" in pipes.received:
                line = reader.quoted(pipes.received.partition(b"\n")[0].strip())
                return f"It printed {line} only when its input was closed. {_FLUSH_ADVICE}"
            if pipes.output_ended and not pipes.received:
                due = "an answer to each `go` and `end`" if self._ready else self._ready_advice()
                return f"It seems to have been waiting for input. It must print {due}, and flush it."
        return self._describe_partial_line()

    def _ready_advice(self) -> str:
        return f"`{reader.ready_line(self._sitting.setup.game)}` before it reads anything"

    def _describe_partial_line(self) -> str:
        text = self._pipes.received
        if not text.strip() or b"\n" in text:
            return ""
        return f"It printed {reader.quoted(text)} with no line feed. End each line with \\n, and flush it."

    def _last_output(self) -> str:
        self._pipes.read_log()
        return super()._last_output()

    # Stopping

    def drop(self, lost: BotLost) -> None:
        if self._process is not None:
            self._end_process(0)
        self._ready, self._lost = False, None
        self._requests.clear()
        self._answered.clear()

    def _end_stream(self, *, finished: bool) -> None:
        if self._process is not None:
            self._pipes.read_log()
            self._position, self._input_closed_at = _NO_GAME, time.monotonic()
            self._pipes.close_input()

    def _end_process(self, grace: float) -> None:
        try:
            self.measure_memory()
            # A bot's processes are all told to exit at once, so the grace period counts from that moment.
            self._read_until(self._has_exited, self._input_closed_at + grace - time.monotonic())
        finally:
            super()._end_process(0)
            self._pipes.read_log()
            self._pipes.close()

    def _has_exited(self) -> bool:
        assert self._process is not None
        # Once its output has ended, the process is about to exit, and waiting for that beats polling.
        return self._process.exit_status(_EXIT_POLL_INTERVAL if self._pipes.output_ended else 0) is not None

    def _read_until(self, condition: Callable[[], bool], seconds: float) -> None:
        """Waits for a condition, and reads meanwhile, so that a full pipe does not hold the bot up."""
        deadline, pipes = time.monotonic() + seconds, self._pipes
        while time.monotonic() < deadline and not condition():
            pipes.exchange(0 if pipes.output_ended else _EXIT_POLL_INTERVAL)
            pipes.received = pipes.received[:MAX_LINE_BYTES]
