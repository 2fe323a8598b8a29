"""A bot that shares the terminal, as it would if it were started from the shell, so that a debugger works."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil

from doubloon_server import system
from doubloon_server.launcher import BotProcess, Death, Ticket
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.launch.watched import family

# Ctrl-C reaches the bot too, and a hung one then prints where it was.
_LAST_WORDS = 0.5


@dataclass(frozen=True)
class AttachedProgram(Program):
    output: int = 1
    """The descriptor that is its standard output."""

    def start(self, ticket: Ticket) -> BotProcess:
        environment = self._environment(ticket)
        # With this, the SDK would mark its output for a log that is not there.
        del environment["DOUBLOON_THINKING"]
        restore = _keep_terminal()
        try:
            process = subprocess.Popen(
                self._words(), cwd=self.folder, env={**os.environ, **environment}, stdout=self.output
            )
        except OSError as error:
            raise self._cannot_run(error) from None
        return _Attached(process, restore)


class _Attached:
    def __init__(self, process: subprocess.Popen[bytes], restore_terminal: Callable[[], None]) -> None:
        self._process, self._restore_terminal = process, restore_terminal

    def death(self, wait: float = 0) -> Death | None:
        try:
            code = self._process.wait(wait)
        except subprocess.TimeoutExpired:
            return None
        return Death("crash", system.describe_exit(code), code)

    def wake(self) -> None:
        """What was said so far goes out ahead of what the bot prints."""
        sys.stdout.flush()

    def rest(self) -> None:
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
        if self.death() is None:
            with suppress(psutil.Error):
                for pid in family(self._process.pid):
                    members.append(psutil.Process(pid))
        try:
            self.death(max(grace, _LAST_WORDS))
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
