"""Measures how long `doubloon report` takes for a large league, and how large its pages are.

python benchmarks/report_size.py [--games N] [--bots N]

The targets are a minute and a first page of 1 MB. `doubloon standings` reads the same store in the same
run, as a measure of the machine.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from big_store import fill_store

MAX_SECONDS = 60
MAX_FIRST_PAGE_BYTES = 1_000_000


def seconds_for(command: str, folder: Path) -> float:
    """Runs a `doubloon` command on the results folder, and returns the seconds that it took."""
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "doubloon_tournaments", command, folder], check=True, stdout=subprocess.DEVNULL
    )
    return time.perf_counter() - started


def size_of(folder: Path, *patterns: str) -> int:
    """Returns the total bytes of the files in `folder` that match the patterns."""
    return sum(file.stat().st_size for pattern in patterns for file in folder.glob(pattern))


def main() -> None:
    """Prints the measurements, and exits with status 1 if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--bots", type=int, default=8)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder, site = Path(scratch), Path(scratch, "report")
        games = fill_store(folder, options.games, options.bots)
        standings, report = seconds_for("standings", folder), seconds_for("report", folder)
        # This counts every asset, although the first page loads only some of them.
        first_page = size_of(site, "index.html", "assets/*")
        print(f"{games:,} games among {options.bots} bots")
        print(f"report      {report:.1f} s (target {MAX_SECONDS} s), {report / standings:.1f} x standings")
        print(f"first page  {first_page / 1e3:,.0f} kB (target {MAX_FIRST_PAGE_BYTES / 1e3:,.0f} kB)")
        games_page = size_of(site, "games.html", "lists/games-0.js", "assets/*")
        print(f"games page  {games_page / 1e3:,.0f} kB, of {size_of(site, 'lists/*') / 1e6:,.1f} MB of lists")
        print(f"replays     {size_of(site, 'games/*') / 1e6:,.1f} MB")
        print(f"download    {size_of(site, 'games.sqlite') / 1e6:,.1f} MB")
    sys.exit(report > MAX_SECONDS or max(first_page, games_page) > MAX_FIRST_PAGE_BYTES)


if __name__ == "__main__":
    main()
