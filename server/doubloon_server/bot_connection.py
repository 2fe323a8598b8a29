"""The referee's connection to one bot: launching it, the handshake, waiting for replies, and shutdown."""

from __future__ import annotations

import math
import sys
import time
from dataclasses import dataclass
from queue import Empty

import grpc

from doubloon.internal.faults import FaultKind
from doubloon.internal.game_marker import MARK_SIZE
from doubloon.v1 import referee_pb2 as pb
from doubloon_common.formatting import format_seconds
from doubloon_common.stop import StopToken
from doubloon_server.launcher import BotProcess, CannotStart, ProcessExit, StartInfo
from doubloon_server.log import BotLog
from doubloon_server.messages import BotLost, read_hello, read_reply
from doubloon_server.play_service import MAX_MESSAGE_SIZE, Endpoint, Received, Stream
from doubloon_server.progress import BotAwaited, RunObserver
from doubloon_server.shared_clock import shared_clock
from doubloon_server.sitting_spec import BotSpec, Sitting

POLL_INTERVAL = 0.01
"""Seconds between checks of the clock and the process while a clocked bot thinks."""
SLOW_POLL_INTERVAL = 0.05
"""Seconds between those checks while a bot starts, or while an unclocked bot thinks."""
SHARED_POLL_INTERVAL = 0.5
"""Seconds between those checks when sittings share a process, and one `SharedClock` times them all."""
ABORT_TIMEOUT = 0.5
"""Seconds that an aborted bot has to finish its output and exit."""
EXIT_TIMEOUT = 2.0
"""Seconds that a bot has to exit by itself after its stream has ended."""


@dataclass
class Wait:
    """The time spent waiting for one bot, not counting time when the referee itself was paused."""

    poll_interval: float
    seconds: float = 0.0
    first_cpu_sample: tuple[float, float] | None = None
    """When the bot's processor time was first read during this wait, and the reading."""


