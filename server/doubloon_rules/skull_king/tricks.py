"""The rules of one trick: the order of play, the legal cards, the winner and the bonus."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from doubloon.skull_king import Card, Kind, Play, Suit
from doubloon_rules.skull_king.deck import GRAYBEARD, TIGRESS, TIGRESS_AS_ESCAPE, TIGRESS_AS_PIRATE

# These are module constants because looking a member up on its enum measurably slows a search.
NUMBERED, ESCAPE, LOOT = Kind.NUMBERED, Kind.ESCAPE, Kind.LOOT
MERMAID, PIRATE, SKULL_KING = Kind.MERMAID, Kind.PIRATE, Kind.SKULL_KING
KRAKEN, WHITE_WHALE = Kind.KRAKEN, Kind.WHITE_WHALE
BLACK = Suit.BLACK


@dataclass(slots=True)
class TrickResult:
    """How a trick ends. Positions count from 0 in order of play."""

    winner: int | None
    """The position of the card that takes the trick, or None if the trick is destroyed."""
    next_leader: int
    """The position of the card whose player leads the next trick."""
    bonus: int
    reason: str
    """The rule that decided the trick, as a sentence without its full stop."""


@cache
def order_of_play(seats: int, leader: int, first_leader: int) -> tuple[int, ...]:
    """Returns the seats in the order in which they play a trick, which is clockwise from the leader.

    With two seats, Graybeard plays second. If he leads, he is followed by `first_leader`, the seat that led
    the round's first trick.
    """
    if seats > 2:
        return tuple((leader + step) % seats for step in range(seats))
    if leader == GRAYBEARD:
        return GRAYBEARD, first_leader, 1 - first_leader
    return leader, GRAYBEARD, 1 - leader


def suit_to_follow(trick: Iterable[Card]) -> Suit | None:
    """Returns the suit that must be followed after these cards, or None if there is none.

    Escapes and Loot pass the lead to the next card. If any other special card leads, the trick has no suit.
    """
    for card in trick:
        if card.kind is not ESCAPE and card.kind is not LOOT:
            return card.suit
    return None


def legal_cards(hand: Sequence[Card], suit: Suit | None) -> tuple[Card, ...]:
    """Returns the cards of a sorted hand that may be played when `suit` must be followed.

    They are sorted and distinct, and the Tigress is listed once for each way to declare her.
    """
    following: list[Card] = []
    others: list[Card] = []
    special: tuple[Card, ...] = ()
    previous = None
    for card in hand:
        if card.suit is None:
            # Only special cards come more than once in a deck.
            if card is not previous:
                special += (TIGRESS_AS_ESCAPE, TIGRESS_AS_PIRATE) if card is TIGRESS else (card,)
            previous = card
        elif card.suit is suit:
            following.append(card)
        else:
            others.append(card)
    return tuple(following or others) + special


def trick_winner(cards: Sequence[Card]) -> int | None:
    """Returns the index of the card that takes the trick, or None if the trick is destroyed.

    `cards` are in order of play. They may be an unfinished trick, which tells you who is winning so far. Only
    the Kraken and the White Whale can destroy a trick. Raises ValueError if there are no cards, or if the
    Tigress is not declared as "tigress:pirate" or "tigress:escape".
    """
    kinds = [card.kind for card in cards or () if isinstance(card, Card)]
    if not kinds or len(kinds) < len(cards):
        raise ValueError("Give one or more cards, as in trick_winner([play.card for play in view.trick]).")
    if TIGRESS in cards:
        raise ValueError("Declare the Tigress: Card('tigress:pirate') or Card('tigress:escape').")
    present = {*kinds}
    if KRAKEN in present or WHITE_WHALE in present:
        return judge_trick(cards).winner
    # Bots ask this for every card that they consider, so the bonus is not worked out.
    return _strongest(cards, kinds, present)[0]


def winning_play(trick: Sequence[Play]) -> Play | None:
    """Returns the play that takes a completed trick, or None if the trick is destroyed."""
    winner = judge_trick([play.card for play in trick]).winner
    return None if winner is None else trick[winner]


def judge_trick(cards: Sequence[Card]) -> TrickResult:
    """Returns the winner, next leader and bonus of a trick whose cards are given in order of play."""
    kinds = [card.kind for card in cards]
    present = {*kinds}
    strongest, reason = _strongest(cards, kinds, present)
    if KRAKEN not in present and WHITE_WHALE not in present:
        bonus = _bonus_for_fourteens(cards)
        if kinds[strongest] is not NUMBERED:
            bonus += _bonus_for_captures(kinds[strongest], kinds)
        return TrickResult(strongest, strongest, bonus, reason)
    # If the Kraken and the White Whale are both played, only the later one acts.
    monsters = [kind for kind in kinds if kind is KRAKEN or kind is WHITE_WHALE]
    if monsters[-1] is KRAKEN:
        return TrickResult(None, strongest, 0, "The Kraken destroys the trick")
    if NUMBERED not in present:
        return TrickResult(None, strongest, 0, "The White Whale leaves no card with any power")
    numbers = [card.number or 0 for card in cards]
    highest = numbers.index(max(numbers))
    reason = "Under the White Whale the highest number wins"
    return TrickResult(highest, highest, _bonus_for_fourteens(cards), reason)


# `cards` is typed with Any because mypy cannot tell that a card with a suit has a number.
def _strongest(cards: Sequence[Any], kinds: list[Kind], present: set[Kind]) -> tuple[int, str]:
    """Returns the position of the winning card, ignoring Kraken and Whale, and the rule by which it wins.

    The first rule that applies decides. Among equal cards, `index` finds the one that was played first.
    """
    if SKULL_KING in present:
        if MERMAID in present:
            return kinds.index(MERMAID), "A Mermaid captures the Skull King"
        return kinds.index(SKULL_KING), "The Skull King beats all but a Mermaid"
    if PIRATE in present:
        return kinds.index(PIRATE), "The first Pirate beats Mermaids and numbers"
    if MERMAID in present:
        return kinds.index(MERMAID), "The first Mermaid beats all numbers"
    if NUMBERED in present:
        # The highest black card wins, or else the highest card in the suit of the first numbered card.
        first_suit = cards[kinds.index(NUMBERED)].suit
        highest_black = highest_in_suit = 0
        for position, card in enumerate(cards):
            if card.suit is BLACK and card.number > highest_black:
                highest_black, black_position = card.number, position
            elif card.suit is first_suit and card.number > highest_in_suit:
                highest_in_suit, suit_position = card.number, position
        if highest_black:
            return black_position, "The highest trump wins"
        return suit_position, "The highest card of the suit led wins"
    escapes = [position for position, kind in enumerate(kinds) if kind is ESCAPE or kind is LOOT]
    return escapes[0] if escapes else 0, "When all escape, the first takes the trick"


def _bonus_for_fourteens(cards: Sequence[Card]) -> int:
    bonus = 0
    for card in cards:
        if card.number == 14:
            bonus += 20 if card.suit is BLACK else 10
    return bonus


def _bonus_for_captures(taker: Kind, kinds: list[Kind]) -> int:
    if taker is PIRATE:
        return 20 * kinds.count(MERMAID)
    if taker is SKULL_KING:
        return 30 * kinds.count(PIRATE)
    return 40 if taker is MERMAID and SKULL_KING in kinds else 0
