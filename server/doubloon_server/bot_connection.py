"""The referee's connection to one bot, and the handling of its process, whichever protocol it speaks."""

from __future__ import annotations

import math
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from doubloon.internal.faults import FaultKind
from doubloon.v1 import referee_pb2 as pb
from doubloon_common.formatting import format_seconds
from doubloon_common.stop import StopToken
from doubloon_rules.record import Blame
from doubloon_server.clocks import KILL_DELAY, LATENCY_ALLOWANCE
from doubloon_server.launcher import BotProcess, CannotStart, ProcessExit, StartInfo
from doubloon_server.log import BotLog
from doubloon_server.messages import BotLost
from doubloon_server.play_service import Endpoint
from doubloon_server.progress import RunObserver
from doubloon_server.sitting_spec import BotSpec, Sitting
from doubloon_server.turn_meter import LostTime, TurnMeter

POLL_INTERVAL = 0.01
"""Seconds between checks of the clock and the process while a clocked bot thinks."""
SLOW_POLL_INTERVAL = 0.05
"""Seconds between those checks while a bot starts, or while an unclocked bot thinks."""
MIN_PAUSE = 0.25
"""If a poll overruns by this many seconds, the referee was stopped, not just waiting for its core."""
MAX_SLOWDOWN = 10
"""However busy the machine is, a silent bot is stopped after this many times the usual wait."""
ABORT_TIMEOUT = 0.5
"""Seconds that an aborted bot has to finish its output and exit."""
EXIT_TIMEOUT = 2.0
"""Seconds that a bot has to exit by itself after its stream has ended."""
MORE_STARTUP_TIME = " To allow more time, use --startup-time or a league's startup_time."
"""The end of the advice on a slow start, which a contest's pages leave out."""


@dataclass
class Wait:
    """The time spent waiting for one bot, not counting time when the referee itself was held up."""

    poll_interval: float
    seconds: float = 0.0
    paused: float = 0.0
    """The seconds for which the referee was stopped. A bot's own clock has probably counted them."""
    unexplained: float = 0.0
    """The seconds that were left out, and have not been compared with the bot's processor time yet."""
    extension: float = 0.0
    """How much longer than usual the bot may stay silent, because the machine has kept it from running."""
    polled_at: float = field(default_factory=time.time)
    """When the last poll ended, in wall time: only that clock runs during a suspend on every system."""

    def count(self, seconds: float, poll_interval: float) -> None:
        """Adds the time of one poll. If that overran, the referee was held up, and the excess is left out."""
        counted, now = min(seconds, 1.5 * poll_interval), time.time()
        gap, self.polled_at = now - self.polled_at, now
        self.seconds += counted
        self.unexplained += gap - counted
        if gap > poll_interval + MIN_PAUSE:
            self.paused += gap - counted


class BotConnection(ABC):
    """One bot's process, and the stream of messages to and from it. Both are replaced if the bot restarts.

    Each protocol has a subclass. They all accept and return the messages of referee.proto.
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
        self.blame_for_silence = Blame.BOT
        """Who is to blame for the most recent time that the referee stopped waiting for an answer."""
        self._sitting, self._spec, self._endpoint, self._log = sitting, spec, endpoint, log
        self._stop, self._observer = stop, observer
        self._process: BotProcess | None = None
        self._startup_allowance = sitting.clocks.startup_time if spec.clocked else math.inf
        self._poll_interval = POLL_INTERVAL if spec.clocked else SLOW_POLL_INTERVAL
        self._turn = Wait(self._poll_interval)
        self._meter: TurnMeter | None = None
        """Measures a clocked bot's process, from its first request on."""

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
        if self._meter is None:
            return ""
        used = self._meter.cpu_seconds()
        note = f" In that turn it got about {format_seconds(used)} of processor time"
        waiting = used < wait.seconds / 2
        return note + (": it was waiting for something, or the machine is busy." if waiting else ".")

    def lost_time(self, spent: float) -> LostTime:
        """Returns how long the bot waited for a core in the latest turn, which took `spent` seconds."""
        return LostTime() if self._meter is None else self._meter.lost_time(spent)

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

    def _begin_turn(self) -> Wait:
        """Returns the Wait for a request that is about to be sent."""
        if self._meter is not None:
            self._meter.begin_turn(self._turn.seconds)
        elif self._process is not None and self._spec.clocked:
            self._meter = TurnMeter(self._process)
        self._turn = Wait(self._poll_interval)
        return self._turn

    def _count_poll(self, wait: Wait, seconds: float, poll_interval: float) -> None:
        """Adds one poll to `wait`. A bot that ran while the referee was held up is charged for that."""
        wait.count(seconds, poll_interval)
        if wait.unexplained > LATENCY_ALLOWANCE and self._meter is not None:
            # Otherwise a bot could earn time by stopping the referee, or by crowding it off their core.
            wait.seconds += min(max(self._meter.cpu_seconds() - wait.seconds, 0), wait.unexplained)
            wait.unexplained = 0

    def _sample_cpu_use(self, wait: Wait) -> None:
        if self._meter is not None:
            self._meter.notice_slow_turn(wait.seconds)

    def _is_overdue(self, wait: Wait, timeout: float) -> bool:
        """Returns whether to stop waiting. A bot that other work on the machine delayed gets more time."""
        if wait.seconds < timeout + wait.extension:
            return False
        lost, overrun = self.lost_time(wait.seconds), wait.seconds - timeout + KILL_DELAY
        if lost.proven >= overrun and wait.seconds < MAX_SLOWDOWN * timeout:
            wait.extension = overrun
            return False
        self.blame_for_silence = Blame.UNSURE if lost.suspected >= overrun else Blame.BOT
        return True

    def _check_memory(self) -> None:
        # In a sandbox a child can be killed for memory while the bot itself goes on.
        if self._process and (status := self._process.exit_status()) and status.kind == FaultKind.MEMORY:
            raise self._process_exited(status)

    def _describe_slow_start(self, cause: str = "") -> str:
        advice = f"Load less at start.{MORE_STARTUP_TIME}"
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
        process, self._process, self._meter = self._process, None, None
        process.stop(grace)


def _quote_output(tail: str) -> str:
    return f"\nIts last output:\n{tail}" if tail else ""
