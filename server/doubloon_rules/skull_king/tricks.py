"""Who plays when in a trick, what may be played, who takes it, and its bonus."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from doubloon.skull_king import Card, Kind, Suit
from doubloon_rules.skull_king.deck import GRAYBEARD, TIGRESS, TIGRESS_AS_ESCAPE, TIGRESS_AS_PIRATE

# Plain names, since looking a member up on its enum is slow enough to show in a search.
NUMBERED, ESCAPE, LOOT = Kind.NUMBERED, Kind.ESCAPE, Kind.LOOT
MERMAID, PIRATE, SKULL_KING = Kind.MERMAID, Kind.PIRATE, Kind.SKULL_KING
KRAKEN, WHITE_WHALE = Kind.KRAKEN, Kind.WHITE_WHALE
BLACK = Suit.BLACK


@dataclass(slots=True)
class TrickResult:
    """How a trick ends. Positions count from 0 in order of play."""

    winner: int | None
    """None if the trick is destroyed."""
    next_leader: int
    bonus: int
    reason: str


@cache
def order_of_play(seats: int, leader: int, first_leader: int) -> tuple[int, ...]:
    """Clockwise. With two seats Graybeard plays second, or leads to whoever led the round's first trick."""
    if seats > 2:
        return tuple((leader + step) % seats for step in range(seats))
    if leader == GRAYBEARD:
        return GRAYBEARD, first_leader, 1 - first_leader
    return leader, GRAYBEARD, 1 - leader


def suit_to_follow(trick: Iterable[Card]) -> Suit | None:
    """Escapes and Loot pass the lead on. Any other special card that leads leaves no suit to follow."""
    for card in trick:
        if card.kind is not ESCAPE and card.kind is not LOOT:
            return card.suit
    return None


def legal_cards(hand: Sequence[Card], suit: Suit | None) -> tuple[Card, ...]:
    """From a sorted hand: sorted, without repeats, and with the Tigress declared in both ways."""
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
    """The position of the card that takes these cards, played in this order; None if they are destroyed."""
    if not cards or not all(isinstance(card, Card) for card in cards):
        raise ValueError("Give one or more cards, as in trick_winner([play.card for play in view.trick]).")
    if TIGRESS in cards:
        raise ValueError("Declare the Tigress: Card('tigress:pirate') or Card('tigress:escape').")
    return judge_trick(cards).winner


def judge_trick(cards: Sequence[Card]) -> TrickResult:
    kinds = [card.kind for card in cards]
    present = set(kinds)
    strongest, reason = _strongest(cards, kinds, present)
    if KRAKEN not in present and WHITE_WHALE not in present:
        return TrickResult(
            strongest, strongest, _fourteens(cards) + _captures(kinds[strongest], kinds), reason
        )
    monsters = [kind for kind in kinds if kind is KRAKEN or kind is WHITE_WHALE]
    if monsters[-1] is KRAKEN:
        return TrickResult(None, strongest, 0, "The Kraken destroys the trick")
    if NUMBERED not in present:
        return TrickResult(None, strongest, 0, "The White Whale leaves no card with any power")
    numbers = [card.number or 0 for card in cards]
    highest = numbers.index(max(numbers))
    return TrickResult(highest, highest, _fourteens(cards), "Under the White Whale the highest number wins")


def _strongest(cards: Sequence[Card], kinds: list[Kind], present: set[Kind]) -> tuple[int, str]:
    """The card that wins when Kraken and Whale are left out. Among equals, `index` finds the earlier."""
    if SKULL_KING in present:
        if MERMAID in present:
            return kinds.index(MERMAID), "A Mermaid captures the Skull King"
        return kinds.index(SKULL_KING), "The Skull King beats all but a Mermaid"
    if PIRATE in present:
        return kinds.index(PIRATE), "The first Pirate beats Mermaids and numbers"
    if MERMAID in present:
        return kinds.index(MERMAID), "The first Mermaid beats all numbers"
    if NUMBERED in present:
        best, suit, number = 0, None, 0
        for position, card in enumerate(cards):
            if card.number is None:
                continue
            if card.number > number if card.suit is suit else suit is None or card.suit is BLACK:
                best, suit, number = position, card.suit, card.number
        return best, "The highest trump wins" if suit is BLACK else "The highest card of the suit led wins"
    escapes = [position for position, kind in enumerate(kinds) if kind is ESCAPE or kind is LOOT]
    return escapes[0] if escapes else 0, "When all escape, the first takes the trick"


def _fourteens(cards: Sequence[Card]) -> int:
    bonus = 0
    for card in cards:
        if card.number == 14:
            bonus += 20 if card.suit is BLACK else 10
    return bonus


def _captures(taker: Kind, kinds: list[Kind]) -> int:
    if taker is PIRATE:
        return 20 * kinds.count(MERMAID)
    if taker is SKULL_KING:
        return 30 * kinds.count(PIRATE)
    return 40 if taker is MERMAID and SKULL_KING in kinds else 0
