import pytest

from doubloon.skull_king import (
    BidAdjusted,
    Card,
    CardDiscarded,
    CardsDrawn,
    LeaderChosen,
    Phase,
    UndealtSeen,
    WagerMade,
)
from doubloon_rules import IllegalMove
from doubloon_rules.skull_king.deck import deck
from tests.rules.skull_king.scripted import answer, cards, events_of, finish, play, play_until, scripted_table

PIRATES = [f"pirate:{name}" for name in ("rosie", "bendt", "rascal", "juanita", "harry")]


def after(pirate, third="green-2", bid=1, undealt="tigress black-3 black-4", **rules):
    """Returns a table where seat 1 played this in the first of two tricks. Seat 0 has the best card left."""
    hands = "green-1 yellow-9", f"{Card(pirate).undeclared} yellow-1", f"{third} yellow-2"
    table = scripted_table(*hands, undealt=undealt, bids=[1, bid, 0], pirate_abilities=True, **rules)
    play(table, f"green-1 {pirate} {third}")
    return table


def no_ability_acted(table):
    return table.game.phase in (Phase.PLAY, Phase.BID) and not events_of(table, (CardsDrawn, UndealtSeen))


def decision(table):
    return table.game.phase, table.game.turn, table.game.legal_moves


def eight_seat_table(first_trick, **rules):
    """Returns a table with eight hands of nine, at which each seat has played one of these cards."""
    rules |= {"pirate_abilities": True}
    rest = [str(card) for card in deck(scripted_table("escape", "escape", "escape", **rules).setup.rules)]
    for name in first_trick.split():
        rest.remove(name)
    hands = [" ".join([name, *(rest.pop() for _ in range(8))]) for name in first_trick.split()]
    table = scripted_table(*hands, bids=[0] * 8, **rules)
    play(table, first_trick)
    return table


BENDT_OF_EIGHT = "pirate:bendt " + " ".join(f"black-{number}" for number in range(1, 8))


@pytest.mark.parametrize("pirate", PIRATES)
@pytest.mark.parametrize("spoiler", ["skull-king", "kraken", "white-whale"])
def test_no_ability_acts_when_the_pirate_does_not_take_the_trick(pirate, spoiler):
    assert no_ability_acted(after(pirate, spoiler, kraken=True, white_whale=True))


def test_the_tigress_has_no_ability():
    assert no_ability_acted(after("tigress:pirate", undealt=""))


def test_of_two_pirates_only_the_taker_acts():
    assert decision(after("pirate:rascal", "pirate:rosie"))[:2] == (Phase.WAGER, 1)


@pytest.mark.parametrize("pirate", PIRATES[:4])
def test_after_the_last_trick_only_harry_acts(pirate):
    table = scripted_table(pirate, "green-1", "green-2", bids=[1, 0, 0], pirate_abilities=True, rounds=[1, 1])
    play(table, f"{pirate} green-1 green-2")
    assert table.game.round == 2
    assert no_ability_acted(table)


def test_harry_acts_after_the_last_trick_and_before_the_score():
    table = scripted_table("pirate:harry", "green-1", "green-2", bids=[0, 0, 0], pirate_abilities=True)
    answer(table, *cards("pirate:harry green-1 green-2"), 1)
    assert table.game.scores == (20, 10, 10)


@pytest.mark.parametrize("leader", range(3))
def test_rosie_names_the_next_leader_herself_included(leader):
    table = after("pirate:rosie")
    assert decision(table) == (Phase.CHOOSE_LEADER, 1, (0, 1, 2))
    table.apply_move(leader)
    assert decision(table)[:2] == (Phase.PLAY, leader)
    assert events_of(table, LeaderChosen) == [LeaderChosen(seat=1, leader=leader)]


def test_bendt_draws_the_next_two_undealt_cards():
    table = after("pirate:bendt")
    assert decision(table) == (Phase.DISCARD, 1, cards("yellow-1 black-3 tigress"))
    assert events_of(table, CardsDrawn) == [CardsDrawn(1, cards("black-3 tigress"))]


def test_bendt_may_discard_any_cards_and_not_only_those_he_drew():
    table = after("pirate:bendt")
    play(table, "yellow-1 tigress")
    assert decision(table) == (Phase.PLAY, 1, cards("black-3"))
    assert events_of(table, CardDiscarded) == [CardDiscarded(1, card) for card in cards("yellow-1 tigress")]
    seen = [(view.drawn, view.discarded) for view in map(table.game.view, range(3))]
    assert seen == [((), ()), (cards("black-3 tigress"), cards("yellow-1 tigress")), ((), ())]


