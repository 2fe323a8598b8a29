"""Measures the speed and memory of `doubloon dataset` on one core, for stored games of Skull King.

python benchmarks/dataset_speed.py [--games N]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from commands import MB, measure, pinned

MIN_DECISIONS_PER_SECOND = 10_000
MAX_MEMORY_RATIO = 1.25


def main() -> None:
    """Prints the measurements, and exits with status 1 if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=600)
    games = parser.parse_args().games
    with tempfile.TemporaryDirectory() as folder:
        results, file = Path(folder, "results"), Path(folder, "decisions.npz")
        played = measure(
            "match", "skull-king", "random", "--seats", 4, "--games", games, "--out", results, "--json"
        )
        runs, sizes = [], []
        # One bot has a quarter of the decisions, so the two runs differ only in the size of their arrays.
        for flags in ("--bot", played.json["standings"][0]["bot"]), ():
            with pinned(1):
                runs.append(measure("dataset", results, "--out", file, "--json", *flags, watch_memory=True))
            with np.load(file) as arrays:
                sizes.append(sum(values.nbytes for values in arrays.values()))
    rate, growth, added = runs[1].decisions_per_second, runs[1].memory - runs[0].memory, sizes[1] - sizes[0]
    print(f"{runs[1].json['decisions']:,} decisions at {rate:,.0f} a second, in {runs[1].memory / MB:.0f} MB")
    print(f"{added / MB:.0f} MB more arrays took {growth / MB:.0f} MB more memory: {growth / added:.2f}x")
    if rate < MIN_DECISIONS_PER_SECOND or growth > MAX_MEMORY_RATIO * added:
        raise SystemExit(
            "A dataset must take 10,000 decisions a second, and little memory beyond its arrays."
        )


if __name__ == "__main__":
    main()
