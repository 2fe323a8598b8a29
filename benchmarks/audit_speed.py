"""Times `doubloon audit` on 120 bots and 35,000 full games, and fails if it takes a minute.

python benchmarks/audit_speed.py [--game skull] [--bots N] [--games N]

Setting up takes seconds, because a few hundred random games are stored over and over. The audit replays as
many moves as it would in a real league. Each bot has about 20 KB of Python from the standard library.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from audit_bots import SimulatedBot, honest_field
from audit_league import play_record, store_league

from doubloon_rules.deals import Deal
from doubloon_rules.registry import Setup

TARGET_SECONDS = 60
DISTINCT_DEALS = 300
SOURCE_BYTES = 20_000


def main(game: str, bots: int, games: int) -> None:
    """Stores the league, audits it once, and prints the time."""
    setup, random = Setup.read(game, 4, {}), Random(1)
    players = honest_field(game, 12, random)
    records = [
        play_record(setup, Deal(random.randbytes(32)), players, random.sample(range(12), 4), random)
        for _ in range(min(games, DISTINCT_DEALS))
    ]
    modules = sorted(Path(argparse.__file__).parent.glob("[!_]*.py"))
    text = "".join(module.read_text(encoding="utf-8") for module in modules)
    field = [SimulatedBot(text[bot * SOURCE_BYTES : (bot + 1) * SOURCE_BYTES]) for bot in range(bots)]
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "league")
        stored = store_league(folder, setup, field, -(-games * 4 // bots), 1, records)
        start = time.perf_counter()
        command = [sys.executable, "-m", "doubloon_tournaments", "audit", str(folder)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(done.stderr)
    print(f"{game}: {bots} bots and {stored:,} games took {seconds:.1f} s. {done.stdout.splitlines()[-1]}")
    sys.exit(seconds >= TARGET_SECONDS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="skull-king")
    parser.add_argument("--bots", type=int, default=120)
    parser.add_argument("--games", type=int, default=35_000)
    main(**vars(parser.parse_args()))
