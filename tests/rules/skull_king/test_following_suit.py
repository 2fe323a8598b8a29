import pytest

from doubloon.skull_king import Card
from doubloon_rules import IllegalMove
from tests.rules.skull_king.scripted import ask_judge, cards, play, scripted_table

HAND = "green-2 yellow-3 black-5"


def legal(trick, hand=HAND):
    """Returns the legal cards, and checks that the judge agrees with a game in which the trick is played."""
    judged = " ".join(ask_judge(trick=trick.split(), hand=hand.split())["legal"])
    if trick and hand == HAND:
        spare = (f"purple-{number}" for number in range(14, 0, -1))
        hands = [f"{card.undeclared} {next(spare)} {next(spare)}" for card in cards(trick)]
        hands += [HAND, "green-11 green-12 green-13"]
        table = scripted_table(*hands, bids=[0] * len(hands), kraken=True, white_whale=True, loot=True)
        play(table, trick)
        assert table.game.legal_moves == cards(judged)
    return judged


def test_any_card_may_lead():
    assert legal("") == HAND


def test_a_numbered_lead_sets_the_suit():
    assert legal("yellow-9") == "yellow-3"


def test_trump_may_not_be_played_while_holding_the_suit():
    assert legal("green-9") == "green-2"


def test_trump_that_is_led_must_be_followed():
    assert legal("black-9") == "black-5"


def test_without_the_suit_any_card_may_be_played():
    assert legal("purple-1") == HAND


def test_the_suit_comes_from_the_first_number_and_not_the_latest():
    assert legal("green-9 yellow-9 black-9") == "green-2"


def test_special_cards_may_always_be_played():
    specials = "escape loot mermaid pirate skull-king kraken white-whale"
    assert legal("green-9", f"{HAND} {specials}") == f"green-2 {specials}"


@pytest.mark.parametrize("lead", ["escape", "loot", "tigress:escape", "escape loot escape"])
def test_escapes_pass_the_lead_on(lead):
    assert legal(lead) == HAND
    assert legal(f"{lead} yellow-9") == "yellow-3"


@pytest.mark.parametrize("escapes", ["", "escape"])
@pytest.mark.parametrize(
    "lead", ["pirate", "mermaid", "skull-king", "tigress:pirate", "kraken", "white-whale"]
)
def test_any_other_special_lead_leaves_no_suit_also_after_escapes(escapes, lead):
    assert legal(f"{escapes} {lead} yellow-9") == HAND


@pytest.mark.parametrize("later", ["pirate", "kraken", "white-whale"])
def test_once_set_the_suit_stays(later):
    assert legal(f"yellow-9 {later}") == "yellow-3"


def test_the_tigress_is_listed_in_both_ways():
    assert legal("green-9", "green-2 black-5 tigress") == "green-2 tigress:escape tigress:pirate"


def test_the_list_is_sorted_and_has_no_repeats():
    hand = "skull-king tigress escape green-10 escape green-9 tigress green-9"
    assert legal("", hand) == "green-9 green-10 escape tigress:escape tigress:pirate skull-king"


@pytest.mark.parametrize(
    ("move", "rule"),
    [
        (Card("black-5"), "black-5 does not follow suit: green was led"),
        (Card("green-7"), "green-7 is not in the hand"),
        (Card("tigress"), "The Tigress must be declared"),
        ("green-2", "'green-2' is not a Card"),
    ],
)
def test_a_refusal_gives_the_card_the_rule_and_the_legal_cards(move, rule):
    table = scripted_table(
        "green-9 escape escape", "green-2 black-5 tigress", "pirate pirate pirate", bids=[0, 0, 0]
    )
    play(table, "green-9")
    with pytest.raises(
        IllegalMove, match=f"{rule}.*legal cards are: green-2, tigress:escape, tigress:pirate"
    ):
        table.apply_move(move)


@pytest.mark.parametrize(("played", "left"), [("tigress:pirate", "escape"), ("escape", "tigress")])
def test_the_card_played_leaves_the_hand(played, left):
    table = scripted_table("escape tigress", "green-1 green-2", "green-3 green-4", bids=[0, 0, 0])
    play(table, played)
    assert table.game.view(0).hand == cards(left)