def test_bendts_choices_have_no_repeats_and_a_discard_takes_one_of_a_pair():
    table = after("pirate:bendt", undealt="escape escape")
    assert table.game.legal_moves == cards("yellow-1 escape")
    play(table, "escape")
    assert table.game.view(1).hand == cards("yellow-1 escape")


def test_the_tigress_is_discarded_undeclared():
    with pytest.raises(IllegalMove, match="discarded undeclared"):
        play(after("pirate:bendt"), "tigress:escape")


def test_with_one_card_left_bendt_draws_one_and_discards_one():
    table = eight_seat_table(BENDT_OF_EIGHT, loot=True, kraken=True)
    assert len(table.game.view(0).drawn) == 1
    table.apply_move(table.game.legal_moves[0])
    assert (table.game.phase, len(table.game.view(0).hand)) == (Phase.PLAY, 8)


def test_with_no_card_left_bendt_is_not_asked():
    assert no_ability_acted(eight_seat_table(BENDT_OF_EIGHT, loot=True))


@pytest.mark.parametrize(("bid", "wager", "points"), [(1, 0, 20), (1, 10, 30), (1, 20, 40), (2, 20, -30)])
def test_the_rascals_wager_is_won_on_an_exact_bid_and_else_lost(bid, wager, points):
    table = after("pirate:rascal", bid=bid)
    assert decision(table) == (Phase.WAGER, 1, (0, 10, 20))
    assert table.game.view(0).wagers == ()
    table.apply_move(wager)
    assert table.game.view(0).wagers == (0, wager, 0)
    assert events_of(table, WagerMade) == [WagerMade(1, wager)]
    assert finish(table) == (20, points, 20)


def test_juanita_alone_sees_the_undealt_cards_in_sorted_order():
    table = after("pirate:juanita")
    seen = table.game.view(1).undealt_seen
    dealt = cards("green-1 yellow-9 pirate:juanita yellow-1 green-2 yellow-2")
    assert list(seen) == sorted(card for card in deck(table.setup.rules) if card not in dealt)
    assert events_of(table, UndealtSeen) == [UndealtSeen(1, seen)]
    assert table.game.view(0).undealt_seen == ()
    assert decision(table)[:2] == (Phase.PLAY, 1)


def test_juanita_sees_neither_bendts_cards_nor_graybeards():
    hands = "pirate:bendt pirate:juanita green-1", "green-2 green-3 green-4"
    pile, drawn = "yellow-1 yellow-2 yellow-3", "black-1 black-2"
    table = scripted_table(*hands, graybeard=pile, undealt=drawn, bids=[0, 0], pirate_abilities=True)
    play(table, "pirate:bendt green-2 black-1 green-1 pirate:juanita green-3")
    seen = table.game.view(0).undealt_seen
    assert len(seen) == 70 - 9 - 2
    assert set(seen).isdisjoint(cards(f"{pile} {drawn} green-1"))


@pytest.mark.parametrize(("bid", "changes"), [(0, (0, 1)), (1, (-1, 0, 1)), (2, (-1, 0))])
def test_harry_moves_the_bid_by_one_within_zero_and_the_cards_dealt(bid, changes):
    assert decision(after("pirate:harry", bid=bid)) == (Phase.ADJUST_BID, 1, changes)


@pytest.mark.parametrize(("bid", "change", "points"), [(0, 1, 20), (1, -1, -20), (2, -1, 20), (2, 0, -10)])
def test_harrys_new_bid_is_scored_also_to_or_from_zero(bid, change, points):
    table = after("pirate:harry", bid=bid)
    table.apply_move(change)
    assert table.game.view(0).bids == (1, bid + change, 0)
    assert events_of(table, BidAdjusted) == [BidAdjusted(1, change, bid + change)]
    assert finish(table) == (20, points, 20)


def test_wager_and_alliance_are_judged_against_the_final_bid():
    hands = "pirate:rascal pirate:harry", "loot green-1", "green-2 green-3"
    table = scripted_table(*hands, bids=[1, 0, 0], pirate_abilities=True, loot=True)
    answer(table, *cards("pirate:rascal loot green-2"), 10, *cards("pirate:harry green-1 green-3"), 1)
    assert table.game.scores == (40 + 10 + 20, 20 + 20, 20)


@pytest.mark.parametrize("pirate", ["pirate:bendt", "pirate:rascal", "pirate:juanita"])
def test_nothing_of_an_ability_lasts_into_the_next_round(pirate):
    table = after(pirate, rounds=[2, 2])
    play_until(table, lambda game: game.round == 2)
    view = table.game.view(1)
    assert view.drawn == view.discarded == view.wagers == view.undealt_seen == ()
