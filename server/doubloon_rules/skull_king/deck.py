"""The cards in the deck, and how many of them each hand is dealt."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter

from doubloon.skull_king import Card, Phase, Rules, Suit

TIGRESS = Card("tigress")
TIGRESS_AS_ESCAPE = Card("tigress:escape")
TIGRESS_AS_PIRATE = Card("tigress:pirate")
ROSIE = Card("pirate:rosie")
BENDT = Card("pirate:bendt")
RASCAL = Card("pirate:rascal")
JUANITA = Card("pirate:juanita")
HARRY = Card("pirate:harry")
PIRATE_FOR = {Phase.CHOOSE_LEADER: ROSIE, Phase.DISCARD: BENDT, Phase.WAGER: RASCAL, Phase.ADJUST_BID: HARRY}
"""The Pirate whose ability leads to each of these phases."""

BENDT_DRAWS = 2
"""The number of undealt cards that Bendt's ability draws."""
GRAYBEARD = 2
"""The seat number of Graybeard's ghost, who holds the third hand in a two-seat game."""

_CODE = attrgetter("_code")


def in_order(cards: Iterable[Card]) -> tuple[Card, ...]:
    """Returns the cards sorted, in the order in which a hand lists them."""
    return tuple(sorted(cards, key=_CODE))


@lru_cache(maxsize=64)
def deck(rules: Rules) -> tuple[Card, ...]:
    """Returns the sorted, unshuffled deck for these rules."""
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
    """Returns the number of hands that are dealt. With two seats, Graybeard gets a third."""
    return max(seats, 3)


def cards_dealt(rules: Rules, seats: int, round_number: int) -> int:
    """Returns the hand size in a round. It is smaller than the rules ask if the deck would run out."""
    return min(rules.rounds[round_number - 1], len(deck(rules)) // hand_count(seats))
