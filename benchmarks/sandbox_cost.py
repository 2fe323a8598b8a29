"""Measures a league's speed in the sandbox, as a fraction of its speed without one. The target is 0.85.

python benchmarks/sandbox_cost.py [GAMES] [PASSES] [JOBS]

Four random bots play Skull King, so that nothing hides the cost. Each run is timed as a whole process.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from doubloon_common.system import core_count
from doubloon_tournaments.launch.sandbox.detection import choose_sandbox

TARGET = 0.85
BOTS = "".join(f'{name} = "random"\n' for name in "abcd")


def seconds_for(mode: str, games: int, jobs: int) -> float:
    """Runs a league with this `sandbox` setting, and returns the seconds that it took."""
    with tempfile.TemporaryDirectory() as folder:
        settings = f'game = "skull-king"\ngames_per_bot = {games}\nseed = 1\nsandbox = "{mode}"\n'
        Path(folder, "league.toml").write_text(f"{settings}[bots]\n{BOTS}")
        command = [sys.executable, "-m", "doubloon_tournaments", "league", "league.toml"]
        started = time.perf_counter()
        done = subprocess.run([*command, "--jobs", str(jobs), "--json"], cwd=folder, capture_output=True)
        seconds = time.perf_counter() - started
    if done.returncode != 0:
        sys.exit(done.stderr.decode())
    result = json.loads(done.stdout)
    if result["games"] < games or any(row["faults"] for row in result["standings"]):
        sys.exit(f"The league with sandbox = {mode!r} did not play every game cleanly.")
    return seconds


def main(games: int = 2000, passes: int = 5, jobs: int = 0) -> None:
    """Takes the measurements and prints them."""
    jobs = jobs or core_count()
    print("Protections:", ", ".join(choose_sandbox("required").protections))
    times: dict[str, list[float]] = {"off": [], "required": []}
    for number in range(passes):
        for mode in sorted(times, reverse=number % 2 == 1):
            times[mode].append(seconds_for(mode, games, jobs))
    for mode, seconds in times.items():
        spread = f"{min(seconds):.2f} to {max(seconds):.2f}"
        print(f"sandbox = {mode:9} {statistics.median(seconds):6.2f} s ({spread})")
    ratios = [off / sandboxed for off, sandboxed in zip(times["off"], times["required"], strict=True)]
    print(
        f"{games:,} games, --jobs {jobs}: {statistics.median(ratios):.2f} times as fast in the sandbox "
        f"({min(ratios):.2f} to {max(ratios):.2f}); the target is {TARGET}."
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
