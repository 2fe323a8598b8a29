import pytest

from doubloon.skull_king import AllianceMade
from tests.rules.skull_king.scripted import events_of, finish, play, scripted_table, trick_result


def one_trick(trick, bids, **rules):
    table = scripted_table(*trick.split(), bids=bids, loot=True, **rules)
    return finish(table), [(made.seat, made.ally) for made in events_of(table, AllianceMade)]


def test_loot_ranks_as_an_escape_and_can_take_a_trick_of_them():
    assert [trick_result(trick)["winner"] for trick in ("loot escape", "escape loot", "loot green-1")] == [
        0,
        0,
        1,
    ]


def test_an_alliance_pays_twenty_to_both_when_both_bids_are_exact():
    assert one_trick("green-1 loot green-2", [0, 0, 1]) == ((10, 30, 40), [(1, 2)])


@pytest.mark.parametrize(("bids", "scores"), [([0, 1, 1], (10, -10, 20)), ([0, 0, 0], (10, 10, -10))])
def test_an_alliance_pays_neither_when_one_misses(bids, scores):
    assert one_trick("green-1 loot green-2", bids) == (scores, [(1, 2)])


def test_an_alliance_is_never_halved():
    assert one_trick("green-1 loot green-2", [0, 0, 1], scoring="rascal")[0] == (10, 30, 30)
    assert one_trick("green-1 loot green-2", [0, 1, 1], scoring="rascal")[0] == (10, 5, 10)


def test_each_loot_is_one_alliance():
    assert one_trick("loot loot green-2", [0, 0, 1]) == ((30, 30, 60), [(0, 2), (1, 2)])


def test_two_seats_can_be_allied_twice():
    table = scripted_table("loot loot", "pirate pirate", "green-1 green-2", bids=[0, 2, 0], loot=True)
    play(table, "loot pirate green-1 pirate green-2 loot")
    assert table.game.scores == (60, 80, 20)


def test_loot_that_takes_its_own_trick_makes_no_alliance():
    assert one_trick("loot escape escape", [1, 0, 0]) == ((20, 10, 10), [])


def test_a_second_loot_allies_with_the_loot_that_takes_the_trick():
    assert one_trick("loot loot escape", [1, 0, 0]) == ((40, 30, 10), [(1, 0)])


def test_a_destroyed_trick_makes_no_alliance():
    assert one_trick("loot green-1 kraken", [0, 0, 0], kraken=True) == ((10, 10, 10), [])


def test_loot_allies_under_the_whale():
    assert one_trick("loot green-1 white-whale", [0, 1, 0], white_whale=True) == ((30, 40, 10), [(0, 1)])
