"""Enforces a memory limit without the kernel's help, by measuring a process several times a second."""

from __future__ import annotations

import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from doubloon.internal.faults import FaultKind
from doubloon_common import system
from doubloon_common.formatting import format_size
from doubloon_server.launcher import ProcessExit
from doubloon_tournaments.launch.process import ChildProcess, cpu_seconds_of

_POLL_INTERVAL = 0.1
_PROC_LISTS_CHILDREN = sys.platform == "linux" and Path("/proc/thread-self/children").exists()


def process_tree(pid: int) -> list[int]:
    """Returns the ids of a process and all its descendants, with parents before their children."""
    pids = [pid]
    if not _PROC_LISTS_CHILDREN:
        # This fallback is slow, because psutil reads every process on the machine.
        with suppress(psutil.Error):
            pids += [child.pid for child in psutil.Process(pid).children(recursive=True)]
        return pids
    for member in pids:
        with suppress(OSError):
            for thread in Path(f"/proc/{member}/task").iterdir():
                with suppress(OSError):
                    pids += map(int, (thread / "children").read_bytes().split())
    return pids


def out_of_memory(limit: int) -> ProcessExit:
    """Returns the exit status of a bot that exceeded a memory limit of `limit` bytes."""
    return ProcessExit(FaultKind.MEMORY, f"It went over its memory limit of {format_size(limit)}.")


class MemoryLimitedProcess(ChildProcess):
    """A child process whose memory and processor time are measured together with those of its descendants."""

    _memory_exit: ProcessExit | None = None
    _peak = 0

    def watch_memory(self, limit: int) -> None:
        """Starts a thread that kills the process if it and its descendants use more than `limit` bytes."""
        threading.Thread(target=self._poll_memory, args=(limit,), daemon=True).start()

    def _poll_memory(self, limit: int) -> None:
        while not self._exited.wait(_POLL_INTERVAL):
            pids = process_tree(self.pid)
            # The quick measurement counts shared pages, such as a process pool's, once for each process.
            used = _memory_used(pids, proportional=False)
            if used > limit and len(pids) > 1:
                used = _memory_used(pids, proportional=True)
            self._peak = max(self._peak, used)
            if used > limit:
                self._memory_exit = out_of_memory(limit)
                self._kill()
                return

    def exit_status(self, wait: float = 0) -> ProcessExit | None:
        process_exit = super().exit_status(wait)
        return self._memory_exit or process_exit

    def cpu_seconds(self) -> float:
        return sum(map(cpu_seconds_of, process_tree(self.pid)))

    def peak_memory(self) -> int:
        if not self._exited.is_set():
            self._peak = max(self._peak, *map(system.peak_memory, process_tree(self.pid)))
        return self._peak


def _memory_used(pids: list[int], *, proportional: bool) -> int:
    """Returns the processes' total memory in bytes.

    If `proportional` is set, a shared page is divided among the processes that share it, which is slower to
    measure.
    """
    total = 0
    for pid in pids:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            size = process.memory_info().rss
            if proportional:
                with suppress(psutil.AccessDenied):
                    size = getattr(process.memory_full_info(), "pss", size)
            total += size
    return total
