"""Measures a contest server while many entrants submit, its ladder plays, and many games are stored.

python benchmarks/contest_load.py [--entrants 100] [--seconds 60] [--games 100000] [--rounds 4]

The server, its sandbox and the checks are real, under the contest.toml that `init` writes, except that games
are short, so that it takes minutes on two cores. The stored games are fake, and belong to
earlier versions of the entrants. Exits with 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from statistics import median, quantiles
from urllib.request import ProxyHandler, build_opener

from doubloon_bots import sample_bots
from doubloon_tournaments.contest import entrants
from doubloon_tournaments.contest.client import Client
from doubloon_tournaments.contest.folder import Contest, ContestDatabase
from doubloon_tournaments.contest.versions import enter_version
from doubloon_tournaments.entrant_tools.pack import pack_bot
from doubloon_tournaments.store import Store
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.store import now

SEATS, LEAGUE_GAMES = 4, 64
TARGET_MS = 200
PATHS = ("/api/v1/standings", "/")
BUSY_BOT = """
import time
from doubloon import run, skull_king

class BusyBot(skull_king.Bot):
    def bid(self, view):
        done = time.process_time() + 0.02
        while time.process_time() < done:
            pass
        return len(view.hand) // 4

    def play(self, view):
        return self.random.choice(view.legal_cards)

