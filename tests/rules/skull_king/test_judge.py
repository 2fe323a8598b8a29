import json
import re
from pathlib import Path

import pytest

from doubloon_common.errors import BadInput
from doubloon_rules.registry import GAMES
from tests.rules.skull_king.scripted import ask_judge, trick_result

PAGE = (Path(__file__).parents[3] / "docs/reference/skull-king.md").read_text(encoding="utf-8")
SCORE = {"scoring": "rascal", "cards_dealt": 6, "bid": 3, "tricks": 3}


def test_the_questions_on_the_rules_page_get_the_answers_shown():
    examples = re.findall(r"^\| `(\{.*\})` \| `(\{.*\})` \|$", PAGE, re.MULTILINE)
    assert len(examples) >= 3
    for question, answer in examples:
        assert ask_judge(**json.loads(question)) == json.loads(answer)


def test_the_worked_tricks_on_the_rules_page_are_right():
    examples = re.findall(r"^\| `([a-z0-9: -]+)` \| (`\S+`|nobody) \| (\d+) \|", PAGE, re.MULTILINE)
    assert len(examples) >= 10
    for trick, taker, bonus in examples:
        found = trick_result(trick)
        assert taker == ("nobody" if found["winner"] is None else f"`{trick.split()[found['winner']]}`")
        assert found["bonus"] == int(bonus)


def test_a_cannonball_can_be_asked_for_in_two_ways():
    assert (
        ask_judge(**SCORE, cannonball=True) == ask_judge(**SCORE | {"scoring": "cannonball"}) == {"score": 90}
    )


def test_scoring_is_classic_unless_it_is_given():
    assert ask_judge(cards_dealt=10, bid=10, tricks=10, bonus=1000) == {"score": 1200}


def test_unknown_keys_are_ignored_and_so_is_letter_case():
    assert ask_judge(cards=["Green-1", " PIRATE"], id=7)["winner"] == 1
    assert ask_judge(**SCORE | {"scoring": " Rascal", "note": None}) == {"score": 60}


def test_a_position_need_not_be_reachable():
    assert trick_result("pirate " * 99 + "skull-king") == {"winner": 99, "next_leader": 99, "bonus": 2970}


@pytest.mark.parametrize(
    ("question", "advice"),
    [
        (["pirate"], 'a JSON object, not ["pirate"]'),
        ({}, 'Give "cards" for who takes a trick'),
        ({"cards": ["pirate"], "hand": ["pirate"]}, '"cards" and "hand" belong to different questions'),
        ({"cards": []}, '"cards" is empty'),
        ({"cards": "pirate"}, 'list of names, like ["green-14", "pirate"], not "pirate"'),
        ({"cards": [["pirate"]]}, "list of names"),
        ({"cards": None}, "not null"),
        ({"cards": ["pirat"]}, "In \"cards\": No card is called 'pirat'. Did you mean 'pirate'?"),
        ({"cards": ["x" * 100_000]}, "No card is called"),
        ({"cards": [7] * 100_000}, "7, 7,..."),
        ({"cards": ["escape"] * 101}, "lists 101 cards. The limit is 100"),
        ({"cards": ["tigress"]}, 'Write "tigress:pirate" or "tigress:escape"'),
        ({"trick": ["tigress"], "hand": ["escape"]}, '"trick" holds an undeclared Tigress'),
        ({"trick": [], "hand": ["tigress:pirate"]}, 'write "tigress"'),
        ({"trick": [], "hand": []}, '"hand" is empty'),
        ({"hand": ["escape"]}, '"trick" is missing'),
        ({"cards_dealt": 6, "bid": 3}, '"tricks" is missing. Give a whole number from 0 to 6'),
        (SCORE | {"scoring": "rascle"}, "Unknown scoring 'rascle'. Did you mean 'rascal'?"),
        (SCORE | {"scoring": ["rascal"]}, "The choices are: classic, rascal, cannonball"),
        (SCORE | {"cannonball": "yes"}, 'true or false, not "yes"'),
        (SCORE | {"scoring": "classic", "cannonball": True}, 'Set "scoring" to "rascal"'),
        (SCORE | {"scoring": "cannonball", "cannonball": False}, 'drop "cannonball"'),
        (SCORE | {"cards_dealt": 0}, '"cards_dealt" must be a whole number from 1 to 10, not 0'),
        (SCORE | {"cards_dealt": 11}, "from 1 to 10, not 11"),
        (SCORE | {"bid": 7}, '"bid" must be a whole number from 0 to 6, not 7'),
        (SCORE | {"bid": True}, "not true."),
        (SCORE | {"bid": 2.0}, "not 2.0"),
        (SCORE | {"bid": 10**5000}, "not that value"),
        (SCORE | {"tricks": -1}, '"tricks" must be'),
        (SCORE | {"bonus": 15}, '"bonus" must be a multiple of 10 from 0 to 1000'),
        (SCORE | {"wager": 30}, '"wager" must be a multiple of 10 from 0 to 20'),
    ],
)
def test_a_bad_question_gets_a_short_message_that_says_what_to_fix(question, advice):
    with pytest.raises(BadInput, match=re.escape(advice)) as refusal:
        GAMES["skull-king"].judge(question)
    assert len(str(refusal.value)) < 250
