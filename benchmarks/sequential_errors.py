"""Measures how often `compare`'s sequential test gives the wrong verdict, in seeded runs with a known gain.

python benchmarks/sequential_errors.py [--runs N]
"""

import argparse
from dataclasses import dataclass
from random import Random

from doubloon_tournaments.ratings import SequentialTest
from doubloon_tournaments.ratings.elo import expected_score


@dataclass(frozen=True)
class Outcome:
    """The results of many simulated comparisons."""

    better: float
    """The fraction of runs whose verdict was "better". The rest ended in "no_gain"."""
    blocks: float
    """The mean number of blocks that a run needed."""


def simulate(true_gain: float, min_gain: float, alike: float, runs: int) -> Outcome:
    """Simulates comparisons in which the new bot is `true_gain` Elo stronger than the old one.

    In a fraction `alike` of the blocks, both bots play the same moves, and so win one game each.
    """
    random = Random(f"{true_gain} {min_gain} {alike}")
    chance = 0.5 + (expected_score(true_gain) - 0.5) / (1 - alike)
    better = blocks = 0
    for _ in range(runs):
        test = SequentialTest(min_gain)
        while not test.verdict:
            same_moves = random.random() < alike
            test.add(0.5 if same_moves else ((random.random() < chance) + (random.random() < chance)) / 2)
        better += test.verdict == "better"
        blocks += test.samples
    return Outcome(better / runs, blocks / runs)


def main() -> None:
    """Prints the measurements, and exits with status 1 if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="for each figure")
    runs = parser.parse_args().runs
    print("min gain  blocks alike  false better  false no_gain  mean games")
    worst = 0.0
    for min_gain, alike in (20, 0.0), (20, 0.8), (50, 0.0), (100, 0.0):
        equal, gain = (simulate(true_gain, min_gain, alike, runs) for true_gain in (0, min_gain))
        games = equal.blocks + gain.blocks  # the mean of the two, at two games a block
        print(f"{min_gain:8}{alike:14.0%}{equal.better:14.1%}{1 - gain.better:15.1%}{games:12.0f}")
        worst = max(worst, equal.better, 1 - gain.better)
    if worst > 0.06:
        raise SystemExit("Each kind of wrong verdict must stay within 6%.")


if __name__ == "__main__":
    main()
