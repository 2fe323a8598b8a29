"""One bot at the other end of a stream: starting it, greeting it, waiting for it, and what became of it."""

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
from doubloon_common.formatting import show_seconds
from doubloon_common.stop import StopToken
from doubloon_server.launcher import BotProcess, CannotStart, ProcessExit, StartInfo
from doubloon_server.log import BotLog
from doubloon_server.messages import BotLost, read_hello, read_reply
from doubloon_server.play_service import LARGEST_MESSAGE, Endpoint, Received, Stream
from doubloon_server.progress import BotAwaited, RunObserver
from doubloon_server.shared_clock import shared_clock
from doubloon_server.sitting_spec import BotSpec, Sitting

TICK = 0.01
"""Seconds between looks at the clock and the process, while a clocked bot thinks."""
SLOW_TICK = 0.05
"""The same while a bot starts, or thinks with no clock."""
CROWDED_TICK = 0.5
"""The same where sittings share a process, and one `CrowdClock` keeps the time for all."""
LAST_WORDS = 0.5
"""Seconds for an aborted bot to finish its output and exit."""
FAREWELL = 2.0
"""Seconds for a bot to exit by itself once its stream has ended."""


@dataclass
class Wait:
    """Time spent waiting for one bot, without the referee's own pauses."""

    tick: float
    seconds: float = 0.0
    cpu_from: tuple[float, float] | None = None
    """When the bot's processor time was first read, and the reading."""


