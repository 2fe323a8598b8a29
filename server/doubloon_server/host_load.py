"""Reads from Linux how long a bot waited for its core, and whose work it waited for.

A bot can make itself or a rival wait, so waiting alone proves nothing. The machine is blamed only for
processor time that is traced to a process outside Doubloon.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from doubloon_common.system import process_tree

OBSERVATION_SECONDS = 0.2
"""How long the machine's processes are watched."""
CORE_RESOLUTION = 0.02
"""By how many seconds two readings of a core's working time can overstate the work between them."""
MIN_OUTSIDE_LOAD = 0.2
"""Outside work that uses less than this share of one core is ignored, since every machine has some."""


class _Process(NamedTuple):
    parent: int
    command: list[str]
    cpu_seconds: float


def cores_of(pid: int) -> set[int]:
    """Returns the cores that a process may run on, or an empty set if it has ended or this is not Linux."""
    if sys.platform == "linux":
        with suppress(OSError):
            return os.sched_getaffinity(pid)
    return set()


def thread_times(pid: int) -> dict[str, tuple[float, float]]:
    """Returns the seconds that each thread of a process tree has run, and has waited for a core, by its id.

    The result is empty on a system that does not count these.
    """
    times: dict[str, tuple[float, float]] = {}
    if sys.platform == "linux":
        for member in process_tree(pid):
            with suppress(OSError, ValueError):
                for thread in Path(f"/proc/{member}/task").iterdir():
                    ran, waited, _ = map(int, (thread / "schedstat").read_bytes().split())
                    times[thread.name] = ran / 1e9, waited / 1e9
    return times


def stolen_seconds(cores: Collection[int]) -> float:
    """Returns for how long, on average, a virtual machine's host has kept these cores from running."""
    return sum(stolen for _, stolen in _core_times(cores)) / max(len(cores), 1)


def outside_share(bot_pid: int) -> float:
    """Watches a bot's cores for a moment, and returns how much of the other work there is not Doubloon's."""
    cores = cores_of(bot_pid)
    if not cores:
        return 0.0
    before, started, untraced = _processes(), time.monotonic(), -sum(used for used, _ in _core_times(cores))
    time.sleep(OBSERVATION_SECONDS)
    after = _processes()
    untraced += sum(used for used, _ in _core_times(cores))
    seconds, own = time.monotonic() - started, {os.getpid(), *process_tree(bot_pid)}
    outside = inside = 0.0
    for pid, process in after.items():
        used = process.cpu_seconds - (before[pid].cpu_seconds if pid in before else 0)
        used = used * _share_on(cores, pid) if used > 0 else 0
        untraced -= used
        if used and pid not in own:
            if _is_outside_doubloon(pid, after):
                outside += used
            else:
                inside += used
    # A bot can hide its load in processes that end before they are seen.
    inside += max(untraced - CORE_RESOLUTION * len(cores), 0)
    return outside / (outside + inside) if outside >= MIN_OUTSIDE_LOAD * seconds else 0.0


def _core_times(cores: Collection[int]) -> Iterator[tuple[float, float]]:
    """Yields the seconds that each of these cores has worked, and the seconds that were stolen from it."""
    if sys.platform != "linux":
        return
    names, tick = {f"cpu{core}" for core in cores}, os.sysconf("SC_CLK_TCK")
    with suppress(OSError, ValueError), Path("/proc/stat").open(encoding="ascii") as lines:
        for name, *counts in map(str.split, lines):
            if not name.startswith("cpu"):
                return
            if name in names:
                user, nice, system, _, _, irq, softirq, steal = map(int, counts[:8])
                yield (user + nice + system + irq + softirq) / tick, steal / tick


def _processes() -> dict[int, _Process]:
    """Returns a snapshot of the visible processes, by id."""
    snapshot: dict[int, _Process] = {}
    if sys.platform == "linux":
        import psutil

        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                # This is the clock that clock_getcpuclockid(3) gives. Unlike the times in /proc, it is exact.
                cpu_seconds = time.clock_gettime(~pid << 3 | 2)
                snapshot[pid] = _Process(process.ppid(), process.cmdline(), cpu_seconds)
    return snapshot


def _is_outside_doubloon(pid: int, processes: Mapping[int, _Process]) -> bool:
    """Returns False if the process or an ancestor is a Doubloon command, worker or sandbox.

    That covers every bot and build, even those of other leagues, and a contest's server. The result is also
    False for the kernel's threads, which have no command line, because a bot can give them work.
    """
    if not processes[pid].command:
        return False
    for _ in processes:
        if pid == os.getpid() or pid not in processes:
            return False
        words = [Path(word).name for word in processes[pid].command]
        if {"doubloon", "bwrap"} & {*words[:2]} or any(w.startswith("doubloon_tournaments") for w in words):
            return False
        if (pid := processes[pid].parent) == 0:
            return True
    return False


def _share_on(cores: Collection[int], pid: int) -> float:
    """Returns the share of a process's running threads that are on these cores."""
    if sys.platform != "linux":
        return 0.0
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        threads = [psutil.Process(thread.id) for thread in process.threads()]
        running = [thread for thread in threads if thread.status() == psutil.STATUS_RUNNING] or [process]
        return sum(thread.cpu_num() in cores for thread in running) / len(running)
    return 0.0
