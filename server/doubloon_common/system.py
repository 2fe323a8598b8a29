"""Everything that differs between Linux, macOS and Windows."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

# A unix socket's path holds 107 bytes on Linux and 103 on macOS, and ours add up to 50 to the folder.
_LONGEST_TEMP_PATH = 50
_PR_SET_CHILD_SUBREAPER = 36
_M_ARENA_MAX = -8


def has_unix_sockets() -> bool:
    return sys.platform != "win32" and os.environ.get("DOUBLOON_TRANSPORT") != "tcp"


def socket_home() -> Path:
    """A temporary folder whose path is short enough for sockets."""
    home = tempfile.gettempdir()
    return Path(home if len(os.fsencode(home)) <= _LONGEST_TEMP_PATH or sys.platform == "win32" else "/tmp")


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def allow_many_connections() -> None:
    """The usual allowance of open files, 256 on macOS and 1024 on Linux, is too few for a full referee."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        # macOS refuses a number over a ceiling of its own, even when the hard limit is infinite.
        for wanted in 10_240, hard:
            if 0 <= soft < wanted:
                with suppress(ValueError, OSError):
                    resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def share_one_heap() -> None:
    """Call it before threads start. glibc would spread them over eight heaps a core, each of which stays
    as large as it has ever been."""
    if sys.platform == "linux":
        import ctypes

        # musl has one heap, and no mallopt.
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def give_memory_back() -> None:
    """By itself glibc returns only the heap's top, so one small block there keeps all that is free below."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):
            ctypes.pythonapi.malloc_trim(0)


def apart() -> dict[str, Any]:
    """Arguments for Popen that give the child a process group of its own, out of reach of Ctrl-C."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def kill_group(child: subprocess.Popen[bytes]) -> None:
    """Kill a child that was started `apart`, and what it started."""
    if sys.platform == "win32":
        if child.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)


def abort(pid: int) -> None:
    if sys.platform == "win32":
        return
    with suppress(OSError):
        if sys.platform == "linux":
            import resource

            resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):
        os.kill(pid, signal.SIGABRT)


def describe_exit(code: int) -> str:
    if code >= 0:
        return f"It exited with code {code}."
    try:
        return f"It was killed by {signal.Signals(-code).name}."
    except ValueError:
        return f"It was killed by signal {-code}."


def peak_memory(pid: int) -> int:
    """The most that a living process has held, in bytes; on macOS, what it holds now."""
    if sys.platform == "linux":
        with suppress(OSError, IndexError):
            return int(Path(f"/proc/{pid}/status").read_bytes().split(b"VmHWM:")[1].split()[0]) * 1024
        return 0
    import psutil

    with suppress(psutil.Error):
        memory = psutil.Process(pid).memory_info()
        return int(getattr(memory, "peak_wset", memory.rss))
    return 0


def adopt_orphans() -> None:
    """Have what a bot detaches from itself become this process's child, where `kill_descendants` finds it."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill_descendants() -> None:
    """Only for a process whose children are all bots and what they left behind."""
    if sys.platform != "win32":
        try:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        except ChildProcessError:
            return
    import psutil

    for _ in range(50):
        strays = psutil.Process().children(recursive=True)
        if not strays:
            return
        for stray in strays:
            with suppress(psutil.Error):
                stray.kill()
        psutil.wait_procs(strays, timeout=0.1)


def try_lock(file: IO[bytes]) -> bool:
    """Take a lock that lasts until the file is closed or the process dies."""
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