class BotConnection:
    """One bot's process and gRPC stream. Both are replaced if the bot restarts or reconnects.

    An external bot has a stream but no process.
    """

    def __init__(
        self,
        sitting: Sitting,
        spec: BotSpec,
        endpoint: Endpoint,
        log: BotLog,
        stop: StopToken,
        observer: RunObserver,
    ) -> None:
        self.hello = pb.Hello()
        self.startup_seconds: float | None = None
        self.peak_memory = 0
        self._sitting, self._spec, self._endpoint, self._log = sitting, spec, endpoint, log
        self._stop, self._observer = stop, observer
        self._slot = endpoint.service.open_slot(reusable=spec.launcher is None)
        self._stream: Stream | None = None
        self._pending_hello: Received | None = None
        """The first message of a new stream, if it arrived while a reply was awaited on the old one."""
        self._process: BotProcess | None = None
        self._start_info: StartInfo | None = None
        self._launched_at = self._seconds_away = 0.0
        self._refusal = ""

    @property
    def connected(self) -> bool:
        """Whether the bot has a stream whose Hello was accepted."""
        return self._stream is not None

    # Starting

    def launch(self) -> None:
        """Starts the bot's process, or announces the address and token that an external bot must use.

        Raises BotLost if the process cannot be started.
        """
        self._launched_at = time.monotonic()
        launcher, endpoint, service = self._spec.launcher, self._endpoint, self._endpoint.service
        if launcher is None:
            if self._pending_hello is None:
                self._observer.notify(BotAwaited(self._spec.name, endpoint.remote_address, self._slot.token))
            return
        assert endpoint.folder is not None
        service.close_slot(self._slot)
        self._slot = service.open_slot(reusable=False)
        game_marker_file = endpoint.folder / f"thinking-{id(self):x}"
        game_marker_file.write_bytes(bytes(MARK_SIZE))
        self._start_info = StartInfo(
            endpoint.address, self._slot.token, game_marker_file, self._log.write, service.private_socket
        )
        self._log.new_process()
        try:
            self._process = launcher.start(self._start_info)
        except CannotStart as error:
            raise BotLost(FaultKind.STARTUP, str(error)) from None

    def handshake(self) -> None:
        """Waits for an acceptable Hello and sends the Welcome. Raises BotLost if none arrives in time."""
        allowance = self._sitting.clocks.startup_time if self._spec.clocked else math.inf
        wait = Wait(SLOW_POLL_INTERVAL, self._seconds_away)
        self.resume()
        try:
            if self._seconds_away >= allowance:
                raise self._handshake_timeout(allowance)
            while not self._accept_hello(self._receive(wait, allowance), allowance):
                pass
        except BotLost as lost:
            if lost.kind != FaultKind.MEMORY and self._process is not None:
                lost.kind = FaultKind.STARTUP
            self.drop(lost)
            raise
        if self._process is None and self.startup_seconds is not None:
            # All of a bot's absences share one allowance. Otherwise it could stop its clock by disconnecting.
            self._seconds_away = wait.seconds
        assert self._stream is not None
        self.startup_seconds = max(self.startup_seconds or 0, self._stream.opened_at - self._launched_at)
        self._stream.send(pb.RefereeMessage(welcome=self._sitting.setup.welcome()).SerializeToString())
        self.pause()

    def _accept_hello(self, received: Received | None, allowance: float) -> bool:
        if received is None:
            raise self._handshake_timeout(allowance)
        if received.data is None:
            if self._process is not None:
                raise self._stream_ended()
            return False
        if received.stream.ended and self._process is None:
            return False
        try:
            self.hello = read_hello(received.data, self._sitting.setup.game)
        except BotLost as refusal:
            received.stream.end(grpc.StatusCode.FAILED_PRECONDITION, refusal.message)
            if self._process is None:
                self._refusal = refusal.message
                return False
            raise BotLost(FaultKind.STARTUP, refusal.message) from None
        self._stream = received.stream
        return True

    def _handshake_timeout(self, allowance: float) -> BotLost:
        limit = format_seconds(allowance)
        if self._process is not None:
            advice = "Load less at start, or allow more time with --startup-time or a league's startup_time."
            output = self._abort_for_output()
            return BotLost(FaultKind.STARTUP, f"It was not ready within {limit}. {advice}{output}")
        if self.startup_seconds is not None:
            return BotLost(
                FaultKind.CRASH, f"Its stream ended, and it was disconnected for over {limit} in total."
            )
        if self._refusal:
            return BotLost(FaultKind.STARTUP, f"It connected, and was refused. {self._refusal}")
        return BotLost(FaultKind.STARTUP, f"It did not connect within the start-up allowance of {limit}.")

    # Requests and replies

    def send(self, message: bytes) -> Wait:
        """Resumes the bot and sends it a serialized RefereeMessage. Returns a Wait to pass to `reply`."""
        assert self._stream is not None
        self.resume()
        self._stream.send(message)
        return Wait(POLL_INTERVAL if self._spec.clocked else SLOW_POLL_INTERVAL)

    def reply(self, wait: Wait, timeout: float) -> pb.Reply:
        """Returns the bot's next reply.

        Raises BotLost if `wait` reaches `timeout` seconds first, the stream or process ends, or the message
        is not a valid reply.
        """
        assert self._stream is not None
        self._stream.read_next()
        received = self._receive(wait, timeout)
        while received is not None and received.stream is not self._stream and received.stream.ended:
            received = self._receive(wait, timeout)
        if received is None:
            message = f"It had not answered after {format_seconds(wait.seconds)}, and was stopped."
            raise BotLost(FaultKind.TIMEOUT, message + self.describe_cpu_use(wait) + self._abort_for_output())
        if received.stream is not self._stream:
            self._pending_hello = received
            self._seconds_away += wait.seconds
            raise BotLost(None)
        if received.data is None:
            self._seconds_away += wait.seconds if self._process is None else 0
            raise self._stream_ended()
        # In a sandbox a child can be killed for memory while the bot itself goes on.
        if self._process and (status := self._process.exit_status()) and status.kind == FaultKind.MEMORY:
            raise self._process_exited(status)
        return read_reply(received.data)

    def describe_cpu_use(self, wait: Wait) -> str:
        """Returns a sentence on the bot's processor time during `wait`, or "" if that is unknown."""
        if self._process is None or wait.first_cpu_sample is None:
            return ""
        since, before = wait.first_cpu_sample
        wall, used = time.monotonic() - since, max(0, self._process.cpu_seconds() - before)
        note = f" In the last {format_seconds(wall)} it got about {format_seconds(used)} of processor time"
        return note + (": it was waiting for something, or the machine is busy." if used < wall / 2 else ".")

    def _receive(self, wait: Wait, timeout: float) -> Received | None:
        """Returns the next item in the slot's inbox, or None if `wait` reaches `timeout` seconds first."""
        received, self._pending_hello = self._pending_hello, None
        clock, poll_interval = time.monotonic, wait.poll_interval
        if self._endpoint.shared_process:
            clock, poll_interval = shared_clock().read, SHARED_POLL_INTERVAL
        while received is None and wait.seconds < timeout:
            started = clock()
            try:
                received = self._slot.inbox.get(timeout=poll_interval)
            except Empty:
                received = None
            # If the poll overran, the referee itself was paused, and the bot is not charged for that.
            wait.seconds += min(clock() - started, 1.5 * poll_interval)
            self._stop.check()
            if received is None and self._process is not None:
                if process_exit := self._process.exit_status():
                    raise self._process_exited(process_exit)
                if wait.first_cpu_sample is None and self.connected:
                    wait.first_cpu_sample = (time.monotonic(), self._process.cpu_seconds())
        return received

    def resume(self) -> None:
        """Lets the bot's process run, at the start of its turn."""
        if self._process is not None:
            self._process.resume()

    def pause(self) -> None:
        """Ends the bot's turn. A sandboxed process is frozen until `resume`."""
        if self._process is not None:
            self._process.pause()

    # Stopping

    def _stream_ended(self) -> BotLost:
        if self._process is None:
            return BotLost(None)
        # On a busy machine a dead bot's stream can end well before its exit is seen.
        if process_exit := self._process.exit_status(EXIT_TIMEOUT):
            return self._process_exited(process_exit)
        oversized = f"or sent a message of far over {MAX_MESSAGE_SIZE} bytes"
        return BotLost(FaultKind.PROTOCOL, f"It closed its stream before the referee did, {oversized}.")

    def _process_exited(self, process_exit: ProcessExit) -> BotLost:
        assert self._spec.launcher is not None
        tail = self._log.tail()
        advice = self._spec.launcher.failure_advice(process_exit, tail, connected=self.connected)
        return BotLost(process_exit.kind, f"{process_exit.cause}{_quote_output(tail)}\n{advice}")

    def _abort_for_output(self) -> str:
        if self._process is None:
            return ""
        self._process.abort()
        self._process.exit_status(ABORT_TIMEOUT)
        return _quote_output(self._log.tail())

    def drop(self, lost: BotLost) -> None:
        """Ends the stream and the process. Sets `lost.game_id` to the game that the bot says it was in."""
        if self._stream is not None:
            timed_out = lost.kind == FaultKind.TIMEOUT
            code = grpc.StatusCode.DEADLINE_EXCEEDED if timed_out else grpc.StatusCode.INVALID_ARGUMENT
            self._stream.end(code, lost.message.partition("\n")[0])
            self._stream = None
        if self._process is not None and self._start_info is not None:
            self._end_process(0)
            self._pending_hello = None
            lost.game_id = _read_game_marker(self._start_info)

    def close_stream(self, *, finished: bool) -> None:
        """Ends the stream, which tells the bot to exit. `finished` is False if the sitting was stopped."""
        if self._process is not None:
            self.peak_memory = max(self.peak_memory, self._process.peak_memory())
        self.resume()
        code = grpc.StatusCode.OK if finished else grpc.StatusCode.ABORTED
        self._endpoint.service.close_slot(self._slot, code, "The game was stopped.")

    def wait_for_exit(self, *, finished: bool) -> None:
        """Ends the bot's process. If the sitting `finished`, the bot first gets time to exit by itself."""
        if self._process is not None:
            self._end_process(EXIT_TIMEOUT if finished else 0)

    def _end_process(self, grace: float) -> None:
        assert self._process is not None
        process, self._process = self._process, None
        self.peak_memory = max(self.peak_memory, process.peak_memory())
        process.stop(grace)


def _read_game_marker(start_info: StartInfo) -> int:
    try:
        with start_info.game_marker_file.open("rb") as file:
            return int.from_bytes(file.read(MARK_SIZE), sys.byteorder)
    except OSError:
        return 0


def _quote_output(tail: str) -> str:
    return f"\nIts last output:\n{tail}" if tail else ""
