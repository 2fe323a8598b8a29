import pickle

import numpy as np
import pytest

from doubloon import skull, skull_king
from doubloon_rules import IllegalMove, play_game


def play_with(bid=lambda view: 0, play=lambda view: view.legal_cards[0]):
    """Plays a one-round game with these functions as the bot's methods, and returns the revealed bids."""
    shown = []

    class Bot(skull_king.Bot):
        def bid(self, view):
            return bid(view)

        def play(self, view):
            shown.append(view.bids)
            return play(view)

    play_game([Bot, Bot], seed=1, rules={"rounds": [3]})
    return shown[0]


@pytest.mark.parametrize("kind", [np.int8, np.int64, np.uint16])
def test_a_numpy_integer_is_a_valid_bid(kind):
    assert play_with(bid=lambda view: kind(2)) == (2, 2)


@pytest.mark.parametrize(
    ("bid", "advice"),
    [
        (int, "are brackets missing"),
        (None, "is a `return` missing"),
        (1.5, "Use round"),
        (True, "whole number"),
        ("1", "one of 0, 1, 2, 3"),
    ],
)
def test_a_bid_that_is_not_an_integer_is_refused_with_advice(bid, advice):
    with pytest.raises(IllegalMove, match=advice):
        play_with(bid=lambda view: bid)


def test_a_bare_card_is_not_a_move_in_skull():
    class Bot(skull.Bot):
        def move(self, view):
            return skull.Card.FLOWER

    with pytest.raises(IllegalMove, match=r"Return one of view\.legal_moves: Place\(Card\.FLOWER\)"):
        play_game([Bot, Bot], seed=1)


def test_a_view_can_be_hashed_and_pickled_but_not_changed():
    views = []
    play_with(play=lambda view: views.append(view) or view.legal_cards[0])
    assert len(set(views)) == 6
    assert pickle.loads(pickle.dumps(views)) == views
    for name in "hand", "plan":
        with pytest.raises(AttributeError, match=f"Keep {name} on self"):
            setattr(views[0], name, ())


def test_a_card_which_all_games_share_cannot_be_changed():
    with pytest.raises(AttributeError, match="cannot be changed"):
        skull_king.Card("green-1").number = 14
    with pytest.raises(AttributeError, match="cannot be changed"):
        del skull_king.Card("green-1").number


def test_a_misspelt_card_is_offered_the_nearest_name():
    with pytest.raises(ValueError, match="Did you mean 'skull-king'"):
        skull_king.Card("skullking")


def test_a_falsy_bot_is_created_only_once_for_a_game():
    instances = []

    class Bot(skull.Bot):
        def __init__(self):
            instances.append(self)

        def __len__(self):
            return 0

        def move(self, view):
            return view.legal_moves[-1]

    play_game([Bot, Bot], seed=1)
    assert len(instances) == 2
