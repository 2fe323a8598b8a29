"""The referee's connection to a bot that speaks gRPC: the handshake, replies, and reconnection."""

from __future__ import annotations

import sys
import time
from queue import Empty

import grpc

from doubloon.internal.faults import FaultKind
from doubloon.internal.game_marker import MARK_SIZE
from doubloon.v1 import referee_pb2 as pb
from doubloon_common.formatting import format_seconds
from doubloon_common.stop import StopToken
from doubloon_server.bot_connection import EXIT_TIMEOUT, SLOW_POLL_INTERVAL, BotConnection, Wait
from doubloon_server.launcher import StartInfo
from doubloon_server.log import BotLog
from doubloon_server.messages import BotLost, read_hello, read_reply
from doubloon_server.play_service import MAX_MESSAGE_SIZE, Endpoint, Received, Stream
from doubloon_server.progress import BotAwaited, RunObserver
from doubloon_server.shared_clock import shared_clock
from doubloon_server.sitting_spec import BotSpec, Sitting

SHARED_POLL_INTERVAL = 0.5
"""Seconds between those checks when sittings share a process, and one `SharedClock` times them all."""


class GrpcConnection(BotConnection):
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
        super().__init__(sitting, spec, endpoint, log, stop, observer)
        self._slot = endpoint.service.open_slot(reusable=spec.launcher is None)
        self._stream: Stream | None = None
        self._pending_hello: Received | None = None
        """The first message of a new stream, if it arrived while a reply was awaited on the old one."""
        self._start_info: StartInfo | None = None
        self._launched_at = self._seconds_away = 0.0
        self._refusal = ""

    @property
    def connected(self) -> bool:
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
        self._start_process(self._start_info)

    def handshake(self) -> None:
        allowance = self._startup_allowance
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
            return BotLost(FaultKind.STARTUP, self._describe_slow_start() + self._abort_for_output())
        if self.startup_seconds is not None:
            return BotLost(
                FaultKind.CRASH, f"Its stream ended, and it was disconnected for over {limit} in total."
            )
        if self._refusal:
            return BotLost(FaultKind.STARTUP, f"It connected, and was refused. {self._refusal}")
        return BotLost(FaultKind.STARTUP, f"It did not connect within the start-up allowance of {limit}.")

    # Requests and replies

    def send(self, message: bytes) -> Wait:
        assert self._stream is not None
        wait = self._begin_turn()
        self.resume()
        self._stream.send(message)
        return wait

    def reply(self, wait: Wait, timeout: float) -> pb.Reply:
        assert self._stream is not None
        self._stream.read_next()
        received = self._receive(wait, timeout)
        while received is not None and received.stream is not self._stream and received.stream.ended:
            received = self._receive(wait, timeout)
        if received is None:
            raise BotLost(FaultKind.TIMEOUT, self._describe_silence(wait) + self._abort_for_output())
        if received.stream is not self._stream:
            self._pending_hello = received
            self._seconds_away += wait.seconds
            raise BotLost(None)
        if received.data is None:
            self._seconds_away += wait.seconds if self._process is None else 0
            raise self._stream_ended()
        self._check_memory()
        return read_reply(received.data)

    def _receive(self, wait: Wait, timeout: float) -> Received | None:
        """Returns the next item in the slot's inbox, or None if `wait` reaches `timeout` seconds first."""
        received, self._pending_hello = self._pending_hello, None
        clock, poll_interval = time.monotonic, wait.poll_interval
        if self._endpoint.shared_process:
            clock, poll_interval = shared_clock().read, SHARED_POLL_INTERVAL
        while received is None and not self._is_overdue(wait, timeout):
            started = clock()
            try:
                received = self._slot.inbox.get(timeout=poll_interval)
            except Empty:
                received = None
            self._count_poll(wait, clock() - started, poll_interval)
            self._stop.check()
            if received is None and self._process is not None:
                if process_exit := self._process.exit_status():
                    raise self._process_exited(process_exit)
                self._sample_cpu_use(wait)
        return received

    # Stopping

    def _stream_ended(self) -> BotLost:
        if self._process is None:
            return BotLost(None)
        # On a busy machine a dead bot's stream can end well before its exit is seen.
        if process_exit := self._process.exit_status(EXIT_TIMEOUT):
            return self._process_exited(process_exit)
        oversized = f"or sent a message of far over {MAX_MESSAGE_SIZE} bytes"
        return BotLost(FaultKind.PROTOCOL, f"It closed its stream before the referee did, {oversized}.")

    def drop(self, lost: BotLost) -> None:
        if self._stream is not None:
            timed_out = lost.kind == FaultKind.TIMEOUT
            code = grpc.StatusCode.DEADLINE_EXCEEDED if timed_out else grpc.StatusCode.INVALID_ARGUMENT
            self._stream.end(code, lost.message.partition("\n")[0])
            self._stream = None
        if self._process is not None and self._start_info is not None:
            self._end_process(0)
            self._pending_hello = None
            lost.game_id = _read_game_marker(self._start_info)

    def _end_stream(self, *, finished: bool) -> None:
        code = grpc.StatusCode.OK if finished else grpc.StatusCode.ABORTED
        self._endpoint.service.close_slot(self._slot, code, "The game was stopped.")


def _read_game_marker(start_info: StartInfo) -> int:
    try:
        with start_info.game_marker_file.open("rb") as file:
            return int.from_bytes(file.read(MARK_SIZE), sys.byteorder)
    except OSError:
        return 0
