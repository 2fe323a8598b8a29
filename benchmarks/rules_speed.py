"""Measures the speed of the rules alone, in random four-seat games, against the yardstick on the same core.

python benchmarks/rules_speed.py [--seconds S]
"""

import argparse
import os
import sys
import time
from random import Random
from statistics import median

from yardstick import decisions_per_second

from doubloon_rules.registry import GAMES

MIN_RATIO = {"skull-king": 10}
TRIALS = 5


def random_play(name: str, seconds: float) -> float:
    """Returns the decisions per second of random play, including the time to deal and to choose moves."""
    choose, new_game = Random(1).choice, GAMES[name].game
    decisions, started = 0, time.perf_counter()
    while time.perf_counter() < started + seconds:
        game = new_game(seats=4, seed=decisions)
        while not game.over:
            game.apply(choose(game.legal_moves))
            decisions += 1
    return decisions / (time.perf_counter() - started)


def main() -> None:
    """Prints the measurements, and exits with status 1 if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2, help=f"for each of {TRIALS} trials")
    seconds = parser.parse_args().seconds
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    # The measurements are interleaved, so that a change in the machine's load affects all of them equally.
    trials = [
        {"yardstick": decisions_per_second(seconds), **{name: random_play(name, seconds) for name in GAMES}}
        for _ in range(TRIALS)
    ]
    ratios = {name: median(trial[name] / trial["yardstick"] for trial in trials) for name in trials[0]}
    for name, ratio in ratios.items():
        print(f"{name:12}{median(trial[name] for trial in trials):10,.0f} decisions a second{ratio:7.1f}x")
    for name, minimum in MIN_RATIO.items():
        if ratios[name] < minimum:
            raise SystemExit(f"The rules of {name} must make at least {minimum} times the yardstick.")


if __name__ == "__main__":
    main()
