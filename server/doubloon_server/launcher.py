"""All that a sitting knows of how a bot is started. Folders and sandboxes are the launcher's business."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from doubloon.internal.faults import FaultKind


@dataclass(frozen=True)
class StartInfo:
    """What one process needs to take its chair."""

    address: str
    token: str = field(repr=False)
    thinking_file: Path
    """Four bytes, where the bot may write the id of the game that it is thinking about."""
    output: Callable[[bytes], None]
    """Takes whatever the bot prints, on any thread."""
    private_socket: Callable[[Path], AbstractContextManager[None]]
    """Serves the referee on a unix socket of this process's own, for a bot that is not trusted."""


@dataclass(frozen=True)
class ProcessExit:
    kind: FaultKind
    """The fault: `crash` or `memory`."""
    cause: str
    """A whole sentence, such as "It was killed by SIGSEGV"."""
    exit_code: int | None = None


class CannotStart(Exception):
    """The bot's command cannot be run, through the bot's own fault. Any other error is the machine's."""


class BotProcess(Protocol):
    def exit_status(self, wait: float = 0) -> ProcessExit | None:
        """How it ended, once its last output is in, or None if it lives after `wait` seconds. This is
        asked after every reply and every few milliseconds of waiting, so it must be cheap."""

    def resume(self) -> None:
        """Its turn begins."""

    def pause(self) -> None:
        """Its turn is over. A sandbox freezes it."""

    def cpu_seconds(self) -> float:
        """Processor time so far."""

    def peak_memory(self) -> int:
        """In bytes."""

    def abort(self) -> None:
        """Send the signal that makes a hung bot print its stack and die."""

    def stop(self, grace: float = 0) -> None:
        """Give it `grace` seconds to exit, then end all that it started, and clean up."""


class Launcher(Protocol):
    def start(self, start_info: StartInfo) -> BotProcess: ...

    def failure_advice(self, death: ProcessExit, log_tail: str, *, connected: bool) -> str:
        """What else the author of a dead bot should know: the command, and the likely cure."""
