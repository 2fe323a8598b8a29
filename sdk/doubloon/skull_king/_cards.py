"""The cards of Skull King."""

from __future__ import annotations

from enum import StrEnum
from functools import total_ordering
from typing import Any, NamedTuple


class Suit(StrEnum):
    GREEN = "green"
    YELLOW = "yellow"
    PURPLE = "purple"
    BLACK = "black"
    """Trump."""


class Kind(StrEnum):
    NUMBERED = "numbered"
    ESCAPE = "escape"
    LOOT = "loot"
    MERMAID = "mermaid"
    PIRATE = "pirate"
    TIGRESS = "tigress"
    """Only in a hand. Once declared, her kind is PIRATE or ESCAPE."""
    SKULL_KING = "skull-king"
    KRAKEN = "kraken"
    WHITE_WHALE = "white-whale"


@total_ordering
class Card:
    """A card, made from its name: `Card("green-14")`, `Card("pirate")`, `Card("tigress:escape")`.

    Cards sort by suit and number, with the special cards last. That order is not their strength.
    """

    __slots__ = ("_code", "kind", "name", "number", "suit", "undeclared")

    name: str
    kind: Kind
    suit: Suit | None
    """None for a special card."""
    number: int | None
    """From 1 to 14; None for a special card."""
    undeclared: Card
    """The card as it is in a hand: the Tigress for either way to play her, else the card itself."""
    _code: int

    def __new__(cls, name: str) -> Card:
        card = _BY_NAME.get(name) or _BY_NAME.get(str(name).strip().lower())
        if card is None:
            from difflib import get_close_matches

            nearest = get_close_matches(str(name)[:40].lower(), _BY_NAME, 1, 0.5)
            cure = f"Did you mean {nearest[0]!r}?" if nearest else "Names read like 'green-14' or 'pirate'."
            raise ValueError(f"No card is called {str(name)[:40]!r}. {cure}")
        return card

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"Card({self.name!r})"

    def __format__(self, spec: str) -> str:
        return format(self.name, spec)

    def __lt__(self, other: Card) -> bool:
        return self._code < other._code if isinstance(other, Card) else NotImplemented

    def __hash__(self) -> int:
        # Not the address, which would give a set of cards another order in every process.
        return self._code

    def __reduce__(self) -> tuple[Any, ...]:
        return Card, (self.name,)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A card cannot be changed.")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("A card cannot be changed.")


class Play(NamedTuple):
    """A card in a trick, and who played it."""

    seat: int
    card: Card


_SPECIAL_KINDS = {
    "escape": Kind.ESCAPE,
    "loot": Kind.LOOT,
    "mermaid": Kind.MERMAID,
    "pirate": Kind.PIRATE,
    "pirate:rosie": Kind.PIRATE,
    "pirate:bendt": Kind.PIRATE,
    "pirate:rascal": Kind.PIRATE,
    "pirate:juanita": Kind.PIRATE,
    "pirate:harry": Kind.PIRATE,
    "tigress": Kind.TIGRESS,
    "tigress:escape": Kind.ESCAPE,
    "tigress:pirate": Kind.PIRATE,
    "skull-king": Kind.SKULL_KING,
    "kraken": Kind.KRAKEN,
    "white-whale": Kind.WHITE_WHALE,
}


def _print_cards() -> dict[int, Card]:
    """One object for each name, numbered as on the wire, so that equal cards are the same card."""
    numbered = [(f"{suit}-{number}", Kind.NUMBERED, suit, number) for suit in Suit for number in range(1, 15)]
    special = [(name, kind, None, None) for name, kind in _SPECIAL_KINDS.items()]
    cards = {}
    for code, face in enumerate([*numbered, *special], 1):
        cards[code] = object.__new__(Card)
        for slot, value in zip(("_code", "name", "kind", "suit", "number"), (code, *face), strict=True):
            object.__setattr__(cards[code], slot, value)
    tigress = next(card for card in cards.values() if card.kind is Kind.TIGRESS)
    for card in cards.values():
        object.__setattr__(card, "undeclared", tigress if card.name.startswith("tigress") else card)
    return cards


CARDS = _print_cards()
_BY_NAME = {card.name: card for card in CARDS.values()}
