from itertools import permutations

import pytest

from tests.rules.skull_king.scripted import finish, play, scripted_table, trick_result


def bonus(trick):
    """Returns the bonus, and checks that the order of play does not change it."""
    (only,) = {trick_result(" ".join(order))["bonus"] for order in permutations(trick.split())}
    return only


@pytest.mark.parametrize(("suit", "points"), [("green", 10), ("yellow", 10), ("purple", 10), ("black", 20)])
def test_a_fourteen_is_worth_ten_and_the_black_one_twenty(suit, points):
    assert bonus(f"{suit}-14 {suit}-13") == points


def test_bonuses_add_up():
    assert bonus("green-14 yellow-14 black-14 pirate mermaid") == 60


def test_a_pirate_gets_twenty_for_each_mermaid():
    assert bonus("pirate mermaid mermaid pirate") == 40


def test_the_skull_king_gets_thirty_for_each_pirate():
    assert bonus("skull-king pirate pirate:rosie") == 60


def test_a_mermaid_gets_forty_for_the_skull_king_and_nothing_for_pirates():
    assert bonus("mermaid skull-king pirate mermaid") == 40


def test_a_special_card_that_captures_nothing_gets_nothing():
    assert bonus("mermaid mermaid green-1") == bonus("pirate pirate") == bonus("skull-king escape") == 0


def test_the_tigress_as_pirate_counts_on_both_sides():
    assert (bonus("tigress:pirate mermaid"), bonus("tigress:pirate skull-king")) == (20, 30)


def test_the_tigress_as_escape_is_worth_nothing():
    assert bonus("tigress:escape skull-king") == 0


def test_the_taker_gets_the_bonuses_of_all_its_tricks_with_its_own_fourteen():
    table = scripted_table("black-14 pirate", "green-1 mermaid", "green-2 green-3", bids=[2, 0, 0])
    play(table, "black-14 green-1 green-2 pirate mermaid green-3")
    assert finish(table) == (40 + 20 + 20, 20, 20)
