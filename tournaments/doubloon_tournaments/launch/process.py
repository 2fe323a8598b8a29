"""A bot's process with no walls around it."""

from __future__ import annotations

import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from doubloon.internal.faults import FaultKind
from doubloon_common import system
from doubloon_server.launcher import ProcessExit

# Something that the bot detached can hold its output open, so the end of that is not waited for.
_LAST_OUTPUT = 0.25


class ChildProcess:
    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        output: Callable[[bytes], None],
        **popen: Any,
    ) -> None:
        self._process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            **system.apart(),
            **popen,
        )
        self.pid = self._process.pid
        self._exited = threading.Event()
        self._reader = threading.Thread(target=self._read, args=(output,), daemon=True)
        self._reader.start()
        # Popen's own wait with a timeout polls, and would add tens of milliseconds to every sitting.
        threading.Thread(target=self._reap, daemon=True).start()

    def _read(self, output: Callable[[bytes], None]) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as pipe:
            while data := pipe.read(1 << 16):
                output(data)

    def _reap(self) -> None:
        self._process.wait()
        self._exited.set()

    def exit_status(self, wait: float = 0) -> ProcessExit | None:
        if not (self._exited.wait(wait) if wait else self._exited.is_set()):
            return None
        system.kill_group(self._process)
        self._reader.join(_LAST_OUTPUT)
        code = self._process.returncode
        return ProcessExit(FaultKind.CRASH, system.describe_exit(code), code)

    def resume(self) -> None:
        """Only a sandbox can hold a bot still between its turns."""

    def pause(self) -> None:
        """As for `wake`."""

    def cpu_seconds(self) -> float:
        import psutil

        with suppress(psutil.Error):
            return float(sum(psutil.Process(self.pid).cpu_times()[:4]))
        return 0.0

    def peak_memory(self) -> int:
        return 0 if self._exited.is_set() else system.peak_memory(self.pid)

    def abort(self) -> None:
        if not self._exited.is_set():
            system.abort(self.pid)

    def stop(self, grace: float = 0) -> None:
        self._exited.wait(grace)
        self._kill()
        self._exited.wait()
        self._reader.join(_LAST_OUTPUT)

    def _kill(self) -> None:
        system.kill_group(self._process)
