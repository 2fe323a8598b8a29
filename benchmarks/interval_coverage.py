"""Measures how often the 95% intervals contain the true rating, in seeded leagues of known strengths.

python benchmarks/interval_coverage.py [--leagues N]
"""

import argparse
from dataclasses import dataclass
from math import inf
from statistics import fmean

import numpy as np

from doubloon_tournaments.ratings import Pairings, fit
from doubloon_tournaments.ratings.elo import CENTRE, ELO_PER_LOG_ODDS
from doubloon_tournaments.schedule import league_schedule

TRUE_ELO = np.linspace(-150, 150, 8)


@dataclass(frozen=True)
class Outcome:
    """The share of intervals that contained the true rating, and their median half-width in Elo."""

    coverage: float
    margin: float
    games_per_bot: int


def simulate(seats: int, games_per_bot: int, shared_luck: float, leagues: int) -> Outcome:
    """Simulates leagues, fits their ratings, and compares the intervals with the true ratings.

    Places are decided by strength plus Gumbel noise, under which every pair follows the Bradley-Terry model
    exactly. A fraction `shared_luck` of a block's games reuse the same noise, so they are not independent.
    """
    random = np.random.default_rng([seats, games_per_bot])
    schedule = league_schedule([None] * len(TRUE_ELO), seats, games_per_bot)
    bots = np.array([schedule.seating(game) for game in range(schedule.games)])
    blocks = np.arange(schedule.games) // schedule.block_size
    covered, margins = [], []
    for _ in range(leagues):
        block_luck = random.gumbel(size=(blocks[-1] + 1, len(TRUE_ELO)))[blocks[:, None], bots]
        reused = random.random((schedule.games, 1)) < shared_luck
        performance = TRUE_ELO[bots] / ELO_PER_LOG_ODDS + np.where(
            reused, block_luck, random.gumbel(size=bots.shape)
        )
        pairings = Pairings(len(TRUE_ELO))
        pairings.add_games(blocks, bots, (-performance).argsort().argsort(), np.ones(bots.shape, dtype=bool))
        ratings = fit(pairings)
        for bot, truth in enumerate(CENTRE + TRUE_ELO):
            rating = ratings[bot]
            assert rating is not None
            low, high = rating.low or -inf, rating.high or inf
            covered.append(low <= truth <= high)
            margins.append((high - low) / 2)
    return Outcome(fmean(covered), float(np.median(margins)), bots.size // len(TRUE_ELO))


def main() -> None:
    """Prints the measurements, and exits with status 1 if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leagues", type=int, default=200, help="for each row")
    leagues = parser.parse_args().leagues
    print("seats  games a bot  shared luck  coverage  margin (Elo)")
    missed = False
    for seats in 2, 4, 6:
        for games, shared_luck in (100, 0.0), (1000, 0.0), (100, 0.8), (1000, 0.8):
            found = simulate(seats, games, shared_luck, leagues)
            print(
                f"{seats:5}{found.games_per_bot:13}{shared_luck:13.0%}{found.coverage:10.1%}{found.margin:14.0f}"
            )
            missed |= not 0.92 <= found.coverage <= 0.98
    if missed:
        raise SystemExit("Coverage must be from 92% to 98%.")


if __name__ == "__main__":
    main()
