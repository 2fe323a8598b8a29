"""Runs a bot attached to the terminal, as if it were started from the shell, so that a debugger works."""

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
from doubloon_tournaments.launch.program import Program, inherited_environment

# The seconds to wait for a bot's last output. Ctrl-C reaches the bot too, and a hung bot then prints where it
# was.
_OUTPUT_TIMEOUT = 0.5
_STDERR_TAIL_BYTES = 4096


@dataclass(frozen=True)
class AttachedProgram(Program):
    """A program that shares this process's terminal, and has no log."""

    output: int = 1
    """The file descriptor to use as the bot's standard output."""
    _stderr_tail: bytearray = field(default_factory=bytearray, init=False, repr=False)
    """The end of the bot's standard error. If the bot dies, the advice is based on this and not on a log."""

    def start(self, start_info: StartInfo) -> BotProcess:
        environment = self.environment(start_info)
        # This variable would make the SDK add log markers to its output, and there is no log.
        del environment["DOUBLOON_THINKING"]
        restore = _save_terminal()
        try:
            process = subprocess.Popen(
                self.argv(),
                cwd=self.folder,
                env=inherited_environment() | environment,
                stdout=self.output,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            raise self.start_error(error) from None
        relay = threading.Thread(target=self._relay_stderr, args=(process,), daemon=True)
        relay.start()
        return _AttachedProcess(process, relay, restore)

    def failure_advice(self, ended: ProcessExit, log_tail: str, *, connected: bool) -> str:
        return super().failure_advice(ended, self._stderr_tail.decode(errors="replace"), connected=connected)

    def _relay_stderr(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stderr is not None
        with process.stderr, suppress(OSError), open(2, "wb", closefd=False) as terminal:
            while data := os.read(process.stderr.fileno(), _STDERR_TAIL_BYTES):
                self._stderr_tail[:] = (self._stderr_tail + data)[-_STDERR_TAIL_BYTES:]
                terminal.write(data)
                terminal.flush()


class _AttachedProcess:
    """The `BotProcess` of an `AttachedProgram`."""

    def __init__(
        self, process: subprocess.Popen[bytes], relay: threading.Thread, restore_terminal: Callable[[], None]
    ) -> None:
        self._process, self._relay, self._restore_terminal = process, relay, restore_terminal
        self.pid = process.pid

    def exit_status(self, wait: float = 0) -> ProcessExit | None:
        try:
            code = self._process.wait(wait)
        except subprocess.TimeoutExpired:
            return None
        # A child process that the bot left behind may hold the pipe open.
        self._relay.join(_OUTPUT_TIMEOUT)
        return ProcessExit(FaultKind.CRASH, system.describe_exit(code), code)

    def resume(self) -> None:
        """Flushes our own output, so that it appears before whatever the bot prints next."""
        sys.stdout.flush()

    def pause(self) -> None:
        """Does nothing, because an attached bot is never paused."""

    def cpu_seconds(self) -> float:
        """Returns 0. An attached bot has no clock, so this is never used."""
        return 0.0

    def peak_memory(self) -> int:
        return 0

    def abort(self) -> None:
        system.abort(self._process.pid)

    def stop(self, grace: float = 0) -> None:
        processes = []
        if self.exit_status() is None:
            with suppress(psutil.Error):
                for pid in system.process_tree(self._process.pid):
                    processes.append(psutil.Process(pid))
        try:
            self.exit_status(max(grace, _OUTPUT_TIMEOUT))
        finally:
            for process in processes:
                with suppress(psutil.Error):
                    process.kill()
            self._process.kill()
            self._process.wait()
            self._restore_terminal()


def _save_terminal() -> Callable[[], None]:
    """Saves the terminal's settings, and returns a function that restores them.

    A debugger that is killed at its prompt leaves the terminal without echo.
    """
    if sys.platform == "win32" or not os.isatty(0):
        return lambda: None
    import termios

    before = termios.tcgetattr(0)

    def restore() -> None:
        with suppress(termios.error):
            if termios.tcgetattr(0) != before:
                termios.tcsetattr(0, termios.TCSANOW, before)

    return restore
