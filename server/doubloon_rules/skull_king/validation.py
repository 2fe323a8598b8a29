"""Explains why a Skull King move, or a choice of variants, is not allowed."""

from __future__ import annotations

from doubloon.skull_king import Card, Phase, Rules, View
from doubloon_common.errors import unknown_choice
from doubloon_rules.settings import BadRule
from doubloon_rules.skull_king.deck import TIGRESS
from doubloon_rules.skull_king.tricks import suit_to_follow

SCORINGS = ("classic", "rascal")
MAX_ROUNDS = 100
MAX_HAND_SIZE = 10

_NUMBER_RULES = {
    Phase.BID: "A bid runs from 0 to the cards dealt",
    Phase.CANNONBALL: "A cannonball is chosen with True or False",
    Phase.CHOOSE_LEADER: "Rosie names one of the players' seats",
    Phase.WAGER: "The Rascal wagers 0, 10 or 20",
    Phase.ADJUST_BID: "Harry moves the bid by at most one, and keeps it from 0 to the cards dealt",
}


def check_variants(seats: int, rules: Rules) -> None:
    """Raises BadRule if the variants cannot be played together, or with this many seats."""
    if rules.scoring not in SCORINGS:
        raise BadRule(str(unknown_choice("scoring", rules.scoring, SCORINGS)), "scoring")
    if rules.cannonball and rules.scoring != "rascal":
        advice = "Set scoring to rascal, or drop cannonball."
        raise BadRule(f"The rule cannonball needs Rascal scoring. {advice}", "cannonball")
    if rules.loot and seats == 2:
        raise BadRule("The rule loot cannot be played with two seats. Use more seats, or drop loot.", "loot")
    if not 1 <= (count := len(rules.rounds)) <= MAX_ROUNDS:
        raise BadRule(f"The rule rounds must list 1 to {MAX_ROUNDS} hand sizes, not {count}.", "rounds")
    for size in rules.rounds:
        if not 1 <= size <= MAX_HAND_SIZE:
            raise BadRule(
                f"The rule rounds lists hand sizes from 1 to {MAX_HAND_SIZE}, not {size}.", "rounds"
            )


def explain_illegal(view: View, move: object) -> str:
    """Returns the message for an illegal move: the rule that it breaks, and the legal moves."""
    legal = ", ".join(map(str, view.legal_moves))
    if view.phase in _NUMBER_RULES:
        return f"{_NUMBER_RULES[view.phase]}, so {move!r} is not legal. The legal answers are: {legal}."
    return f"{_why_card_is_illegal(view, move)} The legal cards are: {legal}."


def _why_card_is_illegal(view: View, card: object) -> str:
    if not isinstance(card, Card):
        return f"{card!r} is not a Card."
    if card.undeclared not in view.hand:
        return f"{card} is not in the hand."
    if view.phase is Phase.DISCARD:
        return "The Tigress is discarded undeclared, as Card('tigress')."
    if card is TIGRESS:
        return "The Tigress must be declared: play Card('tigress:pirate') or Card('tigress:escape')."
    suit = suit_to_follow(play.card for play in view.trick)
    return (
        f"{card} does not follow suit: {suit} was led, and a hand that holds {suit} may play no other suit."
    )
