from itertools import permutations

import pytest

from doubloon_rules.skull_king import trick_winner
from doubloon_rules.skull_king.tricks import judge_trick
from tests.rules.skull_king.scripted import cards


def winner(trick):
    return trick_winner(cards(trick))


def winners_in_any_order(trick):
    return {str(order[trick_winner(order)]) for order in permutations(cards(trick))}


def test_a_mermaid_takes_the_skull_king_whatever_else_is_there():
    assert winners_in_any_order("skull-king pirate mermaid black-14 tigress:pirate") == {"mermaid"}


def test_the_skull_king_beats_pirates_and_numbers():
    assert winners_in_any_order("skull-king pirate black-14 escape") == {"skull-king"}


def test_a_pirate_beats_mermaids_and_numbers():
    assert winners_in_any_order("pirate mermaid black-14 escape") == {"pirate"}


def test_a_mermaid_beats_black():
    assert winners_in_any_order("mermaid black-14 green-14 escape") == {"mermaid"}


def test_the_highest_black_card_beats_the_other_suits():
    assert winners_in_any_order("black-1 black-2 green-14 yellow-13") == {"black-2"}


def test_without_trump_the_highest_card_of_the_first_suit_wins():
    assert winner("yellow-3 green-14 yellow-5 purple-13 yellow-4") == 2
    assert winner("escape purple-1 green-14") == 1


def test_any_number_beats_escapes():
    assert winners_in_any_order("escape green-1 tigress:escape loot") == {"green-1"}


@pytest.mark.parametrize(
    ("trick", "position"),
    [
        ("escape escape tigress:escape", 0),
        ("green-1 pirate pirate", 1),
        ("green-1 tigress:pirate pirate", 1),
        ("pirate:harry pirate:rosie", 0),
        ("green-1 mermaid mermaid", 1),
        ("skull-king mermaid mermaid", 1),
        ("green-5 green-5", 0),
    ],
)
def test_among_equal_cards_the_earlier_wins(trick, position):
    assert winner(trick) == position


def test_the_tigress_is_what_she_was_declared():
    assert winner("mermaid tigress:pirate") == 1
    assert winner("green-1 tigress:escape") == 0


@pytest.mark.parametrize(
    ("trick", "words"),
    [
        ("green-1 green-2", "suit led"),
        ("green-1 black-2", "trump"),
        ("mermaid skull-king", "captures the Skull King"),
        ("green-1 kraken", "Kraken"),
        ("escape white-whale", "no card with any power"),
        ("green-1 white-whale", "highest number"),
    ],
)
def test_a_tricks_result_names_the_rule_that_decided_it(trick, words):
    assert words in judge_trick(cards(trick)).reason


@pytest.mark.parametrize(
    ("given", "advice"), [((), "one or more"), (["pirate"], "one or more"), (cards("tigress"), "Declare")]
)
def test_trick_winner_refuses_input_that_is_not_a_trick(given, advice):
    with pytest.raises(ValueError, match=advice):
        trick_winner(given)
