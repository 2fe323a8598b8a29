"""Users pickle views, moves, events and games. The file under formats/ was written by release 0.1.0."""

import pickle
from pathlib import Path

import pytest

import doubloon
from doubloon import skull, skull_king
from doubloon_rules import skull as skull_rules, skull_king as skull_king_rules

PICKLED = (Path(__file__).with_name("formats") / "pickled-by-0.1.0.pickle").read_bytes()


def play_first_moves(game, count):
    for _ in range(count):
        if not game.over:
            game.apply(game.legal_moves[0])
    return game


@pytest.mark.parametrize(
    ("name", "new_game"),
    [
        ("skull", lambda: skull_rules.Game(4, seed=1)),
        ("skull-king", lambda: skull_king_rules.Game(4, seed=1, rules={"pirate_abilities": True})),
    ],
)
def test_a_game_and_a_view_that_the_first_release_pickled_load_and_play_on(name, new_game):
    game, view = pickle.loads(PICKLED)[name]
    same = play_first_moves(new_game(), 14)
    assert view == same.view(same.turn) == game.view(game.turn)
    assert play_first_moves(game, 1000).over
    assert game.scores == play_first_moves(same, 1000).scores


def test_events_moves_and_results_that_the_first_release_pickled_load():
    assert pickle.loads(PICKLED)["others"] == [
        doubloon.Forfeited(1, "timeout", 3),
        doubloon.Result(0, (1, 2), (2, 1)),
        skull.Bid(2),
        skull.CardPlaced(1),
        skull_king.CardPlayed(1, skull_king.Card("pirate")),
    ]
