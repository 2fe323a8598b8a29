import pytest

from doubloon.skull_king import BidsShown, CardPlayed, HandDealt, Phase, RoundScored, RoundStarted, TrickEnded
from doubloon_rules import IllegalMove
from doubloon_rules.game import first_deal
from doubloon_rules.registry import Setup
from doubloon_rules.skull_king import Game
from doubloon_rules.table import Table
from tests.rules.skull_king.scripted import answer, cards, events_of, finish, play, play_until, scripted_table

HANDS = "green-1 yellow-9", "green-14 yellow-2", "green-3 yellow-4"


def whole_game(seats, **rules):
    table = Table(Setup.read("skull-king", seats, rules), first_deal(1))
    finish(table)
    return table


def test_the_base_game_deals_one_card_more_in_each_of_ten_rounds():
    table = whole_game(4)
    assert [(start.round, start.cards_dealt) for start in events_of(table, RoundStarted)] == [
        (number, number) for number in range(1, 11)
    ]
    assert len(table.record().moves) == 260 == table.setup.ruleset.estimated_moves(4, table.setup.rules)


def test_any_list_of_hand_sizes_can_be_played():
    assert [start.cards_dealt for start in events_of(whole_game(3, rounds=[5, 1, 5]), RoundStarted)] == [
        5,
        1,
        5,
    ]


def test_each_round_has_a_fresh_shuffle_of_the_whole_deck():
    first, second = whole_game(3, rounds=[5, 5]).record().shuffles.values()
    assert first != second
    assert sorted(first) == sorted(second) == list(range(70))


def test_seat_zero_leads_round_one_and_the_deal_moves_left():
    assert [start.leader for start in events_of(whole_game(3, rounds=[2] * 5), RoundStarted)] == [
        0,
        1,
        2,
        0,
        1,
    ]


def test_while_bidding_the_view_names_the_leader_of_the_first_trick():
    table = scripted_table(*HANDS, rounds=[2, 2])
    play_until(table, lambda game: game.round == 2)
    assert (table.game.phase, table.game.view(0).leader) == (Phase.BID, 1)
    answer(table, 0, 0, 0)
    assert table.game.turn == 1


@pytest.mark.parametrize("bid", [-1, 3, None, "1"])
def test_a_bid_runs_from_zero_to_the_cards_dealt(bid):
    table = scripted_table(*HANDS)
    with pytest.raises(IllegalMove, match=rf"from 0 to the cards dealt, so {bid!r} .* are: 0, 1, 2\."):
        table.apply_move(bid)


def test_a_round_begins_with_a_clear_table():
    table = scripted_table(*HANDS, rounds=[2, 2], scoring="rascal", cannonball=True)
    play_until(table, lambda game: game.round == 2)
    view = table.game.view(0)
    assert view.bids == view.cannonballs == view.trick == view.past_tricks == ()
    assert (view.tricks_taken, view.seats, view.rules) == ((0, 0, 0), 3, table.setup.rules)


def test_bids_are_sealed_until_all_are_in():
    table = scripted_table(*HANDS, bids=[2, 1])
    assert [table.game.view(seat).bids for seat in range(3)] == [(), (), ()]
    assert not events_of(table, BidsShown)
    table.apply_move(0)
    assert table.game.view(1).bids == (2, 1, 0)


def test_play_goes_clockwise_and_the_winner_of_a_trick_leads_the_next():
    table = scripted_table(*HANDS, bids=[0, 0, 0])
    play(table, "green-1 green-14 green-3 yellow-2")
    view = table.game.view(2)
    assert (view.turn, view.leader, view.tricks_taken) == (2, 1, (0, 1, 0))
    assert view.past_tricks == (tuple(enumerate(cards("green-1 green-14 green-3"))),)
    assert view.trick == ((1, *cards("yellow-2")),)


def test_a_forced_card_is_asked_for_too():
    table = scripted_table("green-1", "green-2", "green-3", bids=[0, 0, 0])
    assert table.game.legal_moves == cards("green-1")


def test_only_the_seat_to_move_has_legal_moves():
    game = scripted_table(*HANDS, bids=[0]).game
    assert [game.view(seat).legal_moves for seat in range(3)] == [(), (0, 1, 2), ()]


def test_the_rounds_points_add_up():
    table = scripted_table("green-1", "green-2", "green-3", rounds=[1, 1], bids=[0, 1, 1])
    play(table, "green-1 green-2 green-3")
    assert table.game.scores == (10, -10, 20)
    answer(table, 0, 0, 0)
    assert finish(table) == (20, 0, 10)


def test_a_round_is_told_from_the_deal_to_the_score():
    table = scripted_table("green-1", "green-14", "green-3", bids=[0, 1, 1])
    finish(table)
    dealt = cards("green-1 green-14 green-3")
    assert table.events == [
        RoundStarted(round=1, cards_dealt=1, leader=0),
        *(HandDealt(seat, (card,)) for seat, card in enumerate(dealt)),
        BidsShown((0, 1, 1)),
        *(CardPlayed(seat, card) for seat, card in enumerate(dealt)),
        TrickEnded(winner=1, next_leader=1, bonus=10),
        RoundScored(1, bids=(0, 1, 1), tricks_taken=(0, 1, 0), points=(10, 30, -10), scores=(10, 30, -10)),
    ]


def test_the_tally_has_a_line_of_the_score_sheet_for_each_round():
    table = scripted_table(*HANDS, bids=[0, 1, 0])
    finish(table)
    assert table.setup.ruleset.tally_columns == ("cards", "bid", "tricks", "bonus", "points")
    assert table.record().results[1].tally == ((2, 1, 1, 10, 30),)


def test_a_seed_gives_the_same_cards_and_no_seed_gives_fresh_ones():
    def hand(seed):
        return Game(seed=seed, rules={"rounds": [10]}).view(0).hand

    assert hand(1) == hand(1) != hand(2)
    assert hand(None) != hand(None)
