"""Waiting for processes to come and go."""

import time
from contextlib import suppress

import psutil


def alive(processes):
    living = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            living += [process] * (process.status() != psutil.STATUS_ZOMBIE)
    return living


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result
