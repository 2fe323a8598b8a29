"""Runs a bot or a build step as an ordinary child process, with no sandbox."""

from __future__ import annotations

import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from doubloon.internal.faults import FaultKind
from doubloon_common import system
from doubloon_server.launcher import ProcessExit, StandardStreams
from doubloon_tournaments.launch.forked_process import try_fork

# A process that the bot detached can keep the output pipe open, so we wait only this many seconds for the end
# of the output.
_OUTPUT_TIMEOUT = 0.25


def cpu_seconds_of(pid: int) -> float:
    """Returns the processor time of a process and its finished children, or 0 if it cannot be read."""
    import psutil

    with suppress(psutil.Error):
        return float(sum(psutil.Process(pid).cpu_times()[:4]))
    return 0.0


class ChildProcess:
    """A process in its own process group, whose output is passed to a callback as it arrives.

    This class implements the referee's `BotProcess` protocol.
    """

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        output: Callable[[bytes], None],
        streams: StandardStreams | None = None,
        **popen_options: Any,
    ) -> None:
        """Starts the process. If it is given `streams`, `output` is never called."""
        stdin, stdout, stderr = streams or (subprocess.DEVNULL, subprocess.PIPE, subprocess.STDOUT)
        # Only the SDK benefits from the fork server's imports, and a build does not use it.
        forked = try_fork(command, folder, environment) if "DOUBLOON_REFEREE" in environment else None
        self._process = forked or subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            bufsize=0,
            **system.new_process_group_options(),
            **popen_options,
        )
        self.pid = self._process.pid
        self._peak = 0
        self._exited = threading.Event()
        self._reader = threading.Thread(target=self._forward_output, args=(output,), daemon=True)
        self._reader.start()
        # Popen.wait polls when it has a timeout, which would add tens of milliseconds to every sitting.
        threading.Thread(target=self._wait_for_exit, daemon=True).start()

    def _forward_output(self, output: Callable[[bytes], None]) -> None:
        if self._process.stdout is None:
            return
        with self._process.stdout as pipe:
            while data := pipe.read(1 << 16):
                output(data)

    def _wait_for_exit(self) -> None:
        self._process.wait()
        self._exited.set()

    def exit_status(self, wait: float = 0) -> ProcessExit | None:
        """Returns how the process ended, or None if it is still running after `wait` seconds."""
        if not (self._exited.wait(wait) if wait else self._exited.is_set()):
            return None
        system.kill_group(self.pid, has_exited=True)
        self._reader.join(_OUTPUT_TIMEOUT)
        code = self._process.returncode
        assert code is not None
        return ProcessExit(FaultKind.CRASH, system.describe_exit(code), code)

    def resume(self) -> None:
        """Does nothing, because only a sandboxed process can be paused."""

    def pause(self) -> None:
        """Does nothing, because only a sandboxed process can be paused."""

    def cpu_seconds(self) -> float:
        """Returns the processor time that the process and its descendants have used so far."""
        return sum(map(cpu_seconds_of, system.process_tree(self.pid)))

    def peak_memory(self) -> int:
        """Returns the most memory that the process or a descendant has been seen to use, in bytes.

        The bot is a descendant if a script starts it, or on Windows the Python of a virtual environment.
        """
        if not self._exited.is_set():
            self._peak = max(self._peak, *map(system.peak_memory, system.process_tree(self.pid)))
        return self._peak

    def abort(self) -> None:
        """Sends the signal that makes a hung bot print its stack and exit."""
        if not self._exited.is_set():
            system.abort(self.pid)

    def stop(self, grace: float = 0) -> None:
        """Gives the process `grace` seconds to exit, and then kills its whole process group."""
        self._exited.wait(grace)
        self._kill()
        self._exited.wait()
        self._reader.join(_OUTPUT_TIMEOUT)

    def _kill(self) -> None:
        system.kill_group(self.pid, has_exited=self._exited.is_set())
