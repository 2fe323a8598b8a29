from collections import Counter

import pytest

from doubloon.skull_king import Rules
from doubloon_rules.skull_king import Game
from doubloon_rules.skull_king.deck import cards_dealt, deck
from tests.rules.skull_king.scripted import cards, scripted_table

NUMBERED = [f"{suit}-{number}" for suit in ("green", "yellow", "purple", "black") for number in range(1, 15)]
BASE = Counter(NUMBERED) + Counter({"escape": 5, "pirate": 5, "mermaid": 2, "skull-king": 1, "tigress": 1})


def names(**rules):
    return Counter(map(str, deck(Rules(**rules))))


def test_the_base_deck_has_four_suits_of_fourteen_and_fourteen_special_cards():
    assert names() == BASE


@pytest.mark.parametrize(
    ("rule", "added"), [("loot", {"loot": 2}), ("kraken", {"kraken": 1}), ("white_whale", {"white-whale": 1})]
)
def test_each_advanced_rule_adds_its_own_cards(rule, added):
    assert names(**{rule: True}) == BASE + Counter(added)


def test_with_abilities_five_named_pirates_replace_the_plain_ones():
    named = Counter(f"pirate:{name}" for name in ("rosie", "bendt", "rascal", "juanita", "harry"))
    assert names(pirate_abilities=True) == BASE - Counter(pirate=5) + named


@pytest.mark.parametrize("seats", range(2, 8))
def test_up_to_seven_seats_never_run_short(seats):
    assert [cards_dealt(Rules(), seats, number) for number in range(1, 11)] == list(range(1, 11))


@pytest.mark.parametrize(
    ("rules", "last_three"),
    [
        ({}, [8, 8, 8]),
        ({"kraken": True}, [8, 8, 8]),
        ({"loot": True}, [8, 9, 9]),
        ({"loot": True, "kraken": True, "white_whale": True}, [8, 9, 9]),
    ],
)
def test_eight_seats_get_eight_cards_from_seventy_and_nine_from_seventy_two(rules, last_three):
    assert [cards_dealt(Rules(**rules), 8, number) for number in (8, 9, 10)] == last_three


def test_a_short_deck_limits_the_hands_and_the_bids():
    game = Game(seats=8, seed=1, rules={"rounds": [10]})
    assert [len(game.view(seat).hand) for seat in range(8)] == [8] * 8
    assert game.legal_moves == tuple(range(9))


def test_hands_are_cut_from_the_top_in_seat_order_and_sorted():
    game = scripted_table("pirate green-2", "black-1 yellow-9", "purple-3 escape").game
    hands = [game.view(seat).hand for seat in range(3)]
    assert hands == [cards("green-2 pirate"), cards("yellow-9 black-1"), cards("purple-3 escape")]
