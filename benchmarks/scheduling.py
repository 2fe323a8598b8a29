"""Measures how long a large league takes to schedule, and how close it comes to the fewest tables possible.

python benchmarks/scheduling.py [--bots N]
"""

import argparse
import time
from math import comb

from doubloon_tournaments.schedule import MAX_BOTS, balance, league_schedule

MAX_SECONDS = 10


def main() -> None:
    """Prints the measurements, and exits with status 1 if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=MAX_BOTS)
    bots = parser.parse_args().bots
    print("seats  bots an owner  seconds   tables  over the fewest  games a bot  meetings")
    slowest = 0.0
    for seats in range(2, 9):
        for per_owner in 1, 3:
            owners = [f"owner-{bot // per_owner}" for bot in range(bots)]
            started = time.perf_counter()
            schedule = league_schedule(owners, seats, games_per_bot=1000)
            seconds = time.perf_counter() - started
            slowest = max(slowest, seconds)
            found, tables = balance(schedule, owners), len(schedule.tables)
            fewest = bots * (bots - per_owner) / 2 / comb(seats, 2)
            print(
                f"{seats:5}{per_owner:15}{seconds:9.2f}{tables:9}{tables / fewest:16.2f}x"
                f"{found.games[0]:13}  {found.fewest_meetings} to {found.most_meetings}"
            )
    if slowest > MAX_SECONDS:
        raise SystemExit(f"Scheduling must take under {MAX_SECONDS} s.")


if __name__ == "__main__":
    main()
