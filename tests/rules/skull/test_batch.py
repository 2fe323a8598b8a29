from collections import Counter
from random import Random

import numpy as np
from scipy.stats import chi2_contingency

from doubloon.skull import Bid, Card, Flip, Pass, Place
from doubloon_rules.skull import Game
from doubloon_rules.skull.batch import ACTIONS, Batch, action_of, encode, features


def after(*moves):
    game = Game(3, seed=1)
    for move in moves:
        game.apply(move)
    return game


FLOWER, SKULL = Place(Card.FLOWER), Place(Card.SKULL)


def test_a_rival_s_skull_is_distributed_as_game_samples_it():
    lost_a_card = SKULL, FLOWER, FLOWER, Bid(1), Bid(2), Pass(), Pass(), Flip(0)
    view, random = after(*lost_a_card, FLOWER, FLOWER, FLOWER, FLOWER).view(2), Random(0)
    batch = Batch.sample(view, 500, np.random.default_rng(0))
    games = [batch.game(row) for row in range(500)], [Game.sample(view, random) for _ in range(500)]
    counts = [Counter((game.view(1).hand, game.view(1).my_stack) for game in each) for each in games]
    assert len(counts[0]) == 4 and set(counts[0]) == set(counts[1])
    assert chi2_contingency([[each[cards] for cards in counts[0]] for each in counts]).pvalue > 0.001
    assert batch.hands[:, 1, 1].tolist() == [Card.SKULL in game.view(1).hand for game in games[0]]


def test_the_winner_is_known_once_a_game_is_over():
    batch = Batch(30, seed=1)
    assert (batch.winner == -1).all()
    batch.play_out(np.random.default_rng(0), "game")
    assert batch.winner.tolist() == [batch.game(row).winner for row in range(30)]


def test_version_1_of_the_encoding_is_as_documented():
    """Trained models depend on these positions, so they never change."""
    view = after(FLOWER, FLOWER, SKULL, Bid(1), Bid(2), Pass(), Pass()).view(2)
    row = encode(view)
    assert [(name, row[where].tolist()) for name, where in features(3).items()] == [
        ("phase", [0, 0, 0, 1, 0, 0]),
        ("hand", [3, 0]),
        ("skull_in_stack", [1, 0, 0, 0]),
        ("high_bid", [2]),
        ("starter", [0, 1, 0]),
        ("high_bidder", [0, 0, 1]),
        ("scores", [0, 0, 0]),
        ("cards_owned", [4, 4, 4]),
        ("stack_sizes", [1, 1, 1]),
        ("bids", [0, 1, 2]),
        ("passed", [1, 1, 0]),
        ("turned", [0, 0, 1]),
        ("flowers_shown", [0, 0, 1]),
        ("skulls_shown", [0, 0, 0]),
    ]
    assert [where.start for where in ACTIONS.values()] == [0, 2, 34, 35, 42]
    challenger = after(FLOWER, FLOWER, SKULL, Bid(1), Bid(2), Pass(), Pass()).view(1)
    assert [action_of(challenger, Flip(seat)) for seat in (2, 0)] == [35, 36]
