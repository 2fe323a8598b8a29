from collections import Counter

import pytest

from doubloon.skull import LostCardSeen, Phase
from doubloon_rules import IllegalMove
from doubloon_rules.game import first_deal
from tests.rules.skull.scripted import F, S, decision, events_of, moves, play, scripted_table

OWN_SKULL = "S F F 1 pass pass"
SEAT_ZERO_OUT = f"{OWN_SKULL} -F " * 3 + f"{OWN_SKULL} -S"


def test_everyone_takes_their_cards_back_and_the_challenger_starts():
    table = scripted_table("S F F 1 2 pass pass @2")
    view = table.game.view(0)
    assert (view.round, view.starter, view.turn, view.phase) == (2, 1, 1, Phase.PREPARE)
    assert (view.hand, view.stack_sizes, view.calls, view.turned) == ((F, F, F, S), (0, 0, 0), (), ())


def test_a_second_success_wins_the_game():
    table = scripted_table("F F F 1 pass pass")
    assert (table.game.over, table.game.winner) == (False, None)
    play(table, "F F F 1 pass pass")
    assert (table.game.phase, table.game.winner, table.game.scores) == (Phase.OVER, 0, (2, 0, 0))


@pytest.mark.parametrize(("choice", "left"), [("-F", (F, F, S)), ("-S", (F, F, F))])
def test_after_their_own_skull_the_challenger_chooses_among_all_their_cards(choice, left):
    table = scripted_table(OWN_SKULL)
    assert decision(table) == (Phase.DISCARD, 0, moves("-F -S"))
    view = play(table, choice).game.view(0)
    assert (view.hand, view.cards_owned) == (left, (3, 4, 4))


def test_a_card_that_is_not_owned_cannot_be_given_up():
    with pytest.raises(IllegalMove, match="owns no such card"):
        scripted_table(f"{OWN_SKULL} -F " * 4)


def test_after_anothers_skull_the_referee_draws_from_hand_and_table_alike():
    # Seat 0 has its three flowers on the table, and only the skull in hand.
    tables = [
        scripted_table("F F F F F S 4 pass @1", seats=2, chance=first_deal(seed)) for seed in range(400)
    ]
    lost = Counter(events_of(table, LostCardSeen)[0].card for table in tables)
    assert 70 < lost[S] < 130
    assert {table.game.view(0).hand for table in tables} == {(F, F, F), (F, F, S)}


def test_a_seat_with_no_cards_is_out_and_the_next_to_its_left_starts():
    table = scripted_table(SEAT_ZERO_OUT)
    assert (table.game.view(0).cards_owned, table.game.view(0).starter) == ((0, 4, 4), 1)
    assert decision(play(table, "F F")) == (Phase.ADD, 1, moves("F S 1 2"))
    assert decision(play(table, "F 1"))[:2] == (Phase.BID, 1)


def test_the_start_goes_left_and_not_to_the_owner_of_the_skull():
    table = scripted_table(f"{OWN_SKULL} -F " * 2 + f"{OWN_SKULL} -S F F S 2 pass pass @2")
    assert (table.game.view(0).cards_owned, table.game.turn) == ((0, 4, 4), 1)


def test_the_last_seat_left_wins():
    table = scripted_table(SEAT_ZERO_OUT + " S F 1 pass -F" * 3 + " S F 1 pass -S")
    assert (table.game.over, table.game.winner, table.game.scores) == (True, 2, (0, 0, 0))


def test_the_winner_has_place_one_and_all_others_share_place_two():
    results = scripted_table(f"{SEAT_ZERO_OUT} F F 1 pass F F F 1 pass F F 1 pass").record().results
    assert [(seat.score, seat.place, seat.wins) for seat in results] == [(0, 2, 0), (1, 2, 0), (2, 1, 1)]
    assert [seat.contested for seat in results] == [False, False, True]


def test_the_tally_counts_cards_bids_bluffs_and_challenges():
    table = scripted_table("S F F F S F 1 2 3 pass pass @0 F F F 1 pass pass")
    assert table.setup.ruleset.tally_columns == ("placed", "bid", "bluffed", "challenged", "succeeded")
    assert [seat.tally for seat in table.record().results] == [
        ((2, 1, 0, 0, 0), (1, 0, 0, 0, 0)),
        ((2, 2, 1, 0, 0), (1, 0, 0, 0, 0)),
        ((2, 3, 0, 1, 1), (1, 1, 0, 1, 1)),
    ]


def test_a_bluff_is_a_bid_that_would_turn_the_seats_own_skull():
    results = scripted_table("S S F 1 pass 2 pass @1 F F F 1 pass pass F F F 1 pass pass").record().results
    assert [seat.tally[0] for seat in results] == [(1, 1, 1, 0, 0), (1, 0, 0, 0, 0), (1, 2, 0, 1, 0)]
