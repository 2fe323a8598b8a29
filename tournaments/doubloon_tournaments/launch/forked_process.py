"""A worker's side of the fork server, which `fork_server.py` describes."""

from __future__ import annotations

import marshal
import os
import signal
import socket
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from doubloon_tournaments.launch import fork_server

_START_TIMEOUT = 30.0


def can_fork() -> bool:
    """Returns whether workers get a fork server.

    Such a worker has the bots' environment, and so Python's UTF-8 mode. It would misread the paths that it is
    sent if this process had another encoding.
    """
    return sys.platform == "linux" and sys.getfilesystemencoding() == "utf-8"


def python_with_fork_server(module: str) -> list[str]:
    """Returns the command that runs a module, with a fork server beside it where one is safe."""
    if can_fork():
        return [sys.executable, fork_server.__file__, module]
    # Without -P, a bot's file in the current folder could shadow a module.
    return [sys.executable, "-P", "-m", module]


def server_pids() -> list[int]:
    """Returns the id of this process's fork server in a list, which is empty if there is none."""
    return [int(word) for word in os.environ.get(fork_server.SERVER_VARIABLE, "").split()[:1]]


def stop_server() -> None:
    """Ends this process's fork server, if it has one. From then on, bots are started in the usual way."""
    for pid in server_pids():
        del os.environ[fork_server.SERVER_VARIABLE]
        # The first call fails if the server has already been waited for, and its id may be another's.
        with suppress(OSError):
            if sys.platform == "linux" and not os.waitpid(pid, os.WNOHANG)[0]:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


@cache
def _server() -> socket.socket:
    server = socket.socket(fileno=int(os.environ[fork_server.SERVER_VARIABLE].split()[1]))
    server.settimeout(_START_TIMEOUT)
    return server


class ForkedProcess:
    """A child that came from the fork server. It has the parts of `Popen` that `ChildProcess` uses."""

    def __init__(self, pid: int, output: BinaryIO) -> None:
        self.pid, self.stdout = pid, output
        self.returncode: int | None = None

    def wait(self) -> int:
        """Waits for the process to end, and returns its exit code."""
        self.returncode = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self.returncode


def try_fork(command: Sequence[str], folder: Path, environment: Mapping[str, str]) -> ForkedProcess | None:
    """Starts a Python script through the fork server. Returns None if it must be started in the usual way."""
    is_script = command[0] == sys.executable and len(command) > 1 and command[1].endswith(".py")
    if sys.platform != "linux" or not (server_pids() and is_script and os.access(folder, os.X_OK)):
        return None
    import resource

    limits = os.sched_getaffinity(0), resource.getrlimit(resource.RLIMIT_NOFILE)
    request = list(command), str(folder), dict(environment), *limits
    ours, theirs = socket.socketpair()
    read_end, write_end = os.pipe()
    with ours, theirs, open(write_end, "wb"), suppress(OSError, ValueError):  # noqa: PTH123
        ours.settimeout(_START_TIMEOUT)
        socket.send_fds(_server(), [b"."], [theirs.fileno()])
        theirs.close()
        if _server().recv(1):
            socket.send_fds(ours, [b"."], [write_end])
            ours.sendall(marshal.dumps(request))
            ours.shutdown(socket.SHUT_WR)
            return ForkedProcess(int(ours.recv(32)), open(read_end, "rb", buffering=0))  # noqa: PTH123
    # Something has killed or stopped the server. Bots still start, only more slowly.
    os.close(read_end)
    stop_server()
    return None