class BotConnection:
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
        self._line = endpoint.service.open_slot(reusable=spec.launcher is None)
        self._stream: Stream | None = None
        self._held: Received | None = None
        self._process: BotProcess | None = None
        self._start_info: StartInfo | None = None
        self._launched_at = self._away = 0.0
        self._refusal = ""

    @property
    def present(self) -> bool:
        return self._stream is not None

    # Coming

    def launch(self) -> None:
        """Raises Gone."""
        self._launched_at = time.monotonic()
        launcher, folder = self._spec.launcher, self._endpoint.folder
        if launcher is None:
            if self._held is None:
                self._observer.notify(
                    BotAwaited(self._spec.name, self._endpoint.remote_address, self._line.token)
                )
            return
        assert folder is not None
        self._endpoint.service.close_slot(self._line)
        self._line = self._endpoint.service.open_slot(reusable=False)
        thinking_file = folder / f"thinking-{id(self):x}"
        thinking_file.write_bytes(bytes(MARK_SIZE))
        self._start_info = StartInfo(
            self._endpoint.address,
            self._line.token,
            thinking_file,
            self._log.write,
            self._endpoint.service.private_socket,
        )
        self._log.new_process()
        try:
            self._process = launcher.start(self._start_info)
        except CannotStart as error:
            raise BotLost(FaultKind.STARTUP, str(error)) from None

    def handshake(self) -> None:
        """Waits for an acceptable Hello, and welcomes it. Raises Gone."""
        allowance = self._sitting.clocks.startup_time if self._spec.clocked else math.inf
        wait = Wait(SLOW_TICK, self._away)
        self.resume()
        try:
            if self._away >= allowance:
                raise self._never_came(show_seconds(allowance))
            while not self._accepts(self._receive(wait, allowance), allowance):
                pass
        except BotLost as gone:
            if gone.kind != FaultKind.MEMORY and self._process is not None:
                gone.kind = FaultKind.STARTUP
            self.drop(gone)
            raise
        if self._process is None and self.startup_seconds is not None:
            # All its absences share one allowance, or hanging up would stop the clock.
            self._away = wait.seconds
        assert self._stream is not None
        self.startup_seconds = max(self.startup_seconds or 0, self._stream.opened_at - self._launched_at)
        self._stream.send(pb.RefereeMessage(welcome=self._sitting.setup.welcome()).SerializeToString())
        self.pause()

    def _accepts(self, heard: Received | None, allowance: float) -> bool:
        if heard is None:
            raise self._never_came(show_seconds(allowance))
        if heard.data is None:
            if self._process is not None:
                raise self._hung_up()
            return False
        if heard.stream.over and self._process is None:
            return False
        try:
            self.hello = read_hello(heard.data, self._sitting.setup.game)
        except BotLost as refusal:
            heard.stream.end(grpc.StatusCode.FAILED_PRECONDITION, refusal.message)
            if self._process is None:
                self._refusal = refusal.message
                return False
            raise BotLost(FaultKind.STARTUP, refusal.message) from None
        self._stream = heard.stream
        return True

    def _never_came(self, allowance: str) -> BotLost:
        if self._process is None:
            if self.startup_seconds is not None:
                return BotLost(
                    FaultKind.CRASH, f"Its stream ended, and it was away for more than {allowance} in all."
                )
            if self._refusal:
                return BotLost(FaultKind.STARTUP, f"It connected, and was refused. {self._refusal}")
            return BotLost(
                FaultKind.STARTUP, f"It did not connect within the start-up allowance of {allowance}."
            )
        cure = (
            "Load less at start, or raise the allowance (--startup-time, or startup_time in a league file)."
        )
        return BotLost(FaultKind.STARTUP, f"It was not ready within {allowance}. {cure}{self._last_words()}")

    # Taking turns

    def send(self, message: bytes) -> Wait:
        """A serialized RefereeMessage."""
        assert self._stream is not None
        self.resume()
        self._stream.send(message)
        return Wait(TICK if self._spec.clocked else SLOW_TICK)

    def reply(self, wait: Wait, patience: float) -> pb.Reply:
        """The next reply, if it comes before `wait` reaches `patience`. Raises Gone."""
        assert self._stream is not None
        self._stream.listen()
        heard = self._receive(wait, patience)
        while heard is not None and heard.stream is not self._stream and heard.stream.over:
            heard = self._receive(wait, patience)
        if heard is None:
            processor = self.processor_note(wait)
            silence = f"It had not answered after {show_seconds(wait.seconds)}, and was stopped.{processor}"
            raise BotLost(FaultKind.TIMEOUT, silence + self._last_words())
        if heard.stream is not self._stream:
            self._held = heard
            self._away += wait.seconds
            raise BotLost(None)
        if heard.data is None:
            self._away += wait.seconds if self._process is None else 0
            raise self._hung_up()
        # In a sandbox a child can be killed for memory while the bot itself goes on.
        if self._process and (death := self._process.exit_status()) and death.kind == FaultKind.MEMORY:
            raise self._died(death)
        return read_reply(heard.data)

    def processor_note(self, wait: Wait) -> str:
        if self._process is None or wait.cpu_from is None:
            return ""
        since, before = wait.cpu_from
        wall, used = time.monotonic() - since, max(0, self._process.cpu_seconds() - before)
        note = f" In the last {show_seconds(wall)} it got about {show_seconds(used)} of processor time"
        return note + (": it was waiting for something, or the machine is busy." if used < wall / 2 else ".")

    def _receive(self, wait: Wait, patience: float) -> Received | None:
        heard, self._held = self._held, None
        clock, tick = time.monotonic, wait.tick
        if self._endpoint.shared_process:
            clock, tick = shared_clock().read, CROWDED_TICK
        while heard is None and wait.seconds < patience:
            began = clock()
            try:
                heard = self._line.inbox.get(timeout=tick)
            except Empty:
                heard = None
            # A tick that overran was a pause of the referee's own.
            wait.seconds += min(clock() - began, 1.5 * tick)
            self._stop.check()
            if heard is None and self._process is not None:
                if death := self._process.exit_status():
                    raise self._died(death)
                if wait.cpu_from is None and self.present:
                    wait.cpu_from = (time.monotonic(), self._process.cpu_seconds())
        return heard

    def resume(self) -> None:
        if self._process is not None:
            self._process.resume()

    def pause(self) -> None:
        if self._process is not None:
            self._process.pause()

    # Going

    def _hung_up(self) -> BotLost:
        if self._process is None:
            return BotLost(None)
        # On a busy machine a dead bot's stream can end well before its exit is seen.
        if death := self._process.exit_status(FAREWELL):
            return self._died(death)
        oversized = f"or sent a message of far over {LARGEST_MESSAGE} bytes"
        return BotLost(FaultKind.PROTOCOL, f"It closed its stream before the referee did, {oversized}.")

    def _died(self, death: ProcessExit) -> BotLost:
        assert self._spec.launcher is not None
        tail = self._log.tail()
        failure_advice = self._spec.launcher.failure_advice(death, tail, connected=self.present)
        return BotLost(death.kind, f"{death.cause}{_quoted(tail)}\n{failure_advice}")

    def _last_words(self) -> str:
        if self._process is None:
            return ""
        self._process.abort()
        self._process.exit_status(LAST_WORDS)
        return _quoted(self._log.tail())

    def drop(self, gone: BotLost) -> None:
        """Be rid of the stream and the process, and note which game the bot says it was in."""
        if self._stream is not None:
            code = (
                grpc.StatusCode.DEADLINE_EXCEEDED
                if gone.kind == FaultKind.TIMEOUT
                else grpc.StatusCode.INVALID_ARGUMENT
            )
            self._stream.end(code, gone.message.partition("\n")[0])
            self._stream = None
        if self._process is not None and self._start_info is not None:
            self._end_process(0)
            self._held = None
            gone.game_id = _read_mark(self._start_info)

    def close_stream(self, *, finished: bool) -> None:
        """End the stream, which is the bot's cue to exit."""
        if self._process is not None:
            self.peak_memory = max(self.peak_memory, self._process.peak_memory())
        self.resume()
        code = grpc.StatusCode.OK if finished else grpc.StatusCode.ABORTED
        self._endpoint.service.close_slot(self._line, code, "The game was stopped.")

    def wait_for_exit(self, *, finished: bool) -> None:
        if self._process is not None:
            self._end_process(FAREWELL if finished else 0)

    def _end_process(self, grace: float) -> None:
        assert self._process is not None
        process, self._process = self._process, None
        self.peak_memory = max(self.peak_memory, process.peak_memory())
        process.stop(grace)


def _read_mark(start_info: StartInfo) -> int:
    try:
        with start_info.thinking_file.open("rb") as file:
            return int.from_bytes(file.read(MARK_SIZE), sys.byteorder)
    except OSError:
        return 0


def _quoted(tail: str) -> str:
    return f"\nIts last output:\n{tail}" if tail else ""
