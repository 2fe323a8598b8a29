"""Measures the time and memory of `standings`, and the size of the store, at 10,000 and 100,000 games.

python benchmarks/store_scale.py
"""

import statistics
import tempfile
from pathlib import Path

from big_store import fill_store
from commands import MB, measure

SIZES = (10_000, 100_000)
REPEATS = 5


def main() -> None:
    """Takes the measurements and prints them."""
    figures = []
    print("| Games | `standings` | Its memory | Bytes a game |\n|---|---|---|---|")
    for games in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "results")
            fill_store(folder, games)
            seconds = statistics.median(measure("standings", folder).seconds for _ in range(REPEATS))
            watched = measure("standings", folder, "--json", watch_memory=True)
            stored, size = watched.json["games"], (folder / "results.sqlite").stat().st_size
        print(f"| {stored:,} | {seconds:.2f} s | {watched.memory / MB:.0f} MB | {size / stored:,.0f} |")
        figures.append((seconds, watched.memory))
    (short, small), (long, large) = figures
    print(
        f"\nTen times the games: {long / short:.1f} times as long, and {large / small:.2f} times the memory."
    )


if __name__ == "__main__":
    main()
