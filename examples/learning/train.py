"""Trains the network in bot.py by self-play, and writes a bot folder.

python train.py FOLDER [--batches N]
"""

import argparse
import os
import shutil
from pathlib import Path

# These matrices are small, and on a busy machine more threads only wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from bot import forward, inputs

from doubloon_rules.skull_king.batch import Batch

GAMES, SEATS, HIDDEN, LEARNING_RATE = 256, 4, 64, 0.003


def play_round(batch, weights, rng):
    """Plays one round in every game, and returns the gradient that favours the moves that scored well."""
    steps, scores_before, games = [], batch.scores, np.arange(len(batch))

    def policy(batch):
        rows = inputs(batch.observe(), batch.seats)
        hidden, scores = forward(weights, rows)
        chances = (
            np.exp(np.where(batch.legal, scores, -np.inf) - scores.max(axis=1, keepdims=True))
            + 1e-9 * batch.legal
        )
        chances /= chances.sum(axis=1, keepdims=True)
        totals = chances.cumsum(axis=1)
        actions = (totals >= (1 - rng.random((len(batch), 1))) * totals[:, -1:]).argmax(axis=1)
        # This is the gradient of the log of the chosen action's chance, with respect to the scores.
        slope = -chances
        slope[games, actions] += 1
        steps.append((batch.turn, rows, hidden, slope))
        return actions

    batch.play_out(rng, "round", policy)
    points = batch.scores - scores_before
    advantage = ((points - points.mean()) / points.std()).astype(np.float32)
    gradient = {name: np.zeros_like(values) for name, values in weights.items()}
    for seats, rows, hidden, slope in steps:
        weighted = slope * advantage[games, seats, None]
        gradient["second"] += hidden.T @ weighted
        gradient["first"] += rows.T @ (weighted @ weights["second"].T * (hidden > 0))
    return gradient


def train(batches):
    """Returns weights from REINFORCE, with a step of RMSProp after each round."""
    rng, first = np.random.default_rng(1), Batch(1, SEATS)
    sizes = {
        "first": (inputs(first.observe(), SEATS).shape[1], HIDDEN),
        "second": (HIDDEN, first.legal.shape[1]),
    }
    weights = {name: rng.normal(0, 0.1, size).astype(np.float32) for name, size in sizes.items()}
    squares = dict.fromkeys(weights, 0)
    for number in range(1, batches + 1):
        batch = Batch(GAMES, SEATS, seed=number)
        while not batch.over.all():
            for name, gradient in play_round(batch, weights, rng).items():
                squares[name] = 0.95 * squares[name] + 0.05 * gradient**2
                weights[name] += LEARNING_RATE * gradient / (np.sqrt(squares[name]) + 1e-6)
        print(f"Batch {number} of {batches}: the mean score is {batch.scores.mean():.0f}.")
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--batches", type=int, default=200)
    arguments = parser.parse_args()
    if arguments.folder.is_file() or any(arguments.folder.glob("*")):
        parser.error(f"{arguments.folder} is in use, and a bot is never overwritten. Name a new folder.")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    np.savez(arguments.folder / "weights.npz", **train(arguments.batches))
    shutil.copy(Path(__file__).with_name("bot.py"), arguments.folder)
    (arguments.folder / "bot.toml").write_text('run = ["python", "bot.py"]\n', encoding="utf-8")
