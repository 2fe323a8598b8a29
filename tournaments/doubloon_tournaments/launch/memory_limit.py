"""A process with a memory limit, which is kept by looking at it several times a second."""

from __future__ import annotations

import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from doubloon.internal.faults import FaultKind
from doubloon_common import system
from doubloon_common.formatting import show_size
from doubloon_server.launcher import ProcessExit
from doubloon_tournaments.launch.process import ChildProcess

_LOOK_EVERY = 0.1
_LISTS_CHILDREN = sys.platform == "linux" and Path("/proc/thread-self/children").exists()


def process_tree(pid: int) -> list[int]:
    """A process and its descendants, elders first."""
    pids = [pid]
    if not _LISTS_CHILDREN:
        # This reads every process on the machine.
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
    return ProcessExit(FaultKind.MEMORY, f"It went over its memory limit of {show_size(limit)}.")


class MemoryLimitedProcess(ChildProcess):
    _verdict: ProcessExit | None = None
    _peak = 0

    def watch_memory(self, limit: int) -> None:
        threading.Thread(target=self._watch, args=(limit,), daemon=True).start()

    def _watch(self, limit: int) -> None:
        while not self._exited.wait(_LOOK_EVERY):
            pids = process_tree(self.pid)
            # The quick measure counts the pages that a process pool shares once for each process.
            held = _held(pids, shares=False)
            if held > limit and len(pids) > 1:
                held = _held(pids, shares=True)
            self._peak = max(self._peak, held)
            if held > limit:
                self._verdict = out_of_memory(limit)
                self._kill()
                return

    def exit_status(self, wait: float = 0) -> ProcessExit | None:
        death = super().exit_status(wait)
        return self._verdict or death

    def cpu_seconds(self) -> float:
        seconds = 0.0
        for pid in process_tree(self.pid):
            with suppress(psutil.Error):
                seconds += sum(psutil.Process(pid).cpu_times()[:4])
        return seconds

    def peak_memory(self) -> int:
        if not self._exited.is_set():
            self._peak = max(self._peak, *map(system.peak_memory, process_tree(self.pid)))
        return self._peak


def _held(pids: list[int], *, shares: bool) -> int:
    total = 0
    for pid in pids:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            size = process.memory_info().rss
            if shares:
                with suppress(psutil.AccessDenied):
                    size = getattr(process.memory_full_info(), "pss", size)
            total += size
    return total
