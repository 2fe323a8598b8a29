"""Measures `Batch` against the same work done with `Game`, at four seats and on one core.

python benchmarks/batch_speed.py [--games N] [--trials N]

With the open-spiel package installed, it also measures that library's Oh Hell, a similar game of bids and
tricks whose rules are in C++.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from random import Random
from statistics import median
from types import ModuleType
from typing import Any

import numpy as np

import doubloon_rules.skull.batch  # noqa: F401
from doubloon.skull_king import Phase, View
from doubloon_rules import skull, skull_king
from doubloon_rules.skull_king.batch import Batch

STEPS = 100
Work = Callable[[], int]
"""Does some work, and returns the number of play-outs or moves that it made."""


def round_nine(tricks_played: int) -> View:
    """Returns the view of the seat that leads a trick in round 9 of a random game."""
    game, random = skull_king.Game(4, seed=1), Random(1)
    while (game.round, game.phase, len(game.view(0).past_tricks)) != (9, Phase.PLAY, tricks_played):
        game.apply(random.choice(game.legal_moves))
    return game.view(game.turn)


def play_outs_by_game(view: View, games: int) -> int:
    """Samples games one by one, and plays out the round of each."""
    random = Random(1)
    for _ in range(games):
        game = skull_king.Game.sample(view, random)
        while game.round == view.round:
            game.apply(random.choice(game.legal_moves))
    return games


def play_outs_by_batch(view: View, games: int) -> int:
    """Samples a batch, and plays out its round."""
    rng = np.random.default_rng(1)
    Batch.sample(view, games, rng).play_out(rng, "round")
    return games


def steps_by_game(rules: ModuleType, games: int) -> int:
    """Makes random moves in each game, and computes the observation and the mask before each."""
    random, moves, actions = Random(1), 0, rules.batch.Batch(1).legal.shape[1]
    for seed in range(games):
        game = rules.Game(4, seed=seed)
        for _ in range(STEPS):
            if game.over:
                break
            view, mask = game.view(game.turn), np.zeros(actions, bool)
            rules.batch.encode(view)
            mask[[rules.batch.action_of(view, move) for move in view.legal_moves]] = True
            game.apply(random.choice(view.legal_moves))
            moves += 1
    return moves


def steps_by_batch(rules: ModuleType, games: int) -> int:
    """Does the same as `steps_by_game`. Games that are over still cost time, and are not counted."""
    batch, rng, moves = rules.batch.Batch(games, 4, seed=1), np.random.default_rng(1), 0
    for _ in range(STEPS):
        batch.observe()
        moves += games - int(batch.over.sum())
        batch.apply(rules.batch.random_actions(batch.legal, rng))
    return moves


def oh_hell_play_outs(games: int) -> int:
    """Samples the hidden cards of a deal of nine tricks in OpenSpiel, and plays it out from Python."""
    spiel: Any = import_module("pyspiel")
    start, random = (
        spiel.load_game("oh_hell", {"players": 4, "num_tricks_fixed": 9}).new_initial_state(),
        Random(1),
    )
    while start.is_chance_node():
        start.apply_action(random.choice(start.legal_actions()))
    for _ in range(4):
        start.apply_action(random.choice(start.legal_actions()))
    for _ in range(games):
        state = start.resample_from_infostate(start.current_player(), random.random)
        while not state.is_terminal():
            state.apply_action(random.choice(state.legal_actions()))
    return games


def rate(work: Work) -> float:
    """Returns how many play-outs or moves `work` makes in a second of processor time."""
    started = time.process_time()
    return work() / (time.process_time() - started)


def main() -> None:
    """Prints the measurements, and exits with status 1 if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1024)
    parser.add_argument("--trials", type=int, default=5)
    options = parser.parse_args()
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    games, first, fifth = options.games, round_nine(0), round_nine(4)
    rows: list[tuple[str, Work, Work, float]] = [
        *(
            (name, partial(play_outs_by_batch, view, games), partial(play_outs_by_game, view, games), 15)
            for name, view in (("Play-outs of round 9", first), ("The same from its fifth trick", fifth))
        ),
        *(
            (name, partial(steps_by_batch, rules, games), partial(steps_by_game, rules, games), 10)
            for name, rules in (("Steps of Skull King", skull_king), ("Steps of Skull", skull))
        ),
    ]
    if find_spec("pyspiel"):
        rows.append(("Play-outs, against Oh Hell", rows[0][1], partial(oh_hell_play_outs, games), 0))
    missed = False
    for name, by_batch, by_other, target in rows:
        by_batch()
        # The two are interleaved, so that a change in the machine's speed affects both.
        trials = [(rate(by_batch), rate(by_other)) for _ in range(options.trials)]
        ratios = [ours / theirs for ours, theirs in trials]
        ours, theirs = map(median, zip(*trials, strict=True))
        spread = f"{median(ratios):.1f}x ({min(ratios):.1f} to {max(ratios):.1f})"
        print(f"{name:32}{ours:12,.0f} against {theirs:7,.0f} a second: {spread}")
        missed |= median(ratios) < target
    if missed:
        raise SystemExit("A batch must be 15 times as fast as Game in play-outs, and 10 times in steps.")


if __name__ == "__main__":
    main()
