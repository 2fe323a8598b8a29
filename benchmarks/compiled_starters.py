"""Measures matches of four C++ starters against matches of four Python starters, and against the yardstick.

python benchmarks/compiled_starters.py [--games N] [--long-games N] [--repeats N] [--python-with DOUBLOON]

The bot is built before anything is timed. --python-with names another installation's `doubloon` command, such
as an earlier release's, to play the Python starters.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from commands import DOUBLOON, Measurement, measure, pinned
from runner_speed import against_yardstick


def match(bot: Path, games: int, *flags: object, command: str = DOUBLOON) -> Measurement:
    """Plays Skull King with the bot in all four seats. Exits if a fault made a game shorter."""
    arguments = "match", "skull-king", bot, "--seats", 4, "--games", games, "--json", *flags
    measured = measure(*arguments, program=[command])
    if any(row["faults"] for row in measured.json["standings"]):
        raise SystemExit(f"{bot.name} had a fault, so the time means nothing.")
    return measured


def main() -> None:
    """Prints the measurements, and exits with status 1 unless the C++ starters finish first."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--long-games", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--python-with", default=DOUBLOON)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cpp, python = Path(folder, "cpp"), Path(folder, "python")
        for bot in cpp, python:
            measure("new", "skull-king", bot, "--language", bot.name)
        print(f"The C++ build and one game: {match(cpp, 1).seconds:.2f} s")

        times = [
            (match(cpp, arguments.games), match(python, arguments.games, command=arguments.python_with))
            for _ in range(arguments.repeats)
        ]
        in_cpp, in_python = (
            statistics.median(run.seconds for run in runs) for runs in zip(*times, strict=True)
        )
        print(f"{arguments.games:,} games: {in_cpp:.2f} s in C++, and {in_python:.2f} s in Python")

        with pinned(1):
            rate, baseline = against_yardstick(
                lambda: match(cpp, arguments.long_games, "--jobs", 1).decisions_per_second
            )
        print(
            f"{arguments.long_games:,} games in C++ on one core: {rate:,.0f} decisions a second, "
            f"{rate / baseline:.2f} times the yardstick's {baseline:,.0f}"
        )
    if in_cpp >= in_python:
        raise SystemExit("Four C++ starters must finish before four Python starters.")


if __name__ == "__main__":
    main()
