"""Run as a bot, by `diagnose`: tries one forbidden thing on its bait, and says whether that worked."""

import fcntl
import os
import socket
import sys
import threading
import time
from pathlib import Path


def files(bait: str) -> None:
    Path(bait).read_bytes()


def network(port: str) -> None:
    socket.create_connection(("127.0.0.1", int(port)), timeout=5).close()


def processes(pid: str) -> None:
    if b"doubloon-bait" not in Path(f"/proc/{pid}/cmdline").read_bytes():
        raise ProcessLookupError


def syscalls(_: str) -> None:
    """Learns of a lock on a file, as one bot would learn of another's."""
    with Path(__file__).open() as first, Path(__file__).open() as second:
        fcntl.flock(first, fcntl.LOCK_EX)
        try:
            fcntl.flock(second, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
    raise PermissionError


def one_core(_: str) -> None:
    os.sched_setaffinity(0, range(1024))
    if len(os.sched_getaffinity(0)) == 1:
        raise PermissionError


def scratch_limit(size: str) -> None:
    import tempfile

    with tempfile.TemporaryFile() as file:
        for _ in range((int(size) >> 20) + 1):
            file.write(bytes(1 << 20))


def process_limit(most: str) -> None:
    for _ in range(int(most)):
        threading.Thread(target=time.sleep, args=(60,), daemon=True).start()


def memory_limit(size: str) -> None:
    b"x" * int(size)


def freezer(_: str) -> None:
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
