from random import Random

import pytest

from doubloon.skull import Bid, Call, Card, Discard, Flip, Pass, PastRound, Phase, Place, Turned
from doubloon_common.errors import BadInput
from doubloon_rules.skull import Game, make_view

FLOWER, SKULL = Card.FLOWER, Card.SKULL
OWN_SKULL = PastRound(0, (1, 1), (Call(1, 2),), (Turned(1, SKULL),))
THREE_FLOWERS = PastRound(0, (3, 3), (Call(1, 3), Call(0, 0)), (Turned(1, FLOWER),) * 3)


def test_by_default_it_is_the_first_move_of_a_game():
    assert make_view() == Game(4).view(0)


@pytest.mark.parametrize(
    ("stack", "more", "phase", "legal"),
    [
        ("", {"hand": "flower"}, Phase.PREPARE, [Place(FLOWER)]),
        ("Skull", {"seats": 2}, Phase.ADD, [Place(FLOWER), Bid(1), Bid(2)]),
        ([FLOWER], {"calls": [(2, 2), (3, 0)]}, Phase.BID, [Bid(3), Bid(4), Pass()]),
        ("flower", {"calls": [(0, 4)], "flipped": [2]}, Phase.FLIP, [Flip(1), Flip(3)]),
        ("skull", {"calls": [(0, 4)]}, Phase.DISCARD, [Discard(FLOWER), Discard(SKULL)]),
    ],
)
def test_the_rules_give_the_phase_and_the_legal_moves(stack, more, phase, legal):
    view = make_view(stack, **more)
    assert (view.phase, list(view.legal_moves)) == (phase, legal)


def test_past_rounds_give_the_scores_and_the_cards_owned():
    view = make_view(seats=2, past_rounds=[OWN_SKULL, THREE_FLOWERS])
    assert (view.round, view.scores, view.cards_owned) == (3, (0, 1), (4, 3))


def test_a_seat_with_fewer_cards_keeps_its_skull_unless_the_hand_is_given():
    assert make_view("flower", cards_owned=[2, 4, 0, 1]).hand == (SKULL,)
    assert make_view("flower", hand="flower").cards_owned == (2, 4, 4, 4)


@pytest.mark.parametrize("seats", range(2, 9))
def test_make_view_can_rebuild_the_views_of_real_games(seats):
    random, game = Random(seats), Game(seats, seed=seats)
    while not game.over:
        view = game.view(game.turn)
        same = ("hand", "stack_sizes", "calls", "seat", "seats", "scores", "cards_owned", "past_rounds")
        flipped = [seat for seat, _ in view.turned if seat != view.seat]
        made = make_view(view.my_stack, flipped=flipped, **{name: getattr(view, name) for name in same})
        assert made == view
        game.apply(random.choice(game.legal_moves))


@pytest.mark.parametrize(
    ("stack", "more", "message"),
    [
        ("flour", {}, "Did you mean 'flower'"),
        (7, {}, "as names"),
        ("skull skull", {}, "three flowers and one skull"),
        ("flower", {"hand": "flower", "cards_owned": [4] * 4}, "the 4 cards that the seat owns"),
        ("", {"seat": 4}, "no seat 4"),
        ("", {"seats": 1}, "2 to 8 seats"),
        ("", {"scores": [2, 0, 0, 0]}, "seat 0 can have 0 to 1, not 2"),
        ("", {"cards_owned": [4, 4]}, "each of the 4 seats"),
        ("", {"cards_owned": [4, 0, 0, 0]}, "the game is over"),
        ("flower", {"stack_sizes": [2, 2, 2, 2]}, "my_stack has 1 cards"),
        ("flower", {"stack_sizes": [1, 3, 1, 1]}, "Cards go down in turn"),
        ("flower", {"calls": [1, 2]}, "seats with their bids"),
        ("flower", {"calls": [(1, 1), (3, 2)]}, "it is seat 2's turn"),
        ("flower", {"calls": [(1, 1)]}, "it is seat 2's turn, not seat 0's"),
        ("flower", {"calls": [(3, 5)]}, "the 4 cards on the table"),
        ("flower", {"calls": [(0, 1), (1, 0), (2, 0), (3, 0)]}, "ends the round"),
        ("", {"past_rounds": [(1, 2)]}, "must be a PastRound"),
        ("", {"seats": 2, "past_rounds": [OWN_SKULL, THREE_FLOWERS, OWN_SKULL]}, "seat 1 cannot own"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(stack, more, message):
    with pytest.raises(BadInput, match=message):
        make_view(stack, **more)
