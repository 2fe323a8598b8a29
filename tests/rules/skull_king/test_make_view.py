from dataclasses import replace
from random import Random

import pytest

from doubloon.skull_king import Card, Phase, Play
from doubloon_common.errors import BadInput
from doubloon_rules.skull_king import Game, make_view

ABILITIES = {"pirate_abilities": True}
CANNONBALL = {"scoring": "rascal", "cannonball": True}
BENDT_TAKES = ["pirate:bendt green-1 green-2 green-3"]


def cards(names):
    return tuple(map(Card, names.split()))


def test_a_hand_alone_is_asked_for_its_bid():
    view = make_view("pirate, Green-2 escape")
    assert (view.phase, view.round, view.seat, view.seats) == (Phase.BID, 3, 0, 4)
    assert view.hand == cards("green-2 escape pirate")
    assert (view.bids, view.legal_moves) == ((), (0, 1, 2, 3))


def test_the_rules_give_the_legal_cards_and_the_seats_in_the_trick():
    view = make_view(["green-2", Card("black-5"), "tigress"], trick="escape green-14")
    assert view.legal_cards == cards("green-2 tigress:escape tigress:pirate")
    assert view.trick == (Play(2, Card("escape")), Play(3, Card("green-14")))
    assert view.bids == (1, 1, 1, 1)


def test_past_tricks_are_counted_for_their_takers():
    view = make_view("green-2", past_tricks=["yellow-1 yellow-9 yellow-3 yellow-4"], trick="purple-1")
    assert (view.leader, view.tricks_taken, view.cards_dealt) == (3, (0, 0, 0, 1), 2)


def test_bids_without_a_trick_give_the_seat_the_lead():
    view = make_view("green-2 black-1", bids=[0, 1, 2], seats=3, seat=2)
    assert (view.phase, view.leader, view.legal_cards) == (Phase.PLAY, 2, cards("green-2 black-1"))


@pytest.mark.parametrize("seats", range(2, 9))
def test_make_view_can_rebuild_the_views_of_real_games(seats):
    random, phases = Random(seats), set()
    rules = {**ABILITIES, **CANNONBALL, "kraken": True, "white_whale": True, "rounds": [1, 4, 10, 10]}
    while len(phases) < len(Phase) - 1:
        game = Game(seats, seed=random.getrandbits(32), rules=rules)
        while not game.over:
            view = game.view(game.turn)
            if view.phase is not Phase.PLAY or random.random() < 0.1:
                phases.add(view.phase)
                same = ("bids", "cannonballs", "wagers", "drawn", "discarded", "scores")
                made = make_view(
                    view.hand,
                    trick=[play.card for play in view.trick],
                    past_tricks=[[play.card for play in trick] for trick in view.past_tricks],
                    **{name: getattr(view, name) for name in ("seat", "seats", "round", "rules", "phase")},
                    **{name: getattr(view, name) for name in same if getattr(view, name)},
                )
                assert len(made.undealt_seen) == len(view.undealt_seen)
                assert replace(made, undealt_seen=view.undealt_seen) == view
            game.apply(game.turn if view.phase is Phase.CHOOSE_LEADER else random.choice(game.legal_moves))


@pytest.mark.parametrize(
    ("hand", "more", "message"),
    [
        ("gren-2", {}, "In hand: .* Did you mean 'green-2'"),
        (7, {}, "In hand"),
        ("", {}, "The hand is empty"),
        ("tigress:pirate", {}, "write 'tigress'"),
        ("green-2", {"trick": "tigress"}, "write 'tigress:pirate' or"),
        ("green-2", {"trick": "green-2"}, "the deck has 1 of green-2"),
        ("kraken", {}, "With these rules the deck has 0 of kraken"),
        ("green-2", {"trick": "escape " * 4}, "at most 3 cards"),
        ("green-2", {"past_tricks": ["escape"]}, "has 4 cards, not 1"),
        ("green-2", {"past_tricks": "escape " * 4}, "square brackets"),
        ("green-2", {"seat": 4}, "no seat 4"),
        ("green-2", {"seats": 9}, "2 to 8 seats"),
        ("green-2", {"bids": [1, 0]}, "each of the 4 seats"),
        ("green-2", {"bids": [2, 0, 0, 0]}, "one of 0, 1, not 2"),
        ("green-2", {"scores": [0, 0, 0, "ten"]}, "a whole number, not 'ten'"),
        ("green-2", {"round": 5}, "round 5 does not deal that many"),
        ("green-2", {"rules": {"rounds": [5]}}, "no round deals that many"),
        ("green-2", {"phase": "wagr"}, "Did you mean 'wager'"),
        ("green-2", {"phase": "wager"}, "pirate_abilities"),
        ("green-2", {"phase": "cannonball"}, "'cannonball': True"),
        ("green-2", {"phase": "cannonball", "rules": CANNONBALL, "trick": "escape"}, "Drop the tricks"),
        ("green-2", {"cannonballs": [True] * 4}, "only under the rule cannonball"),
        ("green-2", {"phase": "bid", "bids": [0] * 4}, "bids are sealed"),
        (
            "green-9",
            {"phase": "wager", "rules": ABILITIES, "past_tricks": BENDT_TAKES},
            "pirate:rascal takes",
        ),
        ("green-9", {"rules": ABILITIES, "past_tricks": BENDT_TAKES}, "Bendt draws 2 cards"),
        (
            "green-9",
            {
                "rules": ABILITIES,
                "past_tricks": BENDT_TAKES,
                "drawn": "escape escape",
                "discarded": "escape mermaid",
            },
            "Each card in drawn",
        ),
        ("green-2", {"seats": 2, "trick": "green-1"}, "Graybeard"),
        ("green-2", {"past_tricks": ["green-9 black-1 green-3 green-4"]}, "black-1 when green was led"),
        (
            "purple-2",
            {"past_tricks": ["green-9 black-1 green-3 green-4"], "trick": "green-5"},
            "Seat 3 plays green-5, but did not follow green",
        ),
    ],
)
def test_a_mistake_is_refused_with_its_cause(hand, more, message):
    with pytest.raises(BadInput, match=message):
        make_view(hand, **more)
