"""The referee's connection to one bot, and the handling of its process, whichever protocol it speaks."""

from __future__ import annotations

import math
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass

from doubloon.internal.faults import FaultKind
from doubloon.v1 import referee_pb2 as pb
from doubloon_common.formatting import format_seconds
from doubloon_common.stop import StopToken
from doubloon_server.launcher import BotProcess, CannotStart, ProcessExit, StartInfo
from doubloon_server.log import BotLog
from doubloon_server.messages import BotLost
from doubloon_server.play_service import Endpoint
from doubloon_server.progress import RunObserver
from doubloon_server.sitting_spec import BotSpec, Sitting

POLL_INTERVAL = 0.01
"""Seconds between checks of the clock and the process while a clocked bot thinks."""
SLOW_POLL_INTERVAL = 0.05
"""Seconds between those checks while a bot starts, or while an unclocked bot thinks."""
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

    def count(self, seconds: float, poll_interval: float) -> None:
        """Adds the time of one poll. If that overran, the referee was paused, and the excess is left out."""
        self.seconds += min(seconds, 1.5 * poll_interval)


class BotConnection(ABC):
    """One bot's process, and the stream of messages to and from it. Both are replaced if the bot restarts.

    Each protocol has a subclass. They all take and give the messages of referee.proto.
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
        self._process: BotProcess | None = None
        self._startup_allowance = sitting.clocks.startup_time if spec.clocked else math.inf
        self._poll_interval = POLL_INTERVAL if spec.clocked else SLOW_POLL_INTERVAL

    @property
    @abstractmethod
    def connected(self) -> bool:
        """Whether the bot has a stream whose Hello was accepted."""

    @abstractmethod
    def launch(self) -> None:
        """Starts the bot. Raises BotLost if its process cannot be started."""

    @abstractmethod
    def handshake(self) -> None:
        """Waits for an acceptable Hello and sends the Welcome. Raises BotLost if none arrives in time."""

    @abstractmethod
    def send(self, message: bytes) -> Wait:
        """Resumes the bot and sends it a serialized RefereeMessage. Returns a Wait to pass to `reply`."""

    @abstractmethod
    def reply(self, wait: Wait, timeout: float) -> pb.Reply:
        """Returns the bot's next reply.

        Raises BotLost if `wait` reaches `timeout` seconds first, the stream or process ends, or the message
        is not a valid reply.
        """

    @abstractmethod
    def drop(self, lost: BotLost) -> None:
        """Ends the stream and the process. Sets `lost.game_id` if the bot says which game it was in."""

    @abstractmethod
    def _end_stream(self, *, finished: bool) -> None: ...

    def describe_cpu_use(self, wait: Wait) -> str:
        """Returns a sentence on the bot's processor time during `wait`, or "" if that is unknown."""
        if self._process is None or wait.first_cpu_sample is None:
            return ""
        since, before = wait.first_cpu_sample
        wall, used = time.monotonic() - since, max(0, self._process.cpu_seconds() - before)
        note = f" In the last {format_seconds(wall)} it got about {format_seconds(used)} of processor time"
        return note + (": it was waiting for something, or the machine is busy." if used < wall / 2 else ".")

    def measure_memory(self) -> int:
        """Brings `peak_memory` up to date, and returns it."""
        if self._process is not None:
            self.peak_memory = max(self.peak_memory, self._process.peak_memory())
        return self.peak_memory

    def resume(self) -> None:
        """Lets the bot's process run, at the start of its turn."""
        if self._process is not None:
            self._process.resume()

    def pause(self) -> None:
        """Ends the bot's turn. A sandboxed process is frozen until `resume`."""
        if self._process is not None:
            self._process.pause()

    def close_stream(self, *, finished: bool) -> None:
        """Ends the stream, which tells the bot to exit. `finished` is False if the sitting was stopped."""
        self.measure_memory()
        self.resume()
        self._end_stream(finished=finished)

    def wait_for_exit(self, *, finished: bool) -> None:
        """Ends the bot's process. If the sitting `finished`, the bot first gets time to exit by itself."""
        if self._process is not None:
            self._end_process(EXIT_TIMEOUT if finished else 0)

    def _start_process(self, start_info: StartInfo) -> None:
        assert self._spec.launcher is not None
        self._log.new_process()
        try:
            self._process = self._spec.launcher.start(start_info)
        except CannotStart as error:
            raise BotLost(FaultKind.STARTUP, str(error)) from None

    def _sample_cpu_use(self, wait: Wait) -> None:
        if self._process is not None and wait.first_cpu_sample is None and self.connected:
            wait.first_cpu_sample = (time.monotonic(), self._process.cpu_seconds())

    def _check_memory(self) -> None:
        # In a sandbox a child can be killed for memory while the bot itself goes on.
        if self._process and (status := self._process.exit_status()) and status.kind == FaultKind.MEMORY:
            raise self._process_exited(status)

    def _describe_slow_start(self, cause: str = "") -> str:
        advice = "Load less at start, or allow more time with --startup-time or a league's startup_time."
        return f"It was not ready within {format_seconds(self._startup_allowance)}. {cause or advice}"

    def _describe_silence(self, wait: Wait) -> str:
        message = f"It had not answered after {format_seconds(wait.seconds)}, and was stopped."
        return message + self.describe_cpu_use(wait)

    def _process_exited(self, process_exit: ProcessExit) -> BotLost:
        assert self._spec.launcher is not None
        tail = self._last_output()
        advice = self._spec.launcher.failure_advice(process_exit, tail, connected=self.connected)
        return BotLost(process_exit.kind, f"{process_exit.cause}{_quote_output(tail)}\n{advice}")

    def _abort_for_output(self) -> str:
        if self._process is None:
            return ""
        self._process.abort()
        self._process.exit_status(ABORT_TIMEOUT)
        return _quote_output(self._last_output())

    def _last_output(self) -> str:
        return self._log.tail()

    def _end_process(self, grace: float) -> None:
        assert self._process is not None
        self.measure_memory()
        process, self._process = self._process, None
        process.stop(grace)


def _quote_output(tail: str) -> str:
    return f"\nIts last output:\n{tail}" if tail else ""
