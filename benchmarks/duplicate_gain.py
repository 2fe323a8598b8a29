"""How many times fewer games duplicate deals need than fresh ones, for an interval of the same width.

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
class Field:
    title: str
    game: str
    bots: tuple[str, ...]
    edit: dict[str, float] | None = None
    """Parameters for the first bot, which then swaps seats with the second as in `compare`."""

    def schedule(self, blocks: int) -> Schedule:
        seats = len(self.bots)
        return compare_schedule(seats, 2 * blocks) if self.edit else match_schedule(seats, seats * blocks)

    def pairs(self) -> list[tuple[int, int]]:
        every = combinations(range(len(self.bots)), 2)
        return [(0, 1)] if self.edit else [(a, b) for a, b in every if self.bots[a] != self.bots[b]]


FIELDS = (
    Field("Four unlike bots", "skull-king", ("heuristic", "counter", "cautious", "greedy")),
    Field("`compare` of a small edit", "skull-king", ("heuristic",) * 4, {"daring": -0.1}),
    Field("Two unlike bots, twice each", "skull", ("heuristic", "heuristic", "random", "random")),
    Field("`compare` of a small edit", "skull", ("heuristic",) * 4, {"skulls": 0.45}),
)


def bot_class(game: str, name: str) -> Any:
    file = sample_bots(game)[name]
    return getattr(import_module(f"doubloon_bots.{file.parent.name}.{file.stem}"), f"{name.title()}Bot")


def shares(field: Field, schedule: Schedule) -> Iterator[list[float]]:
    """For each game, the first bot's share of each pair, or NaN where the two are no pair."""
    bots = [bot_class(field.game, name) for name in field.bots]
    for index in range(schedule.games):
        seating = schedule.seating(index)
        params = [field.edit if bot == 0 and field.edit else {} for bot in seating]
        places = play_game([bots[bot] for bot in seating], seed=schedule.deal(index), params=params).places
        place = dict(zip(seating, places, strict=True))
        level = np.nan if field.game == "skull" else 0.5
        yield [level if place[a] == place[b] else float(place[a] < place[b]) for a, b in field.pairs()]


def gain(blocks: NDArray[np.float64]) -> float:
    """From shares by block, game and pair."""
    surprise = np.nan_to_num(blocks - np.nanmean(blocks, axis=(0, 1)))
    return float((surprise**2).sum() / (surprise.sum(axis=1) ** 2).sum())


def main(count: int) -> None:
    print("| Game | Field | Games | Times fewer games | 95% interval |\n|---|---|---|---|---|")
    random = np.random.default_rng(1)
    for field in FIELDS:
        schedule = field.schedule(count)
        blocks = np.array(list(shares(field, schedule))).reshape(count, schedule.block_size, -1)
        low, high = np.percentile(
            [gain(random.choice(blocks, count)) for _ in range(RESAMPLINGS)], [2.5, 97.5]
        )
        figures = f"{schedule.games:,} | {gain(blocks):.2f} | {low:.2f} to {high:.2f}"
        print(f"| {field.game} | {field.title} | {figures} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
