"""Measures how often `compare --by score` gives the wrong verdict, and how many games it saves.

python benchmarks/score_errors.py [--blocks N] [--runs N]

Each lineup plays seeded four-seat games of Skull King against `heuristic`, with no clock. The simulated
comparisons then draw their blocks from those, so every run gives the same figures.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import accumulate, product
from math import log10
from random import Random
from statistics import fmean, quantiles

import numpy as np

from doubloon_rules import play_game
from doubloon_tournaments.ratings import SequentialTest
from doubloon_tournaments.ratings.score_test import ScoreTest
from doubloon_tournaments.schedule import compare_schedule

LARGE_MARGIN = 100
"""That of the standard game."""
LINEUPS: dict[str, tuple[str, dict[str, float]]] = {
    "`daring=-0.1`": ("heuristic", {"daring": -0.1}),
    "`daring=1`": ("heuristic", {"daring": 1}),
    "`cautious`": ("cautious", {}),
}
Played = dict[str, list[tuple[float, float]]]
"""The blocks of each lineup."""


@dataclass(frozen=True)
class Outcome:
    """The results of many simulated comparisons."""

    better: float
    """The fraction of runs whose verdict was "better". The rest ended in "no_gain"."""
    blocks: float
    """The mean number of blocks that a run needed."""


def play_blocks(name: str, params: dict[str, float], count: int) -> list[tuple[float, float]]:
    """Returns NEW's mean score margin over OLD, and its share of their pairs, in each block."""
    new, old = (
        getattr(import_module(f"doubloon_bots.skull_king.{bot}"), f"{bot.title()}Bot")
        for bot in (name, "heuristic")
    )
    schedule, margins = compare_schedule(4, 2 * count), []
    for index in range(schedule.games):
        seating = schedule.seating(index)
        bots, settings = zip(*((old, {}) if bot else (new, params) for bot in seating), strict=True)
        scores = play_game(bots, seed=schedule.deal(index), params=settings).scores
        margins.append(scores[seating.index(0)] - scores[seating.index(1)])
    blocks = zip(margins[::2], margins[1::2], strict=True)
    return [(fmean(block), fmean((margin > 0) + (margin == 0) / 2 for margin in block)) for block in blocks]


def with_mean(values: Sequence[float], mean: float) -> tuple[list[float], list[float]]:
    """Returns the values with both signs, with the weights that give them this mean.

    Unlike shifting the values, this keeps the blocks in which both bots played alike.
    """
    sizes = [abs(value) for value in values]
    above = 0.5 + mean / (2 * fmean(sizes))
    mirrored = [sign * size for sign in (1, -1) for size in sizes]
    return mirrored, [above] * len(sizes) + [1 - above] * len(sizes)


def simulate(
    new_test: Callable[[], ScoreTest | SequentialTest], values: list[float], weights: list[float], runs: int
) -> Outcome:
    """Simulates comparisons whose blocks are drawn from `values`."""
    random, cumulative = Random(1), list(accumulate(weights))
    better = blocks = 0
    for _ in range(runs):
        test = new_test()
        while not test.verdict:
            for value in random.choices(values, cum_weights=cumulative, k=32):
                test.add(value)
        better += test.verdict == "better"
        blocks += test.samples
    return Outcome(better / runs, blocks / runs)


def print_errors(played: Played, runs: int) -> float:
    """Prints the error rates for each lineup's margins, and returns the worst."""
    print("| Margins of | `--min-gain` | `better` for equal bots | `no_gain` for a true gain | Mean games |")
    worst = 0.0
    for (title, blocks), min_gain in product(played.items(), (10, 20)):
        margins, new_test = [margin for margin, _ in blocks], partial(ScoreTest, min_gain, LARGE_MARGIN)
        equal, gain = (simulate(new_test, *with_mean(margins, mean), runs) for mean in (0, min_gain))
        games = equal.blocks + gain.blocks  # the mean of the two, at two games a block
        print(f"| {title} | {min_gain} | {equal.better:.1%} | {1 - gain.better:.1%} | {games:,.0f} |")
        worst = max(worst, equal.better, 1 - gain.better)
    return worst


def saving(blocks: Sequence[tuple[float, float]]) -> float:
    """Returns how many times as many games places need as scores, for a lead that is equally sure."""
    margins, shares = np.array(blocks).T
    return float((margins.mean() / margins.std()) ** 2 / ((shares.mean() - 0.5) / shares.std()) ** 2)


def print_savings(played: Played, runs: int) -> None:
    """Prints the games that each test needs when its minimum gain is half the lineup's true lead."""
    print("| Bot | Lead in Elo | In points | Games by place | By score | Times fewer in the long run (95%) |")
    for title, blocks in played.items():
        margins, shares = map(list, zip(*blocks, strict=True))
        points, share = fmean(margins), fmean(shares)
        elo, even = 400 * log10(share / (1 - share)), [1.0] * len(blocks)
        if abs(points) < 4 * np.std(margins) / len(blocks) ** 0.5:
            print(f"| {title} | {elo:+.0f} | {points:+.1f} | The lead is too unsure to compare the two. |")
            continue
        by_place = simulate(partial(SequentialTest, abs(elo) / 2), shares, even, runs)
        by_score = simulate(partial(ScoreTest, abs(points) / 2, LARGE_MARGIN), margins, even, runs)
        random = Random(1)
        low, *_, high = quantiles((saving(random.choices(blocks, k=len(blocks))) for _ in range(400)), n=40)
        games = f"{2 * by_place.blocks:,.0f} | {2 * by_score.blocks:,.0f}"
        ratio = f"{saving(blocks):.2f} ({low:.2f} to {high:.2f})"
        print(f"| {title} | {elo:+.0f} | {points:+.1f} | {games} | {ratio} |")


def main() -> None:
    """Prints the measurements, and exits with status 1 if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blocks", type=int, default=1000, help="real blocks for each lineup")
    parser.add_argument("--runs", type=int, default=2000, help="for each figure")
    arguments = parser.parse_args()
    played = {title: play_blocks(*lineup, arguments.blocks) for title, lineup in LINEUPS.items()}
    worst = print_errors(played, arguments.runs)
    print_savings(played, arguments.runs)
    if worst > 0.06:
        raise SystemExit("Each kind of wrong verdict must stay within 6%.")


if __name__ == "__main__":
    main()
