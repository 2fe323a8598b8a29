"""Helpers that wait for processes to start and exit."""

import time
from contextlib import suppress

import psutil


def alive(processes):
    """Returns the processes that have not exited."""
    living = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            living += [process] * (process.status() != psutil.STATUS_ZOMBIE)
    return living


def eventually(condition):
    """Waits up to a minute for `condition` to return a true value, and returns that value."""
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result