run(BusyBot)
"""


def store_fake_games(database: ContestDatabase, games: int) -> int:
    """Inserts ladder games with random results, and returns the number of leagues that they fill."""
    random, leagues = Random(1), -(-games // LEAGUE_GAMES)
    all_entrants = entrants.entrants(database)
    with transaction(database):
        versions = [
            enter_version(database, item.id, f"{old:064x}", {}) for item in all_entrants for old in (1, 2)
        ]
        for league in range(1, leagues + 1):
            database.execute(
                "INSERT INTO leagues VALUES (?,0,?,?,?,NULL)", (league, LEAGUE_GAMES, league, now())
            )
            for bot, version in enumerate(random.sample(versions, SEATS)):
                database.execute("INSERT INTO lineups VALUES (?,?,'old',?,0)", (league, bot, version))
                database.execute(
                    "UPDATE versions SET games = games + ? WHERE id = ?", (LEAGUE_GAMES, version)
                )
            seats = [
                (league, game + 1, bot, game // SEATS + 1, bot, place)
                for game in range(LEAGUE_GAMES)
                for bot, place in enumerate(random.sample(range(1, SEATS + 1), SEATS))
            ]
            database.executemany("INSERT INTO seats VALUES (?,?,?,?,?,0,?,1,NULL,NULL)", seats)
        # This links the fake games to the anchor bot, so that every fit of the ratings includes them.
        database.execute(
            "INSERT INTO entrants (name, house, invited_at) VALUES ('heuristic', 1, ?)", (now(),)
        )
        database.execute("UPDATE versions SET entrant = last_insert_rowid(), number = 1 WHERE id = 1")
        database.execute("UPDATE versions SET number = 1 WHERE id = 2")
    return leagues


def pack_entry(number: int, scratch: Path) -> Path:
    """Packs the bot of this entrant, and returns the zip. Every tenth bot computes for 20 ms on each bid."""
    code = BUSY_BOT if number % 10 == 0 else sample_bots("skull-king")["heuristic"].read_text()
    file = scratch / f"entry_{number}.py"
    file.write_text(f"{code}\n# {number}\n")
    return pack_bot(str(file), file.with_suffix(".zip"), 1 << 20).file


def submit(url: str, token: str, zip_path: Path, at: float) -> tuple[str, float, float]:
    """Uploads a bot at time `at`. Returns the verdict, the time of acknowledgement, and the wait since."""
    time.sleep(max(at - time.monotonic(), 0))
    client = Client(url, token)
    submission = client.send(zip_path)
    acknowledged = time.monotonic()
    return client.await_verdict(submission)["status"], acknowledged, time.monotonic() - acknowledged


def run_load(url: str, tokens: list[str], zips: list[Path], seconds: float) -> bool:
    """Submits the bots over `seconds` while timing page requests. Returns whether the targets were met."""
    opener, started = build_opener(ProxyHandler({})), time.monotonic()
    times: dict[str, list[float]] = {path: [] for path in PATHS}
    with ThreadPoolExecutor(len(tokens)) as threads:
        uploads = [
            threads.submit(submit, url, token, zip_path, started + seconds * number / len(tokens))
            for number, (token, zip_path) in enumerate(zip(tokens, zips, strict=True))
        ]
        while not all(item.done() for item in uploads):
            for path in PATHS:
                requested = time.monotonic()
                with opener.open(url + path) as response:
                    response.read()
                times[path].append((time.monotonic() - requested) * 1000)
                time.sleep(0.2)
    statuses, acknowledged, waits = zip(*(item.result() for item in uploads), strict=True)
    print(f"{len(tokens)} uploads acknowledged in {max(acknowledged) - started:.1f} s")
    print(
        f"Verdicts: {dict(Counter(statuses))}; median wait {median(waits):.1f} s, longest {max(waits):.1f} s"
    )
    p95 = {path: quantiles(latencies, n=20, method="inclusive")[-1] for path, latencies in times.items()}
    for path, latencies in times.items():
        print(
            f"GET {path}: median {median(latencies):.0f} ms, 95th percentile {p95[path]:.0f} ms, "
            f"of {len(latencies)} requests (target: under {TARGET_MS})"
        )
    return set(statuses) == {"passed"} and max(p95.values()) < TARGET_MS


def ladder_was_fair(contest: Contest) -> bool:
    """Returns whether the ladder played games during the load, and no bot had a fault in them."""
    games, seats = 0, []
    for file in contest.folder.glob("ladder/*/results.sqlite"):
        with Store.open(file) as store:
            games += store.games.count()
            seats += [seat for game in store.games.read() for seat in game.seats]
    faults = Counter(seat.fault.kind for seat in seats if seat.fault)
    slowest = max((seat.slowest_seconds for seat in seats), default=0)
    print(f"Ladder games meanwhile: {games:,}. Faults: {dict(faults)}; slowest move {slowest * 1000:.0f} ms")
    return games > 0 and not faults


def main(count: int, seconds: float, games: int, rounds: int, scratch: Path) -> bool:
    """Runs the benchmark with `count` entrants, and returns whether every target was met."""
    contest = Contest.create(scratch / "contest", "skull-king")
    file = contest.folder / "contest.toml"
    file.write_text(file.read_text().replace("# rounds = ", f"rounds = {list(range(1, rounds + 1))} # "))
    with contest.database() as database:
        tokens = [entrants.invite(contest, database, f"team-{number}")[1] for number in range(count)]
        print(f"{store_fake_games(database, games) * LEAGUE_GAMES:,} games stored", flush=True)
    zips = [pack_entry(number, scratch) for number in range(count)]
    command = [sys.executable, "-m", "doubloon_tournaments", "contest", "serve", str(contest.folder)]
    with (
        (scratch / "server.log").open("w") as log,
        subprocess.Popen(
            [*command, "--listen", "127.0.0.1:0", "--json"], stdout=subprocess.PIPE, stderr=log
        ) as server,
    ):
        try:
            assert server.stdout is not None
            if not (ready := server.stdout.readline()):
                sys.exit((scratch / "server.log").read_text())
            load_ok = run_load(json.loads(ready)["url"], tokens, zips, seconds)
        finally:
            server.terminate()
    errors = [line for line in (scratch / "server.log").read_text().splitlines() if " ERROR " in line]
    print(*errors, sep="\n", end="\n" * bool(errors))
    return ladder_was_fair(contest) and load_ok and not errors


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--entrants", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=4)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="doubloon-") as scratch:
        met = main(options.entrants, options.seconds, options.games, options.rounds, Path(scratch))
    print("Every target was met." if met else "A target was missed.")
    sys.exit(not met)
