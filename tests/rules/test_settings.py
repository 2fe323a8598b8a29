import json
import re
from dataclasses import dataclass

import pytest

from doubloon.skull_king import Rules
from doubloon_common.errors import BadInput
from doubloon_rules.registry import GAMES, Setup
from doubloon_rules.settings import read_rules
from doubloon_rules.skull_king import Game


def read(*words, seats=4, **rules):
    return Setup.read("skull-king", seats, rules, words).rules


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"krakken": True}, "Unknown rule 'krakken'. Did you mean 'kraken'?"),
        ({"kraken": "yes"}, "The rule kraken must be true or false, not 'yes'"),
        ({"kraken": 1}, "The rule kraken must be true or false, not 1"),
        ({"scoring": True}, "The rule scoring must be a word, such as 'classic'"),
        ({"scoring": "rascle"}, "Unknown scoring 'rascle'. Did you mean 'rascal'?"),
        ({"cannonball": True}, "The rule cannonball needs Rascal scoring"),
        ({"loot": True, "seats": 2}, "The rule loot cannot be played with two seats"),
        ({"rounds": 5}, "The rule rounds must be a list of whole numbers, as in [1, 2, 3], not 5"),
        ({"rounds": [1, True]}, "The rule rounds must be a list of whole numbers"),
        ({"rounds": [2.5]}, "The rule rounds must be a list of whole numbers"),
        ({"rounds": []}, "The rule rounds must list 1 to 100 hand sizes, not 0"),
        ({"rounds": [1] * 101}, "1 to 100 hand sizes, not 101"),
        ({"rounds": [3, 0]}, "The rule rounds lists hand sizes from 1 to 10, not 0"),
        ({"rounds": [11]}, "from 1 to 10, not 11"),
        ({"white_whale": True, "White-Whale": False}, "The rule white_whale is given twice"),
    ],
)
def test_a_bad_rule_is_refused_by_name(rules, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        read(**rules)


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("kraken", "The rule kraken needs a value, as in kraken=true"),
        ("rounds", "as in rounds=1,2,3"),
        ("scoring", "as in scoring=classic"),
        ("kraken=maybe", "must be true or false, not 'maybe'"),
        ("rounds=5,x", "must be a list of whole numbers"),
        ("scoring=5", "Unknown scoring '5'"),
        ("=true", "Unknown rule ''"),
    ],
)
def test_a_badly_typed_rule_is_refused_by_name(word, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        read(word)


@pytest.mark.parametrize("game", ["skull-king", "skull"])
@pytest.mark.parametrize("seats", [1, 9, 4.0, "4", None])
def test_a_table_has_two_to_eight_seats(game, seats):
    with pytest.raises(BadInput, match=f"2 to 8 seats, not {seats!r}"):
        Setup.read(game, seats, {})


def test_skull_has_no_variants():
    with pytest.raises(BadInput, match=r"Unknown rule 'kraken'\. There are none"):
        Setup.read("skull", 4, {"kraken": True})


def test_a_game_is_found_in_any_letter_case_or_else_its_nearest_spelling_is_given():
    assert {Setup.read(name, 4, {}).game for name in ("Skull King", "SKULL_KING")} == {"skull-king"}
    with pytest.raises(BadInput, match="Did you mean 'skull-king'"):
        Setup.read("skullking", 4, {})


def test_a_hundred_rounds_of_ten_are_allowed():
    assert read(rounds=[10] * 100).rounds == (10,) * 100


@pytest.mark.parametrize("text", ["5,5,3", "[5, 5, 3]", "5 5 3", '"5,5,3"'])
def test_rounds_can_be_typed_in_the_usual_ways(text):
    assert read(f"rounds={text}").rounds == (5, 5, 3)


def test_booleans_can_be_typed_in_the_usual_ways():
    assert all(read(f"kraken={text}").kraken for text in ("true", "True", "yes", "ON", "1"))
    assert not any(read(f"kraken={text}", kraken=True).kraken for text in ("false", "no", "off", "0"))


def test_the_last_typed_rule_wins_however_the_others_were_spelled():
    rules = read("scoring=classic", "Scoring = Rascal", "white_whale=no", **{"White-Whale": True})
    assert rules == Rules(scoring="rascal")


def test_a_setup_survives_json():
    setup = Setup.read("skull-king", 5, {"loot": True, "rounds": [3, 4]})
    stored = json.loads(json.dumps(setup.as_dict()))
    assert (stored, Setup.read(**stored)) == (setup.as_dict(), setup)


def test_a_welcome_names_the_protocol_the_game_the_seats_and_the_rules():
    welcome = Setup.read("skull-king", 5, {"loot": True}).welcome()
    assert (welcome.protocol_version, welcome.game, welcome.seats) == (1, "skull-king", 5)
    assert welcome.skull_king.loot


def test_a_game_may_have_a_rule_that_is_a_number():
    @dataclass
    class Limits:
        target: int = 2

    assert read_rules(Limits, {}, ["target=3"]) == Limits(3)
    with pytest.raises(BadInput, match="target must be a whole number, such as 2, not 'many'"):
        read_rules(Limits, {}, ["target=many"])


def test_the_simulator_takes_rules_as_a_dict_or_as_rules_and_checks_both():
    assert Game(rules={"kraken": True}).rules == Game(rules=Rules(kraken=True)).rules == Rules(kraken=True)
    with pytest.raises(BadInput, match="needs Rascal scoring"):
        Game(rules=Rules(cannonball=True))


@pytest.mark.parametrize("rules", ["kraken", ["kraken"], Rules])
def test_rules_in_any_other_form_are_refused(rules):
    with pytest.raises(BadInput, match="Give the rules as a dict"):
        Game(rules=rules)


@pytest.mark.parametrize(
    ("counts", "usual", "for_two_bots", "checked_at"),
    [(range(2, 9), 4, 2, [4, 2, 8]), (range(2, 4), 3, 2, [3, 2]), (range(5, 7), 5, 5, [5, 6])],
)
def test_the_usual_table_is_as_near_four_seats_as_a_game_allows(
    counts, usual, for_two_bots, checked_at, monkeypatch
):
    ruleset = GAMES["skull"]
    monkeypatch.setattr(ruleset.game, "_seat_counts", counts)
    assert (ruleset.game().seats, ruleset.default_seats(12), ruleset.default_seats(2)) == (
        usual,
        usual,
        for_two_bots,
    )
    assert list(ruleset.check_tables()) == checked_at
