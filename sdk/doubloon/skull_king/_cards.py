"""The cards of Skull King."""

from __future__ import annotations

from enum import StrEnum
from functools import total_ordering
from typing import Any, NamedTuple


class Suit(StrEnum):
    """The suit of a numbered card. Each suit has the numbers 1 to 14."""

    GREEN = "green"
    """One of the three plain suits, which are equally strong."""
    YELLOW = "yellow"
    """One of the three plain suits, which are equally strong."""
    PURPLE = "purple"
    """One of the three plain suits, which are equally strong."""
    BLACK = "black"
    """The trump suit, which beats any card of a plain suit."""


class Kind(StrEnum):
    """The type of a card. Every kind except NUMBERED is a special card, which has no suit or number."""

    NUMBERED = "numbered"
    """A card with a suit and a number from 1 to 14."""
    ESCAPE = "escape"
    """Loses to every numbered card. A Tigress that is played as an Escape has this kind too."""
    LOOT = "loot"
    """Plays as an Escape, and allies its seat with the one that takes the trick. Needs the `loot` rule."""
    MERMAID = "mermaid"
    """Beats numbered cards and the Skull King. Loses to a Pirate, unless the Skull King is in the trick."""
    PIRATE = "pirate"
    """Beats numbered cards and Mermaids. A Tigress that is played as a Pirate has this kind too."""
    TIGRESS = "tigress"
    """The Tigress while she is in a hand. When she is played, her kind is PIRATE or ESCAPE."""
    SKULL_KING = "skull-king"
    """Beats numbered cards and Pirates, and loses to a Mermaid."""
    KRAKEN = "kraken"
    """Destroys the trick, so that nobody takes it. Needs the `kraken` rule."""
    WHITE_WHALE = "white-whale"
    """Makes the highest number take the trick, whatever its suit. Needs the `white_whale` rule."""


@total_ordering
class Card:
    """A card, created from its name: `Card("green-14")`, `Card("pirate")`,
    `Card("tigress:escape")`.

    An unknown name raises ValueError. Cards are immutable, and cards with the same name are the same object.
    They sort by suit and number, with the special cards last. That order is not their strength.
    """

    __slots__ = ("_code", "kind", "name", "number", "suit", "undeclared")

    name: str
    """The card's name, such as "green-14" or "pirate:rosie". It is also what `str(card)` returns."""
    kind: Kind
    """The card's type, such as `Kind.NUMBERED` or `Kind.PIRATE`."""
    suit: Suit | None
    """The card's suit, or None for a special card."""
    number: int | None
    """The card's number from 1 to 14, or None for a special card."""
    undeclared: Card
    """The card as it appears in a hand.

    This is `Card("tigress")` for both ways to play the Tigress, and the card itself for any other card.
    """
    _code: int

    def __new__(cls, name: str) -> Card:
        card = _BY_NAME.get(name) or _BY_NAME.get(str(name).strip().lower())
        if card is None:
            from difflib import get_close_matches

            nearest = get_close_matches(str(name)[:40].lower(), _BY_NAME, 1, 0.5)
            hint = f"Did you mean {nearest[0]!r}?" if nearest else "Names look like 'green-14' or 'pirate'."
            raise ValueError(f"No card is called {str(name)[:40]!r}. {hint}")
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
        # The default hash uses the address, which would order a set of cards differently in each process.
        return self._code

    def __reduce__(self) -> tuple[Any, ...]:
        return Card, (self.name,)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A card cannot be changed.")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("A card cannot be changed.")


class Play(NamedTuple):
    """A card in a trick, and the seat that played it."""

    seat: int
    """The seat that played the card."""
    card: Card
    """The card that was played. A Tigress appears as she was declared."""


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


def _create_cards() -> dict[int, Card]:
    """Creates the single object for each card name, and returns them by their numbers in the protocol."""
    numbered = [(f"{suit}-{number}", Kind.NUMBERED, suit, number) for suit in Suit for number in range(1, 15)]
    special = [(name, kind, None, None) for name, kind in _SPECIAL_KINDS.items()]
    cards = {}
    for code, values in enumerate([*numbered, *special], 1):
        cards[code] = object.__new__(Card)
        for slot, value in zip(("_code", "name", "kind", "suit", "number"), (code, *values), strict=True):
            object.__setattr__(cards[code], slot, value)
    tigress = next(card for card in cards.values() if card.kind is Kind.TIGRESS)
    for card in cards.values():
        object.__setattr__(card, "undeclared", tigress if card.name.startswith("tigress") else card)
    return cards


CARDS = _create_cards()
_BY_NAME = {card.name: card for card in CARDS.values()}
