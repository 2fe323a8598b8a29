"""The cards and moves of Skull."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from functools import total_ordering
from typing import Any


class Card(StrEnum):
    """A card in Skull. Each seat starts with three flowers and one skull."""

    FLOWER = "flower"
    """A safe card, which counts towards the bid when the challenger turns it over."""
    SKULL = "skull"
    """The card that makes a challenge fail when the challenger turns it over."""

    def __init__(self, name: str) -> None:
        self._code = 1 if name == "flower" else 2

    def __repr__(self) -> str:
        return f"Card.{self.name}"


@total_ordering
class Move:
    """The base class of `Place`, `Bid`, `Pass`, `Flip` and `Discard`.

    Moves sort in that order, and then by their card or number.
    """

    def _key(self) -> tuple[Any, ...]:
        return (_ORDER.index(type(self)), *vars(self).values())

    def __lt__(self, other: Move) -> bool:
        return self._key() < other._key() if isinstance(other, Move) else NotImplemented

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, vars(self).values()))})"


@dataclass(frozen=True, repr=False)
class Place(Move):
    """The move that puts a card from your hand face down on your own stack."""

    card: Card
    """The card to place."""


@dataclass(frozen=True, repr=False)
class Bid(Move):
    """The move that offers to turn over a number of cards without finding a skull."""

    number: int
    """The number of cards to turn over. It must be above `view.high_bid`, and at most all the placed cards.
    """


@dataclass(frozen=True, repr=False)
class Pass(Move):
    """The move that leaves the bidding for the rest of this round."""


@dataclass(frozen=True, repr=False)
class Flip(Move):
    """The challenger's move that turns over the top face-down card of another seat's stack."""

    seat: int
    """The seat whose card to turn over."""


@dataclass(frozen=True, repr=False)
class Discard(Move):
    """The move that gives up a card for the rest of the game, after you have turned your own skull."""

    card: Card
    """The card to give up, which can be in your hand or on your stack."""


_ORDER = (Place, Bid, Pass, Flip, Discard)
