"""Measures where the processor time of a 2,000-game match on one core goes.

python benchmarks/time_spent.py

The cost of starting and exiting is measured in a match that has the same sittings, but almost no play.
"""

import json
import subprocess
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil
from commands import DOUBLOON, pinned


class CpuTimes(NamedTuple):
    """The processor seconds that each part of a match used."""

    runner: float
    referee: float
    streams: float
    bots: float


def measure_match(*flags: str) -> tuple[CpuTimes, int]:
    """Plays a match with these flags, and returns its processor times and its number of decisions."""
    command = [DOUBLOON, "match", "skull-king", "random", "--seats=4", "--jobs=1", "--json", *flags]
    before = sum(psutil.Process().cpu_times()[2:4])
    runner = worker = referee = 0.0
    with tempfile.TemporaryDirectory() as folder:
        with pinned(1):
            match = psutil.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        while match.poll() is None:
            with suppress(psutil.Error, ValueError):
                runner = sum(match.cpu_times()[:2])
                [child] = match.children()
                first, *_ = child.threads()
                worker, referee = sum(child.cpu_times()[:2]), first.user_time + first.system_time
            time.sleep(0.02)
        decisions = json.load(match.stdout)["decisions"]
    whole = sum(psutil.Process().cpu_times()[2:4]) - before
    return CpuTimes(runner, referee, worker - referee, whole - runner - worker), decisions


def main() -> None:
    """Takes the measurements and prints them."""
    idle, _ = measure_match("--games=4", "--rule=rounds=1")
    busy, decisions = measure_match("--games=2000")
    shares = {
        "The referee: rules, views, clocks and checks": busy.referee - idle.referee,
        "The bots: reading, choosing and answering, with their gRPC": busy.bots - idle.bots,
        "The referee's gRPC threads": busy.streams - idle.streams,
        "Storing and rating the games": busy.runner - idle.runner,
        "Starting and ending the bots": idle.bots,
        "Starting and ending the runner and the referee": sum(idle) - idle.bots,
    }
    print("| Work | µs a decision | Share |\n|---|--:|--:|")
    for work, seconds in shares.items():
        print(f"| {work} | {seconds / decisions * 1e6:.1f} | {seconds / sum(busy):.0%} |")


if __name__ == "__main__":
    main()
