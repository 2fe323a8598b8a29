"""A bot that shares the terminal, as it would if it were started from the shell, so that a debugger works."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from doubloon.internal.faults import FaultKind
from doubloon_common import system
from doubloon_server.launcher import BotProcess, ProcessExit, StartInfo
from doubloon_tournaments.launch.memory_limit import process_tree
from doubloon_tournaments.launch.program import Program, inherited_environment

# Ctrl-C reaches the bot too, and a hung one then prints where it was.
_LAST_WORDS = 0.5
_ERRORS_KEPT = 4096


@dataclass(frozen=True)
class AttachedProgram(Program):
    output: int = 1
    """The descriptor that is its standard output."""
    _errors: bytearray = field(default_factory=bytearray, init=False, repr=False)
    """The end of its standard error. There is no log, and the cure for a death is read from this."""

    def start(self, start_info: StartInfo) -> BotProcess:
        environment = self._environment(start_info)
        # With this, the SDK would mark its output for a log that is not there.
        del environment["DOUBLOON_THINKING"]
        restore = _keep_terminal()
        try:
            process = subprocess.Popen(
                self._words(),
                cwd=self.folder,
                env=inherited_environment() | environment,
                stdout=self.output,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            raise self._cannot_run(error) from None
        relay = threading.Thread(target=self._relay_errors, args=(process,), daemon=True)
        relay.start()
        return _Attached(process, relay, restore)

    def failure_advice(self, death: ProcessExit, log_tail: str, *, connected: bool) -> str:
        return super().failure_advice(death, self._errors.decode(errors="replace"), connected=connected)

    def _relay_errors(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stderr is not None
        with process.stderr, suppress(OSError), open(2, "wb", closefd=False) as terminal:
            while data := os.read(process.stderr.fileno(), _ERRORS_KEPT):
                self._errors[:] = (self._errors + data)[-_ERRORS_KEPT:]
                terminal.write(data)
                terminal.flush()


class _Attached:
    def __init__(
        self, process: subprocess.Popen[bytes], relay: threading.Thread, restore_terminal: Callable[[], None]
    ) -> None:
        self._process, self._relay, self._restore_terminal = process, relay, restore_terminal

    def exit_status(self, wait: float = 0) -> ProcessExit | None:
        try:
            code = self._process.wait(wait)
        except subprocess.TimeoutExpired:
            return None
        # A child that it left behind may hold the pipe open.
        self._relay.join(_LAST_WORDS)
        return ProcessExit(FaultKind.CRASH, system.describe_exit(code), code)

    def resume(self) -> None:
        """What was said so far goes out ahead of what the bot prints."""
        sys.stdout.flush()

    def pause(self) -> None:
        """It is never held still."""

    def cpu_seconds(self) -> float:
        """With no clock, nobody asks."""
        return 0.0

    def peak_memory(self) -> int:
        return 0

    def abort(self) -> None:
        system.abort(self._process.pid)

    def stop(self, grace: float = 0) -> None:
        members = []
        if self.exit_status() is None:
            with suppress(psutil.Error):
                for pid in process_tree(self._process.pid):
                    members.append(psutil.Process(pid))
        try:
            self.exit_status(max(grace, _LAST_WORDS))
        finally:
            for member in members:
                with suppress(psutil.Error):
                    member.kill()
            self._process.kill()
            self._process.wait()
            self._restore_terminal()


def _keep_terminal() -> Callable[[], None]:
    """A debugger that is killed at its prompt leaves the terminal without echo."""
    if sys.platform == "win32" or not os.isatty(0):
        return lambda: None
    import termios

    before = termios.tcgetattr(0)

    def restore() -> None:
        with suppress(termios.error):
            if termios.tcgetattr(0) != before:
                termios.tcsetattr(0, termios.TCSANOW, before)

    return restore
