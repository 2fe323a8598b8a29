"""Which cards are in the deck, and how many each hand gets."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter

from doubloon.skull_king import Card, Rules, Suit

TIGRESS = Card("tigress")
TIGRESS_AS_ESCAPE = Card("tigress:escape")
TIGRESS_AS_PIRATE = Card("tigress:pirate")
ROSIE = Card("pirate:rosie")
BENDT = Card("pirate:bendt")
RASCAL = Card("pirate:rascal")
JUANITA = Card("pirate:juanita")
HARRY = Card("pirate:harry")

BENDT_DRAWS = 2
GRAYBEARD = 2
"""His seat, in a game of two."""

_CODE = attrgetter("_code")


def in_order(cards: Iterable[Card]) -> tuple[Card, ...]:
    return tuple(sorted(cards, key=_CODE))


@lru_cache(maxsize=64)
def deck(rules: Rules) -> tuple[Card, ...]:
    """Sorted, as it lies before a shuffle."""
    cards = [Card(f"{suit}-{number}") for suit in Suit for number in range(1, 15)]
    cards += [Card("escape")] * 5 + [Card("mermaid")] * 2 + [TIGRESS, Card("skull-king")]
    cards += [ROSIE, BENDT, RASCAL, JUANITA, HARRY] if rules.pirate_abilities else [Card("pirate")] * 5
    if rules.loot:
        cards += [Card("loot")] * 2
    if rules.kraken:
        cards.append(Card("kraken"))
    if rules.white_whale:
        cards.append(Card("white-whale"))
    return in_order(cards)


def hand_count(seats: int) -> int:
    """Two players are joined by Graybeard."""
    return max(seats, 3)


def cards_dealt(rules: Rules, seats: int, round_number: int) -> int:
    return min(rules.rounds[round_number - 1], len(deck(rules)) // hand_count(seats))
