"""Measures the time to a first result: `doubloon new`, and then a match with the new bot.

python benchmarks/first_match.py [--games N] [--repeats N]
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time

from doubloon_rules.registry import GAMES

MAX_SECONDS = 5


def seconds_for(*commands: str) -> float:
    """Runs Python with each string of arguments in a temporary folder, and returns the total seconds."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        for command in commands:
            subprocess.run([sys.executable, *command.split()], cwd=folder, capture_output=True, check=True)
        return time.perf_counter() - started


def main() -> None:
    """Prints the measurements, and exits with status 1 if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    print("game        median  slowest  in starts of a Python that imports gRPC")
    medians = []
    for game in GAMES:
        new = f"-m doubloon_tournaments new {game} my_bot"
        match = f"-m doubloon_tournaments match {game} my_bot heuristic --seats 4 --games {arguments.games}"
        times, imports = [], []
        for _ in range(arguments.repeats):
            times.append(seconds_for(new, match))
            imports.append(seconds_for("-c __import__('grpc')"))
        medians.append(statistics.median(times))
        print(
            f"{game:10}{medians[-1]:6.2f} s{max(times):7.2f} s{medians[-1] / statistics.median(imports):6.1f}"
        )
    if max(medians) > MAX_SECONDS:
        raise SystemExit(f"A first match must take under {MAX_SECONDS} s.")


if __name__ == "__main__":
    main()
