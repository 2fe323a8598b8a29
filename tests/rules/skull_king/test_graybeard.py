import pytest

from doubloon.skull_king import (
    CardPlayed,
    CardsDrawn,
    HandDealt,
    Phase,
    RoundStarted,
    TrickEnded,
    UndealtSeen,
)
from doubloon_rules import IllegalMove
from tests.rules.skull_king.scripted import answer, cards, events_of, finish, play, play_until, scripted_table

HANDS = "green-5 yellow-5", "green-9 yellow-9"


def order(table):
    return [event.seat for event in events_of(table, CardPlayed)]


def test_he_never_bids_or_scores_and_nobody_is_told_his_pile():
    table = scripted_table(*HANDS, graybeard="pirate pirate", bids=[0, 0])
    assert table.game.phase is Phase.PLAY
    assert [dealt.seat for dealt in events_of(table, HandDealt)] == [0, 1]
    assert finish(table) == (20, 20)
    with pytest.raises(ValueError, match="no seat 2"):
        table.game.view(2)


def test_he_plays_second_whichever_player_leads():
    table = scripted_table(*HANDS, graybeard="escape escape", bids=[0, 0])
    finish(table)
    assert order(table) == [0, 2, 1, 1, 2, 0]


def test_he_turns_his_top_card_and_ignores_the_suit():
    table = scripted_table(*HANDS, graybeard="purple-1 green-1", bids=[0, 0])
    play(table, "green-5")
    assert events_of(table, CardPlayed)[-1] == CardPlayed(2, *cards("purple-1"))


def test_his_tigress_is_an_escape():
    table = scripted_table(*HANDS, graybeard="tigress escape", bids=[0, 0])
    play(table, "green-5")
    assert events_of(table, CardPlayed)[-1] == CardPlayed(2, *cards("tigress:escape"))


def test_the_players_lead_the_first_trick_in_alternate_rounds():
    table = scripted_table(*HANDS, graybeard="escape escape", rounds=[2] * 4)
    finish(table)
    assert [start.leader for start in events_of(table, RoundStarted)] == [0, 1, 0, 1]


def test_after_his_trick_he_leads_to_whoever_led_the_rounds_first_trick():
    table = scripted_table(*HANDS, graybeard="pirate escape", rounds=[2, 2])
    finish(table)
    assert order(table) == [0, 2, 1, 2, 0, 1, 1, 2, 0, 2, 1, 0]


def test_he_leads_after_a_destroyed_trick_that_he_would_have_taken():
    table = scripted_table(
        "green-5 yellow-5", "kraken yellow-9", graybeard="pirate escape", bids=[0, 0], kraken=True
    )
    play(table, "green-5 kraken")
    assert events_of(table, TrickEnded) == [TrickEnded(winner=None, next_leader=2, bonus=0)]
    assert (table.game.view(0).leader, table.game.turn) == (2, 0)


def test_his_card_sets_the_suit():
    table = scripted_table("escape yellow-5", HANDS[1], graybeard="yellow-1 escape", bids=[0, 0])
    play(table, "escape")
    assert table.game.legal_moves == cards("yellow-9")


def test_his_cards_give_bonuses():
    table = scripted_table("skull-king", "green-1", graybeard="pirate", bids=[1, 0])
    assert finish(table) == (50, 10)


def test_his_kraken_acts():
    assert finish(scripted_table("skull-king", "green-1", graybeard="kraken", bids=[0, 0], kraken=True)) == (
        10,
        10,
    )


@pytest.mark.parametrize("pirate", ["rosie", "bendt", "rascal", "juanita", "harry"])
def test_he_uses_no_ability(pirate):
    table = scripted_table(*HANDS, graybeard=f"pirate:{pirate} escape", bids=[0, 0], pirate_abilities=True)
    play_until(table, lambda game: game.view(0).past_tricks)
    assert table.game.phase is Phase.PLAY
    assert not events_of(table, (CardsDrawn, UndealtSeen))


def test_rosie_cannot_name_him():
    table = scripted_table("pirate:rosie green-1", HANDS[1], graybeard="escape escape", pirate_abilities=True)
    answer(table, 0, 0, *cards("pirate:rosie green-9"))
    assert table.game.legal_moves == (0, 1)
    with pytest.raises(IllegalMove, match="one of the players' seats"):
        table.apply_move(2)
