import pytest

from doubloon.skull_king import TrickEnded
from doubloon_rules.skull_king import trick_winner
from tests.rules.skull_king.scripted import cards, events_of, finish, play, scripted_table, trick_result


def destroyed(next_leader):
    return {"winner": None, "next_leader": next_leader, "bonus": 0}


def taken(winner, bonus=0):
    return {"winner": winner, "next_leader": winner, "bonus": bonus}


def test_nobody_takes_a_kraken_trick_or_its_bonuses():
    assert trick_result("black-14 pirate kraken skull-king") == destroyed(3)
    assert trick_winner(cards("green-1 kraken")) is None


@pytest.mark.parametrize(
    ("trick", "leader"),
    [("kraken green-2 yellow-9 green-3", 3), ("kraken escape escape", 1), ("kraken loot", 1)],
)
def test_whoever_would_have_taken_the_trick_leads_with_the_kraken_left_out(trick, leader):
    assert trick_result(trick) == destroyed(leader)


@pytest.mark.parametrize("trick", ["kraken white-whale", "white-whale kraken"])
def test_when_only_the_two_monsters_remain_the_tricks_leader_leads_again(trick):
    assert trick_result(trick) == destroyed(0)


def test_under_the_whale_the_highest_number_wins_whatever_its_suit():
    assert trick_result("green-3 black-8 skull-king yellow-9 white-whale") == taken(3)
    assert trick_result("white-whale pirate green-1") == taken(2)


def test_under_the_whale_the_earlier_of_equal_numbers_wins():
    assert trick_result("white-whale green-9 black-9") == taken(1)


def test_under_the_whale_fourteens_score_and_captures_do_not():
    assert trick_result("pirate skull-king green-14 black-14 white-whale") == taken(2, bonus=30)


def test_a_whale_trick_without_numbers_is_destroyed_and_led_on_by_usual_rank():
    assert trick_result("white-whale pirate skull-king mermaid") == destroyed(3)


def test_of_kraken_and_whale_only_the_later_acts():
    assert trick_result("kraken green-2 yellow-9 white-whale") == taken(2)
    assert trick_result("white-whale green-2 yellow-9 kraken") == destroyed(1)


def test_play_goes_on_after_a_trick_with_no_winner_and_it_counts_for_nobody():
    table = scripted_table(
        "green-1 yellow-9", "green-14 yellow-2", "kraken yellow-3", bids=[1, 0, 0], kraken=True
    )
    play(table, "green-1 green-14 kraken")
    assert events_of(table, TrickEnded) == [TrickEnded(winner=None, next_leader=1, bonus=0)]
    assert (table.game.turn, table.game.view(0).tricks_taken) == (1, (0, 0, 0))
    assert finish(table) == (20, 20, 20)
