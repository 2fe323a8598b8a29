"""Where the processor time of a 2,000-game match on one core goes.

python benchmarks/time_spent.py

What starting and ending cost is taken from a match with the same sittings, and next to no play.
"""

import json
import subprocess
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil
from commands import DOUBLOON, pinned


class Spent(NamedTuple):
    """In seconds."""

    runner: float
    referee: float
    streams: float
    bots: float


def spent_on(*flags: str) -> tuple[Spent, int]:
    """With the number of decisions."""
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
    return Spent(runner, referee, worker - referee, whole - runner - worker), decisions


def main() -> None:
    idle, _ = spent_on("--games=4", "--rule=rounds=1")
    busy, decisions = spent_on("--games=2000")
    shares = {
        "The referee: rules, views, clocks and checks": busy.referee - idle.referee,
        "The bots: reading, choosing and answering, with their gRPC": busy.bots - idle.bots,
        "The referee's gRPC threads": busy.streams - idle.streams,
        "Storing and rating the games": busy.runner - idle.runner,
        "Starting and ending 16 bots": idle.bots,
        "Starting and ending the runner and the referee": sum(idle) - idle.bots,
    }
    print("| Work | µs a decision | Share |\n|---|--:|--:|")
    for work, seconds in shares.items():
        print(f"| {work} | {seconds / decisions * 1e6:.1f} | {seconds / sum(busy):.0%} |")


if __name__ == "__main__":
    main()
