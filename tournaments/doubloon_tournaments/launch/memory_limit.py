"""Enforces a memory limit without the kernel's help, by measuring a process several times a second."""

from __future__ import annotations

import threading
from contextlib import suppress

import psutil

from doubloon.internal.faults import FaultKind
from doubloon_common.formatting import format_size
from doubloon_common.system import process_tree
from doubloon_server.launcher import ProcessExit
from doubloon_tournaments.launch.process import ChildProcess

_POLL_INTERVAL = 0.1
_IDLE_PER_POLL = 4
"""About how many idle processes are measured in one interval. Measuring dozens would take the bots' core."""
_watched: set[MemoryLimitedProcess] = set()


def out_of_memory(limit: int) -> ProcessExit:
    """Returns the exit status of a bot that exceeded a memory limit of `limit` bytes."""
    return ProcessExit(FaultKind.MEMORY, f"It went over its memory limit of {format_size(limit)}.")


class MemoryLimitedProcess(ChildProcess):
    """A child process that is killed if it and its descendants together use too much memory."""

    _memory_exit: ProcessExit | None = None
    _paused = False

    def resume(self) -> None:
        """Notes that the process's turn has begun."""
        self._paused = False

    def pause(self) -> None:
        """Notes that the process's turn has ended, so that it may be measured less often."""
        self._paused = True

    def watch_memory(self, limit: int) -> None:
        """Starts a thread that kills the process if it and its descendants use more than `limit` bytes."""
        threading.Thread(target=self._poll_memory, args=(limit,), daemon=True).start()

    def _poll_memory(self, limit: int) -> None:
        _watched.add(self)
        intervals = 0
        while not self._exited.wait(_POLL_INTERVAL):
            intervals += 1
            if self._paused and intervals * _IDLE_PER_POLL < len(_watched):
                continue
            intervals = 0
            pids = process_tree(self.pid)
            # The quick measurement counts shared pages, such as a process pool's, once for each process.
            used = _memory_used(pids, proportional=False)
            if used > limit and len(pids) > 1:
                used = _memory_used(pids, proportional=True)
            self._peak = max(self._peak, used)
            if used > limit:
                self._memory_exit = out_of_memory(limit)
                self._kill()
                break
        _watched.remove(self)

    def exit_status(self, wait: float = 0) -> ProcessExit | None:
        process_exit = super().exit_status(wait)
        return self._memory_exit or process_exit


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
