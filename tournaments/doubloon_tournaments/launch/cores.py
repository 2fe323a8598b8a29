"""Assigns processor cores. While there are enough, each sitting on this machine gets a core to itself."""

from __future__ import annotations

import errno
import os
import socket
import sys
import threading
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

_reservations: dict[Hashable, tuple[int, socket.socket]] = {}
_reference_counts: Counter[Hashable] = Counter()
_lock = threading.Lock()


@contextmanager
def reserve_core(sitting: Hashable) -> Iterator[int]:
    """Reserves a core for a sitting, and yields its number.

    Callers that pass the same `sitting` get the same core, because the bots of one sitting take turns.
    """
    with _lock:
        if sitting not in _reservations:
            _reservations[sitting] = _reserve_least_used()
        _reference_counts[sitting] += 1
    try:
        yield _reservations[sitting][0]
    finally:
        with _lock:
            _reference_counts[sitting] -= 1
            if not _reference_counts[sitting]:
                del _reference_counts[sitting]
                _reservations.pop(sitting)[1].close()


@contextmanager
def pinned_to_core(sitting: Hashable) -> Iterator[None]:
    """Pins this process, and any that it starts, to the sitting's core. Does nothing except on Linux."""
    if sys.platform != "linux":
        yield
        return
    allowed = os.sched_getaffinity(0)
    with reserve_core(sitting) as core:
        _move_threads({core})
        try:
            yield
        finally:
            _move_threads(allowed)


def _move_threads(cores: set[int]) -> None:
    if sys.platform != "linux":
        return
    for thread in Path("/proc/self/task").iterdir():
        with suppress(OSError):
            os.sched_setaffinity(int(thread.name), cores)


def _reserve_least_used() -> tuple[int, socket.socket]:
    """Returns the least used core, and a socket that reserves it until the socket is closed.

    Binding an abstract socket's name acts as a machine-wide lock that leaves no file behind.
    """
    if sys.platform != "linux":
        raise NotImplementedError("Only Linux can reserve a core.")
    lock_socket = socket.socket(socket.AF_UNIX)
    cores = sorted(os.sched_getaffinity(0), reverse=True)
    for attempt in count():
        sharers, position = divmod(attempt, len(cores))
        try:
            lock_socket.bind(f"\0doubloon-core-{cores[position]}-{sharers}")
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
        else:
            break
    return cores[position], lock_socket
