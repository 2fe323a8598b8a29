import pytest

from doubloon.skull import Phase, Rules
from doubloon_rules import IllegalMove
from tests.rules.skull.scripted import F, S, decision, moves, scripted_table


def test_each_seat_owns_three_flowers_and_a_skull_and_seat_zero_starts():
    view = scripted_table().game.view(2)
    assert (view.hand, view.cards_owned, view.scores) == ((F, F, F, S), (4, 4, 4), (0, 0, 0))
    assert (view.seats, view.rules) == (3, Rules())
    assert (view.round, view.starter, view.turn, view.legal_moves) == (1, 0, 0, ())


def test_every_seat_first_places_one_card_in_turn():
    assert [decision(scripted_table("F " * seat)) for seat in range(3)] == [
        (Phase.PREPARE, seat, moves("F S")) for seat in range(3)
    ]


def test_then_from_the_starter_a_seat_adds_a_card_or_opens_the_bidding():
    assert decision(scripted_table("S F F")) == (Phase.ADD, 0, moves("F 1 2 3"))
    assert decision(scripted_table("S F F F")) == (Phase.ADD, 1, moves("F S 1 2 3 4"))


def test_a_seat_with_an_empty_hand_must_bid():
    assert decision(scripted_table("F F F F F F S S", seats=2)) == (Phase.ADD, 0, moves("1 2 3 4 5 6 7 8"))


def test_a_seat_sees_its_own_stack_bottom_first_and_only_the_heights_of_others():
    view = scripted_table("S F F F").game.view(0)
    assert (view.my_stack, view.hand) == ((S, F), (F, F))
    assert (view.stack_sizes, view.cards_owned) == ((2, 1, 1), (4, 4, 4))


@pytest.mark.parametrize(
    ("script", "move", "rule"),
    [
        ("F F", "1", "every seat must first place a card"),
        ("F F F", "pass", "may not pass"),
        ("S F F", "S", "not in the hand"),
        ("F F F 1", "F", "once the bidding is open"),
    ],
    ids=["bid before all have placed", "pass before any bid", "second skull", "card after a bid"],
)
def test_a_move_out_of_its_time_is_refused_with_the_rule_and_the_legal_moves(script, move, rule):
    table = scripted_table(script)
    with pytest.raises(IllegalMove, match=f"is not legal: .*{rule}") as refusal:
        table.apply_move(*moves(move))
    assert str(refusal.value).endswith(f"are: {', '.join(map(repr, table.game.legal_moves))}.")
