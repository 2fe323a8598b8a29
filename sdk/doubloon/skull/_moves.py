"""The cards and moves of Skull."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from functools import total_ordering
from typing import Any


class Card(StrEnum):
    FLOWER = "flower"
    SKULL = "skull"

    def __init__(self, name: str) -> None:
        self._code = 1 if name == "flower" else 2

    def __repr__(self) -> str:
        return f"Card.{self.name}"


@total_ordering
class Move:
    """Any move. Moves sort as Place, Bid, Pass, Flip, Discard, and then by what they hold."""

    def _key(self) -> tuple[Any, ...]:
        return (_ORDER.index(type(self)), *vars(self).values())

    def __lt__(self, other: Move) -> bool:
        return self._key() < other._key() if isinstance(other, Move) else NotImplemented

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, vars(self).values()))})"


@dataclass(frozen=True, repr=False)
class Place(Move):
    """Put this card face down on one's own stack."""

    card: Card


@dataclass(frozen=True, repr=False)
class Bid(Move):
    """Offer to turn this many cards without finding a skull."""

    number: int


@dataclass(frozen=True, repr=False)
class Pass(Move):
    """Leave the bidding for this round."""


@dataclass(frozen=True, repr=False)
class Flip(Move):
    """Turn the top face-down card of this seat's stack."""

    seat: int


@dataclass(frozen=True, repr=False)
class Discard(Move):
    """Give up this card for good, after turning one's own skull."""

    card: Card


_ORDER = (Place, Bid, Pass, Flip, Discard)
