"""A Skull King bot whose moves come from a small neural network. train.py makes its weights."""

from functools import cache
from pathlib import Path

import numpy as np

from doubloon import run, skull_king
from doubloon_rules.skull_king.batch import CARDS, action_of, encode, features


def inputs(observations, seats):
    """Picks features whose number does not depend on the table, so that one network plays at any."""
    part = {name: observations[:, where] for name, where in features(seats).items()}
    on_table = part["trick"].reshape(len(observations), -1, len(CARDS)).sum(axis=1)
    wanted = part["bids"][:, :1] - part["tricks_taken"][:, :1]
    numbers = [part["tricks_left"] / 5, wanted / 2, wanted > 0]
    return np.hstack(
        [part["phase"], part["hand"], on_table, part["suit_to_follow"], *numbers], dtype=np.float32
    )


def forward(weights, rows):
    """Returns the hidden layer, and a score for each action."""
    hidden = np.maximum(rows @ weights["first"], 0)
    return hidden, hidden @ weights["second"]


@cache
def trained_weights():
    """Returns the weights that train.py saved beside this file."""
    with np.load(Path(__file__).with_name("weights.npz")) as arrays:
        return dict(arrays)


class LearnedBot(skull_king.Bot):
    """Makes the legal move to which the network gives the highest score."""

    def decide(self, view):
        scores = forward(trained_weights(), inputs(encode(view)[None], view.seats))[1][0]
        return max(view.legal_moves, key=lambda move: scores[action_of(view, move)])

    bid = play = cannonball = choose_leader = discard = wager = adjust_bid = decide


if __name__ == "__main__":
    run(LearnedBot)
