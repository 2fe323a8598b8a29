import pytest

from doubloon.skull import (
    BidMade,
    CardLost,
    CardPlaced,
    CardTurned,
    ChallengeEnded,
    Flip,
    LostCardSeen,
    Passed,
    PastRound,
    Phase,
    RoundStarted,
)
from doubloon_rules import IllegalMove
from tests.rules.skull.scripted import F, S, decision, events_of, moves, play, scripted_table


def turned(table):
    return [(event.seat, event.card) for event in events_of(table, CardTurned)]


def test_the_referee_turns_the_challengers_own_stack_first():
    table = scripted_table("F F F F F F 3 pass pass")
    assert list(table.game.view(1).turned) == turned(table) == [(0, F), (0, F)]
    assert decision(table) == (Phase.FLIP, 0, moves("@1 @2"))


def test_a_bid_smaller_than_the_own_stack_turns_only_that_many_from_the_top():
    table = scripted_table("S F F F F F 1 pass pass")
    assert (turned(table), table.game.scores) == ([(0, F)], (1, 0, 0))


def test_anothers_cards_are_turned_from_the_top_one_at_a_time():
    table = scripted_table("F S F F F F 6 @1")
    assert turned(table)[-1] == (1, F)
    assert turned(play(table, "@2 @1"))[-2:] == [(2, F), (1, S)]


@pytest.mark.parametrize("seat", [0, 1, 3, -1])
def test_a_stack_with_no_card_face_down_cannot_be_chosen(seat):
    table = scripted_table("F F F 3 @1")
    assert table.game.legal_moves == moves("@2")
    with pytest.raises(IllegalMove, match="no card face down"):
        table.apply_move(Flip(seat))


def test_a_skull_ends_the_attempt_and_cards_not_turned_are_never_shown():
    table = scripted_table("F S F 2 pass pass @1")
    assert table.events == [
        RoundStarted(1, starter=0),
        *map(CardPlaced, range(3)),
        BidMade(0, 2),
        Passed(1),
        Passed(2),
        CardTurned(0, F),
        CardTurned(1, S),
        ChallengeEnded(0, success=False),
        CardLost(0, cards_left=3),
        LostCardSeen(0, F),
        RoundStarted(2, starter=0),
    ]
    past = PastRound(0, (1, 1, 1), calls=((0, 2), (1, 0), (2, 0)), turned=((0, F), (1, S)))
    assert table.game.view(2).past_rounds == (past,)


def test_as_many_flowers_as_bid_are_a_success():
    table = scripted_table("F F S 1 2 pass pass @0")
    assert events_of(table, ChallengeEnded) == [ChallengeEnded(1, success=True)]
    assert table.game.scores == (0, 1, 0)
