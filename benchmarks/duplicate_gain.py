"""Measures how many times fewer games duplicate deals need than fresh ones, for an equally wide interval.

python benchmarks/duplicate_gain.py [BLOCKS]

The games needed for an interval are in proportion to the variance of a bot's share against another. One run
gives both variances: single games vary as they would on fresh deals, and whole blocks as duplicates do. The
games are seeded and played with no clock, so every run gives the same figures.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doubloon_bots import sample_bots
from doubloon_rules import play_game
from doubloon_tournaments.schedule import Schedule, compare_schedule, match_schedule

RESAMPLINGS = 1000


@dataclass(frozen=True)
class Lineup:
    """The bots at one table, which give one row of the output."""

    title: str
    game: str
    bots: tuple[str, ...]
    changed_params: dict[str, float] | None = None
    """If set, the first bot gets these parameters, and swaps seats with the second as in `compare`."""

    def schedule(self, blocks: int) -> Schedule:
        """Returns a schedule of this many blocks."""
        seats = len(self.bots)
        return (
            compare_schedule(seats, 2 * blocks)
            if self.changed_params
            else match_schedule(seats, seats * blocks)
        )

    def pairs(self) -> list[tuple[int, int]]:
        """Returns the pairs of bots whose results are compared."""
        all_pairs = combinations(range(len(self.bots)), 2)
        return (
            [(0, 1)]
            if self.changed_params
            else [(a, b) for a, b in all_pairs if self.bots[a] != self.bots[b]]
        )


LINEUPS = (
    Lineup("Four unlike bots", "skull-king", ("heuristic", "counter", "cautious", "greedy")),
    Lineup("`compare` of a small edit", "skull-king", ("heuristic",) * 4, {"daring": -0.1}),
    Lineup("Two unlike bots, twice each", "skull", ("heuristic", "heuristic", "random", "random")),
    Lineup("`compare` of a small edit", "skull", ("heuristic",) * 4, {"skulls": 0.45}),
)


def bot_class(game: str, name: str) -> Any:
    """Returns the class of the sample bot with this name."""
    file = sample_bots(game)[name]
    return getattr(import_module(f"doubloon_bots.{file.parent.name}.{file.stem}"), f"{name.title()}Bot")


def shares(lineup: Lineup, schedule: Schedule) -> Iterator[list[float]]:
    """Plays each game, and yields the first bot's share of each pair, or NaN if the pair does not count."""
    bots = [bot_class(lineup.game, name) for name in lineup.bots]
    for index in range(schedule.games):
        seating = schedule.seating(index)
        params = [lineup.changed_params if bot == 0 and lineup.changed_params else {} for bot in seating]
        places = play_game([bots[bot] for bot in seating], seed=schedule.deal(index), params=params).places
        place = dict(zip(seating, places, strict=True))
        tie = np.nan if lineup.game == "skull" else 0.5
        yield [tie if place[a] == place[b] else float(place[a] < place[b]) for a, b in lineup.pairs()]


def gain(blocks: NDArray[np.float64]) -> float:
    """Returns the ratio of fresh deals' variance to duplicates', from shares by block, game and pair."""
    deviations = np.nan_to_num(blocks - np.nanmean(blocks, axis=(0, 1)))
    return float((deviations**2).sum() / (deviations.sum(axis=1) ** 2).sum())


def main(count: int) -> None:
    """Takes the measurements and prints them."""
    print("| Game | Field | Games | Times fewer games | 95% interval |\n|---|---|---|---|---|")
    random = np.random.default_rng(1)
    for lineup in LINEUPS:
        schedule = lineup.schedule(count)
        blocks = np.array(list(shares(lineup, schedule))).reshape(count, schedule.block_size, -1)
        low, high = np.percentile(
            [gain(random.choice(blocks, count)) for _ in range(RESAMPLINGS)], [2.5, 97.5]
        )
        figures = f"{schedule.games:,} | {gain(blocks):.2f} | {low:.2f} to {high:.2f}"
        print(f"| {lineup.game} | {lineup.title} | {figures} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
