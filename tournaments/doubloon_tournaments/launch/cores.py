"""Assigns cores. Each sitting gets one that no other on this machine has, while there are enough."""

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

_claims: dict[Hashable, tuple[int, socket.socket]] = {}
_holders: Counter[Hashable] = Counter()
_lock = threading.Lock()


@contextmanager
def reserve_core(sitting: Hashable) -> Iterator[int]:
    """The bots of one sitting take turns, so they share it."""
    with _lock:
        if sitting not in _claims:
            _claims[sitting] = _claim()
        _holders[sitting] += 1
    try:
        yield _claims[sitting][0]
    finally:
        with _lock:
            _holders[sitting] -= 1
            if not _holders[sitting]:
                del _holders[sitting]
                _claims.pop(sitting)[1].close()


@contextmanager
def pinned_to_core(sitting: Hashable) -> Iterator[None]:
    """Keeps this process, and whatever it starts, on the sitting's core. Only Linux can do so."""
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
    for thread in Path("/proc/self/task").iterdir():
        with suppress(OSError):
            os.sched_setaffinity(int(thread.name), cores)


def _claim() -> tuple[int, socket.socket]:
    """An abstract socket's name is a lock for the whole machine that leaves no file behind."""
    claim = socket.socket(socket.AF_UNIX)
    cores = sorted(os.sched_getaffinity(0), reverse=True)
    for attempt in count():
        sharers, position = divmod(attempt, len(cores))
        try:
            claim.bind(f"\0doubloon-core-{cores[position]}-{sharers}")
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
        else:
            break
    return cores[position], claim
