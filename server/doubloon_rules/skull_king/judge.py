"""Answers rule questions with the very functions that the referee calls."""

from __future__ import annotations

import json
from collections.abc import Mapping

from doubloon.skull_king import Card
from doubloon_common.errors import BadInput, unknown_choice
from doubloon_rules.skull_king.deck import TIGRESS, in_order
from doubloon_rules.skull_king.scoring import WAGERS, round_score
from doubloon_rules.skull_king.tricks import judge_trick, legal_cards, suit_to_follow
from doubloon_rules.skull_king.validation import LARGEST_HAND, SCORINGS

MOST_CARDS = 100
LARGEST_BONUS = 1000

Question = Mapping[str, object]

_HOW_TO_ASK = (
    'Give "cards" for who takes a trick, "trick" and "hand" for the legal cards, '
    'or "cards_dealt", "bid" and "tricks" for a score.'
)


def judge(question: object) -> dict[str, object]:
    if not isinstance(question, Mapping):
        raise BadInput(f"A question is a JSON object, not {_shown(question)}. {_HOW_TO_ASK}")
    answerers = {"cards": _who_takes, "hand": _what_is_legal, "bid": _what_it_scores}
    asked = [key for key in answerers if key in question]
    if not asked:
        raise BadInput(f'The question has none of "cards", "hand" and "bid". {_HOW_TO_ASK}')
    if len(asked) > 1:
        raise BadInput(f'"{asked[0]}" and "{asked[1]}" belong to different questions. Ask one on each line.')
    return answerers[asked[0]](question)


def _who_takes(question: Question) -> dict[str, object]:
    cards = _played(question, "cards")
    if not cards:
        raise BadInput('"cards" is empty. List the cards of the trick in order of play.')
    verdict = judge_trick(cards)
    return {"winner": verdict.winner, "next_leader": verdict.next_leader, "bonus": verdict.bonus}


def _what_is_legal(question: Question) -> dict[str, object]:
    if "trick" not in question:
        raise BadInput('"trick" is missing. List the cards played so far, or give [] for a lead.')
    trick, hand = _played(question, "trick"), _cards(question, "hand")
    if not hand:
        raise BadInput('"hand" is empty. List at least one card.')
    for card in hand:
        if card.undeclared is not card:
            raise BadInput(f'"hand" holds {card}. In a hand she is not yet declared: write "tigress".')
    return {"legal": [card.name for card in legal_cards(in_order(set(hand)), suit_to_follow(trick))]}


def _what_it_scores(question: Question) -> dict[str, object]:
    scoring, cannonball = _scoring(question)
    cards_dealt = _number(question, "cards_dealt", range(1, LARGEST_HAND + 1))
    score = round_score(
        scoring,
        cards_dealt=cards_dealt,
        bid=_number(question, "bid", range(cards_dealt + 1)),
        tricks=_number(question, "tricks", range(cards_dealt + 1)),
        bonus=_number({"bonus": 0, **question}, "bonus", range(0, LARGEST_BONUS + 1, 10)),
        cannonball=cannonball,
        wager=_number({"wager": 0, **question}, "wager", range(0, max(WAGERS) + 1, 10)),
    )
    return {"score": score}


def _scoring(question: Question) -> tuple[str, bool]:
    spelt = question.get("scoring", "classic")
    scoring = spelt.strip().lower() if isinstance(spelt, str) else _shown(spelt)
    if scoring not in (known := (*SCORINGS, "cannonball")):
        raise unknown_choice("scoring", scoring, known)
    cannonball = question.get("cannonball", scoring == "cannonball")
    if not isinstance(cannonball, bool):
        raise BadInput(f'"cannonball" must be true or false, not {_shown(cannonball)}.')
    if scoring != "rascal" and cannonball != (scoring == "cannonball"):
        raise BadInput(
            f'"cannonball": {_shown(cannonball)} goes against "scoring": "{scoring}". '
            'Set "scoring" to "rascal", or drop "cannonball".'
        )
    return "rascal" if cannonball else scoring, cannonball


def _number(question: Question, key: str, allowed: range) -> int:
    kind = "a whole number" if allowed.step == 1 else f"a multiple of {allowed.step}"
    wanted = f"{kind} from {allowed[0]} to {allowed[-1]}"
    if key not in question:
        raise BadInput(f'"{key}" is missing. Give {wanted}.')
    number = question[key]
    if type(number) is not int or number not in allowed:
        raise BadInput(f'"{key}" must be {wanted}, not {_shown(number)}.')
    return number


def _played(question: Question, key: str) -> list[Card]:
    cards = _cards(question, key)
    if TIGRESS in cards:
        raise BadInput(f'"{key}" holds an undeclared Tigress. Write "tigress:pirate" or "tigress:escape".')
    return cards


def _cards(question: Question, key: str) -> list[Card]:
    names = question[key]
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise BadInput(f'"{key}" must be a list of names, as in ["green-14", "pirate"], not {_shown(names)}.')
    if len(names) > MOST_CARDS:
        raise BadInput(f'"{key}" lists {len(names)} cards. The most is {MOST_CARDS}.')
    try:
        return [Card(name) for name in names]
    except ValueError as error:
        raise BadInput(f'In "{key}": {error}') from None


def _shown(value: object) -> str:
    """As the asker wrote it, cut short."""
    try:
        text = json.dumps(value, default=repr)
    except (TypeError, ValueError, RecursionError):
        return "that value"
    return text if len(text) <= 60 else f"{text[:57]}..."
