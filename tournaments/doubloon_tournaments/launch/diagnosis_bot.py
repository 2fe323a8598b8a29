"""The test bot that `diagnose` runs. It tries one forbidden action, and prints whether it was stopped.

The arguments are a protection's name and a target. Each function is named after a protection, and raises
OSError or RuntimeError if the sandbox stops it. The memory limit and the freezer are judged from outside.
"""

import fcntl
import os
import socket
import sys
import threading
import time
from pathlib import Path


def files(path: str) -> None:
    """Reads a file outside the bot's folder."""
    Path(path).read_bytes()


def network(port: str) -> None:
    """Connects to a local port."""
    socket.create_connection(("127.0.0.1", int(port)), timeout=5).close()


def processes(pid: str) -> None:
    """Reads the command line of a process outside the sandbox."""
    if b"doubloon-target" not in Path(f"/proc/{pid}/cmdline").read_bytes():
        raise ProcessLookupError


def syscalls(_: str) -> None:
    """Detects a lock on a file, which is one way for two bots to signal to each other."""
    with Path(__file__).open() as first, Path(__file__).open() as second:
        fcntl.flock(first, fcntl.LOCK_EX)
        try:
            fcntl.flock(second, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
    raise PermissionError


def one_core(_: str) -> None:
    """Asks to run on every core."""
    os.sched_setaffinity(0, range(1024))
    if len(os.sched_getaffinity(0)) == 1:
        raise PermissionError


def scratch_limit(size: str) -> None:
    """Writes more than `size` bytes to a temporary file."""
    import tempfile

    with tempfile.TemporaryFile() as file:
        for _ in range((int(size) >> 20) + 1):
            file.write(bytes(1 << 20))


def process_limit(limit: str) -> None:
    """Starts `limit` threads in addition to the main one."""
    for _ in range(int(limit)):
        threading.Thread(target=time.sleep, args=(60,), daemon=True).start()


def memory_limit(size: str) -> None:
    """Allocates `size` bytes in addition to what Python already uses."""
    b"x" * int(size)


def freezer(_: str) -> None:
    """Prints continuously, so that the output stops only while the bot is frozen."""
    while True:
        os.write(1, b".")
        time.sleep(0.005)


if __name__ == "__main__":
    try:
        globals()[sys.argv[1].replace("-", "_")](sys.argv[2])
    except (OSError, RuntimeError):
        print("stopped")
    else:
        print("got through")
