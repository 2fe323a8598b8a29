"""The three pipes of a bot's process, read and written without blocking and without threads."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable

from doubloon_server.launcher import StandardStreams

PIPE_BYTES = 64 * 1024
"""How much a pipe holds, so that one read of this size empties it."""

if sys.platform == "win32":
    import _winapi
    import msvcrt

    _PIPE_NOWAIT = 1
    # A non-blocking pipe accepts all of a write or none of it.
    _WRITE_BYTES = 4096
    # Even the shortest sleep is far longer than a quick bot's move.
    _SPIN_SECONDS = 0.002

    def _new_pipe() -> tuple[int, int]:
        read_handle, write_handle = _winapi.CreatePipe(None, PIPE_BYTES)
        return msvcrt.open_osfhandle(read_handle, os.O_RDONLY), msvcrt.open_osfhandle(write_handle, 0)

    def _set_nonblocking(descriptor: int) -> None:
        _winapi.SetNamedPipeHandleState(msvcrt.get_osfhandle(descriptor), _PIPE_NOWAIT, None, None)

    def _write(descriptor: int, data: bytes) -> int:
        return _winapi.WriteFile(msvcrt.get_osfhandle(descriptor), data[:_WRITE_BYTES])[0]

    def _is_readable(descriptor: int) -> bool:
        try:
            return bool(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(descriptor))[0])
        except BrokenPipeError:
            return True

    def _wait(reading: list[int], writing: int | None, timeout: float) -> list[int]:
        """Windows cannot wait for a pipe, so this polls."""
        started = time.perf_counter()
        while not (readable := list(filter(_is_readable, reading))):
            if (waited := time.perf_counter() - started) >= timeout:
                break
            time.sleep(0 if waited < _SPIN_SECONDS else _SPIN_SECONDS / 4)
            if writing is not None and waited >= _SPIN_SECONDS:
                break
        return readable

else:
    import select

    _new_pipe = os.pipe

    def _set_nonblocking(descriptor: int) -> None:
        os.set_blocking(descriptor, False)

    def _write(descriptor: int, data: bytes) -> int:
        try:
            return os.write(descriptor, data)
        except BlockingIOError:
            return 0

    def _wait(reading: list[int], writing: int | None, timeout: float) -> list[int]:
        poll = select.poll()
        for descriptor in reading:
            poll.register(descriptor, select.POLLIN)
        if writing is not None:
            poll.register(writing, select.POLLOUT)
        return [descriptor for descriptor, _ in poll.poll(timeout * 1000) if descriptor != writing]


class Pipes:
    """The referee's ends of one process's standard input, output and error."""

    def __init__(self, log: Callable[[bytes], None]) -> None:
        """`log` is given whatever the process writes to standard error."""
        self.received = b""
        """What the process has written to standard output. The caller removes what it has used."""
        self.unsent = b""
        """What is still to be written to the process's standard input."""
        self._log = log
        self._open: set[int] = set()
        try:
            (stdin, self._stdin), (self._stdout, stdout), (self._stderr, stderr) = (
                self._open_pipe() for _ in range(3)
            )
            _set_nonblocking(self._stdin)
            if sys.platform != "win32":
                # A bot can open its own output through /proc, and empty it between our poll and our read.
                os.set_blocking(self._stdout, False)
                os.set_blocking(self._stderr, False)
        except OSError:
            self.close()
            raise
        self.child_ends = StandardStreams(stdin, stdout, stderr)
        self._reading = [self._stdout, self._stderr]

    def _open_pipe(self) -> tuple[int, int]:
        ends = _new_pipe()
        self._open.update(ends)
        return ends

    def close_child_ends(self) -> None:
        """Closes our copies of the process's outputs, once it has been started.

        We keep its input, so that a write never fails and `has_unread_input` can look into it.
        """
        self._close(self.child_ends.stdout, self.child_ends.stderr)

    @property
    def output_ended(self) -> bool:
        """Whether the process has closed its standard output, as it does when it exits."""
        return self._stdout not in self._reading

    def has_unread_input(self) -> bool:
        """Returns whether the process has yet to read some of what it was sent."""
        return bool(self.unsent or _wait([self.child_ends.stdin], None, 0))

    def exchange(self, timeout: float) -> None:
        """Writes what the input pipe will take, and reads what arrives within `timeout` seconds."""
        while self.unsent and (written := _write(self._stdin, self.unsent)):
            self.unsent = self.unsent[written:]
        for descriptor in _wait(self._reading, self._stdin if self.unsent else None, timeout):
            self._read(descriptor)

    def read_log(self) -> None:
        """Passes on what the process has written to standard error so far."""
        if self._stderr in self._reading and _wait([self._stderr], None, 0):
            self._read(self._stderr)

    def _read(self, descriptor: int) -> None:
        try:
            data = os.read(descriptor, PIPE_BYTES)
        except BlockingIOError:
            return
        if not data:
            self._reading.remove(descriptor)
        elif descriptor == self._stdout:
            self.received += data
        else:
            self._log(data)

    def close_input(self) -> None:
        """Ends the process's standard input."""
        self.unsent = b""
        self._close(self._stdin)

    def close(self) -> None:
        """Closes all the pipes."""
        self._close(*self._open)

    def _close(self, *descriptors: int) -> None:
        for descriptor in self._open.intersection(descriptors):
            self._open.remove(descriptor)
            os.close(descriptor)
