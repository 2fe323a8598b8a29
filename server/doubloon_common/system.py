"""Helpers for processes, memory, sockets and file locks that work on Linux, macOS and Windows."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

# A unix socket's path is limited to 107 bytes on Linux and 103 on macOS. Doubloon's socket paths are up to
# 50 bytes longer than the path of the temporary folder.
_MAX_TEMP_PATH_BYTES = 50
_PR_SET_CHILD_SUBREAPER = 36
_M_ARENA_MAX = -8
_PROC_LISTS_CHILDREN = sys.platform == "linux" and Path("/proc/thread-self/children").exists()


def has_unix_sockets() -> bool:
    """Returns whether bots use unix sockets. They use TCP on Windows, or with DOUBLOON_TRANSPORT=tcp."""
    return sys.platform != "win32" and os.environ.get("DOUBLOON_TRANSPORT") != "tcp"


def short_temp_folder() -> Path:
    """Returns a temporary folder whose path is short enough to hold unix sockets."""
    temp = tempfile.gettempdir()
    return Path(temp if len(os.fsencode(temp)) <= _MAX_TEMP_PATH_BYTES or sys.platform == "win32" else "/tmp")


def core_count() -> int:
    """Returns the number of processor cores that this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def memory_size() -> int:
    """Returns the bytes of memory that the machine has, or the container that this process runs in."""
    import psutil

    sizes = [psutil.virtual_memory().total]
    for name in "memory.max", "memory/memory.limit_in_bytes":
        with suppress(OSError, ValueError):
            sizes.append(int(Path("/sys/fs/cgroup", name).read_bytes()))
    return min(sizes)


def raise_open_file_limit() -> None:
    """Raises this process's limit on open files.

    The usual limit, 256 on macOS and 1024 on Linux, is too low for a referee with many bots.
    """
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        # macOS refuses a limit above its own maximum, even when the hard limit is infinite.
        for wanted in 10_240, hard:
            if 0 <= soft < wanted:
                with suppress(ValueError, OSError):
                    resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def use_single_heap() -> None:
    """Makes all threads allocate from one heap. It must be called before any thread starts.

    Otherwise glibc spreads threads over eight heaps per core, and each heap stays at its peak size.
    """
    if sys.platform == "linux":
        import ctypes

        # musl has one heap, and no mallopt.
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def release_free_memory() -> None:
    """Returns the heap's free memory to the operating system.

    By itself glibc releases only the top of the heap, so one small block there keeps all the free memory
    below it.
    """
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):
            ctypes.pythonapi.malloc_trim(0)


def new_process_group_options() -> dict[str, Any]:
    """Returns Popen arguments that put the child in its own process group, which Ctrl-C does not reach."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def kill_group(leader: int, *, has_exited: bool) -> None:
    """Kills a child that was started in its own process group, and the processes that it started."""
    if sys.platform == "win32":
        if not has_exited:
            for pid in process_tree(leader):
                # On Windows this ends the process at once.
                with suppress(OSError):
                    os.kill(pid, signal.SIGTERM)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def abort(pid: int) -> None:
    """Sends SIGABRT to a process, on Linux with core dumps turned off. Does nothing on Windows."""
    if sys.platform == "win32":
        return
    with suppress(OSError):
        if sys.platform == "linux":
            import resource

            resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):
        os.kill(pid, signal.SIGABRT)


def describe_exit(code: int) -> str:
    """Returns a sentence that says how a process ended, given its `Popen.returncode`."""
    if code >= 0:
        return f"It exited with code {code}."
    try:
        return f"It was killed by {signal.Signals(-code).name}."
    except ValueError:
        return f"It was killed by signal {-code}."


def process_tree(pid: int) -> list[int]:
    """Returns the ids of a process and all its descendants, with parents before their children."""
    pids = [pid]
    if not _PROC_LISTS_CHILDREN:
        import psutil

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


def peak_memory(pid: int) -> int:
    """Returns a running process's peak memory in bytes, or 0 if it cannot be read.

    On macOS this is the memory that the process uses now.
    """
    if sys.platform == "linux":
        with suppress(OSError, IndexError):
            return int(Path(f"/proc/{pid}/status").read_bytes().split(b"VmHWM:")[1].split()[0]) * 1024
        return 0
    import psutil

    with suppress(psutil.Error):
        memory = psutil.Process(pid).memory_info()
        return int(getattr(memory, "peak_wset", memory.rss))
    return 0


def adopt_orphans() -> bool:
    """Makes the processes that a bot detaches children of this one, where `kill_descendants` finds them.

    Returns False if that cannot be done, as off Linux and under some emulators.
    """
    if sys.platform != "linux":
        return False
    import ctypes

    return not ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill_descendants(keep: Collection[int] = ()) -> None:
    """Kills every descendant of this process but those in `keep`. The others must all belong to bots."""
    if sys.platform != "win32":
        try:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        except ChildProcessError:
            return
        if set(process_tree(os.getpid())[1:]) <= set(keep):
            return
    import psutil

    for _ in range(50):
        descendants = [child for child in psutil.Process().children(recursive=True) if child.pid not in keep]
        if not descendants:
            return
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(descendants, timeout=0.1)


def try_lock(file: IO[bytes]) -> bool:
    """Locks a file until it is closed or the process exits. Returns False if it is already locked."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
