import pytest

from doubloon.skull_king import CannonballsShown, Phase, RoundScored
from doubloon_rules import IllegalMove
from doubloon_rules.game import first_deal
from doubloon_rules.registry import Setup
from doubloon_rules.table import Table
from tests.rules.skull_king.scripted import answer, ask_judge, events_of, finish, scripted_table

# Seat 0 takes both tricks, and a 14 with them.
HANDS = "green-13 green-14", "green-1 green-2", "green-3 green-4"


def score(scoring, bid, tricks, **more):
    return ask_judge(scoring=scoring, cards_dealt=7, bid=bid, tricks=tricks, **more)["score"]


def test_an_exact_classic_bid_pays_twenty_a_trick_and_the_bonuses():
    assert (score("classic", 1, 1), score("classic", 3, 3, bonus=50)) == (20, 110)


@pytest.mark.parametrize(("tricks", "points"), [(0, -30), (2, -10), (4, -10), (7, -40)])
def test_a_missed_classic_bid_costs_ten_a_trick_and_pays_no_bonus(tricks, points):
    assert score("classic", 3, tricks, bonus=50) == points


@pytest.mark.parametrize(("tricks", "points"), [(0, 70), (1, -70), (5, -70)])
def test_a_classic_zero_bid_wins_or_loses_ten_for_each_card_dealt(tricks, points):
    assert score("classic", 0, tricks) == points


def test_a_zero_bid_goes_by_the_cards_dealt_and_never_by_the_rounds_number():
    table = Table(Setup.read("skull-king", 8, {}), first_deal(1))
    finish(table)
    last = events_of(table, RoundScored)[-1]
    assert (last.round, last.bids) == (10, (0,) * 8)
    assert set(last.points) == {80, -80}


@pytest.mark.parametrize(("tricks", "points"), [(3, 100), (2, 50), (4, 50), (1, 0), (5, 0)])
def test_rascal_scoring_pays_all_when_exact_and_half_when_off_by_one(tricks, points):
    assert score("rascal", 3, tricks, bonus=30) == points


def test_half_a_score_is_a_whole_number():
    assert type(score("rascal", 3, 2)) is int


def test_under_rascal_scoring_zero_is_a_bid_like_any_other():
    assert [score("rascal", 0, tricks) for tricks in range(3)] == [70, 35, 0]


@pytest.mark.parametrize(("tricks", "points"), [(3, 135), (2, 0), (4, 0), (6, 0)])
def test_a_cannonball_pays_fifteen_a_card_when_exact_and_else_nothing(tricks, points):
    assert score("rascal", 3, tricks, bonus=30, cannonball=True) == points


@pytest.mark.parametrize("scoring", ["classic", "rascal", "cannonball"])
@pytest.mark.parametrize(("bid", "tricks", "change"), [(3, 3, 20), (3, 2, -20), (3, 7, -20), (0, 1, -20)])
def test_a_wager_is_added_afterwards_in_every_row_and_never_halved(scoring, bid, tricks, change):
    assert score(scoring, bid, tricks, wager=20) - score(scoring, bid, tricks) == change


def test_without_the_rule_nobody_is_asked_about_a_cannonball():
    table = scripted_table(*HANDS, bids=[2, 0, 1], scoring="rascal")
    assert table.game.phase is Phase.PLAY
    assert finish(table) == (30, 20, 10)


def test_cannonballs_are_chosen_after_the_bids_are_shown_and_sealed_until_all_are_in():
    table = scripted_table(*HANDS, bids=[2, 0, 1], scoring="rascal", cannonball=True)
    answer(table, True, False)
    view = table.game.view(2)
    assert (view.phase, view.legal_moves) == (Phase.CANNONBALL, (False, True))
    assert (view.bids, view.cannonballs, events_of(table, CannonballsShown)) == ((2, 0, 1), (), [])
    with pytest.raises(IllegalMove, match="True or False"):
        table.apply_move(2)
    table.apply_move(True)
    assert events_of(table, CannonballsShown) == [CannonballsShown((True, False, True))]
    assert table.game.view(0).cannonballs == (True, False, True)
    assert finish(table) == (40, 20, 0)
