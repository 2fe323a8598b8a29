"""Answers the rule questions of `doubloon judge`, using the same functions as the referee."""

from __future__ import annotations

import json
from collections.abc import Mapping

from doubloon.skull_king import Card
from doubloon_common.errors import BadInput, unknown_choice
from doubloon_rules.skull_king.deck import TIGRESS, in_order
from doubloon_rules.skull_king.scoring import WAGERS, round_score
from doubloon_rules.skull_king.tricks import judge_trick, legal_cards, suit_to_follow
from doubloon_rules.skull_king.validation import MAX_HAND_SIZE, SCORINGS

MAX_CARDS = 100
MAX_BONUS = 1000

Question = Mapping[str, object]

_USAGE = (
    'Give "cards" for who takes a trick, "trick" and "hand" for the legal cards, '
    'or "cards_dealt", "bid" and "tricks" for a score.'
)


def judge(question: object) -> dict[str, object]:
    """Answers a question about who takes a trick, which cards are legal, or what a round scores.

    The question and the answer are JSON objects, which docs/reference/skull-king.md describes.
    Raises BadInput for a malformed question.
    """
    if not isinstance(question, Mapping):
        raise BadInput(f"A question is a JSON object, not {_quoted(question)}. {_USAGE}")
    handlers = {"cards": _answer_trick, "hand": _answer_legal_cards, "bid": _answer_score}
    asked = [key for key in handlers if key in question]
    if not asked:
        raise BadInput(f'The question has none of "cards", "hand" and "bid". {_USAGE}')
    if len(asked) > 1:
        raise BadInput(f'"{asked[0]}" and "{asked[1]}" belong to different questions. Ask one on each line.')
    return handlers[asked[0]](question)


def _answer_trick(question: Question) -> dict[str, object]:
    cards = _read_played_cards(question, "cards")
    if not cards:
        raise BadInput('"cards" is empty. List the cards of the trick in order of play.')
    result = judge_trick(cards)
    return {"winner": result.winner, "next_leader": result.next_leader, "bonus": result.bonus}


def _answer_legal_cards(question: Question) -> dict[str, object]:
    if "trick" not in question:
        raise BadInput('"trick" is missing. List the cards played so far, or give [] for a lead.')
    trick, hand = _read_played_cards(question, "trick"), _read_cards(question, "hand")
    if not hand:
        raise BadInput('"hand" is empty. List at least one card.')
    for card in hand:
        if card.undeclared is not card:
            raise BadInput(f'"hand" holds {card}. The Tigress is undeclared in a hand: write "tigress".')
    return {"legal": [card.name for card in legal_cards(in_order(set(hand)), suit_to_follow(trick))]}


def _answer_score(question: Question) -> dict[str, object]:
    scoring, cannonball = _read_scoring(question)
    cards_dealt = _read_number(question, "cards_dealt", range(1, MAX_HAND_SIZE + 1))
    score = round_score(
        scoring,
        cards_dealt=cards_dealt,
        bid=_read_number(question, "bid", range(cards_dealt + 1)),
        tricks=_read_number(question, "tricks", range(cards_dealt + 1)),
        bonus=_read_number({"bonus": 0, **question}, "bonus", range(0, MAX_BONUS + 1, 10)),
        cannonball=cannonball,
        wager=_read_number({"wager": 0, **question}, "wager", range(0, max(WAGERS) + 1, 10)),
    )
    return {"score": score}


def _read_scoring(question: Question) -> tuple[str, bool]:
    """Returns the scoring method, and whether a cannonball was chosen."""
    given = question.get("scoring", "classic")
    scoring = given.strip().lower() if isinstance(given, str) else _quoted(given)
    if scoring not in (known := (*SCORINGS, "cannonball")):
        raise unknown_choice("scoring", scoring, known)
    cannonball = question.get("cannonball", scoring == "cannonball")
    if not isinstance(cannonball, bool):
        raise BadInput(f'"cannonball" must be true or false, not {_quoted(cannonball)}.')
    if scoring != "rascal" and cannonball != (scoring == "cannonball"):
        raise BadInput(
            f'"cannonball": {_quoted(cannonball)} conflicts with "scoring": "{scoring}". '
            'Set "scoring" to "rascal", or drop "cannonball".'
        )
    return "rascal" if cannonball else scoring, cannonball


def _read_number(question: Question, key: str, allowed: range) -> int:
    kind = "a whole number" if allowed.step == 1 else f"a multiple of {allowed.step}"
    wanted = f"{kind} from {allowed[0]} to {allowed[-1]}"
    if key not in question:
        raise BadInput(f'"{key}" is missing. Give {wanted}.')
    number = question[key]
    if type(number) is not int or number not in allowed:
        raise BadInput(f'"{key}" must be {wanted}, not {_quoted(number)}.')
    return number


def _read_played_cards(question: Question, key: str) -> list[Card]:
    cards = _read_cards(question, key)
    if TIGRESS in cards:
        raise BadInput(f'"{key}" holds an undeclared Tigress. Write "tigress:pirate" or "tigress:escape".')
    return cards


def _read_cards(question: Question, key: str) -> list[Card]:
    names = question[key]
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise BadInput(f'"{key}" must be a list of names, like ["green-14", "pirate"], not {_quoted(names)}.')
    if len(names) > MAX_CARDS:
        raise BadInput(f'"{key}" lists {len(names)} cards. The limit is {MAX_CARDS}.')
    try:
        return [Card(name) for name in names]
    except ValueError as error:
        raise BadInput(f'In "{key}": {error}') from None


def _quoted(value: object) -> str:
    """Returns the value as JSON for an error message, shortened to 60 characters."""
    try:
        text = json.dumps(value, default=repr)
    except (TypeError, ValueError, RecursionError):
        return "that value"
    return text if len(text) <= 60 else f"{text[:57]}..."
