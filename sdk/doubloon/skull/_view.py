"""What a seat may know of a game of Skull."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from doubloon.internal.view import BaseView
from doubloon.skull._moves import Card, Move


class Phase(StrEnum):
    PREPARE = "prepare"
    """Place a first card."""
    ADD = "add"
    """Place another card, or open the bidding."""
    BID = "bid"
    """Raise or pass."""
    FLIP = "flip"
    """Choose whose card to turn."""
    DISCARD = "discard"
    """Choose which card to give up."""
    OVER = "over"


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The variants in force. Skull has none."""


class Call(NamedTuple):
    """A seat's word in the bidding."""

    seat: int
    number: int
    """The bid, or 0 for a pass."""


class Turned(NamedTuple):
    """A card that the challenger turned, and whose stack it came from."""

    seat: int
    card: Card


@dataclass(frozen=True)
class PastRound:
    """What everyone saw of a finished round."""

    starter: int
    stack_sizes: tuple[int, ...]
    calls: tuple[Call, ...]
    turned: tuple[Turned, ...]

    @property
    def challenger(self) -> int:
        return max(self.calls, key=lambda call: call.number).seat

    @property
    def bid(self) -> int:
        """The challenger's bid."""
        return max(call.number for call in self.calls)

    @property
    def success(self) -> bool:
        return self.turned[-1].card is Card.FLOWER


@dataclass(frozen=True, kw_only=True, eq=False)
class View(BaseView):
    """All that one seat may know. A seat's score is its successful challenges."""

    rules: Rules
    phase: Phase
    starter: int
    """The seat that started this round."""
    hand: tuple[Card, ...]
    """This seat's cards that are not on its stack, sorted."""
    legal_moves: tuple[Move, ...]
    """Every legal move, sorted."""
    my_stack: tuple[Card, ...]
    """The cards that this seat has put down in this round, bottom first, turned or not."""
    stack_sizes: tuple[int, ...]
    """How many cards each seat has put down in this round, turned or not."""
    cards_owned: tuple[int, ...]
    """How many cards each seat has in hand and stack together. A seat with none is out."""
    calls: tuple[Call, ...]
    """This round's bids and passes, in order."""
    turned: tuple[Turned, ...]
    """The cards turned in this round, in order."""
    past_rounds: tuple[PastRound, ...]
    """The finished rounds, oldest first."""

    @property
    def high_bid(self) -> int:
        """The bid to top, or 0 before the first."""
        return max((call.number for call in self.calls), default=0)

    @property
    def high_bidder(self) -> int | None:
        """The seat that made the high bid, or None before the first."""
        return max(self.calls, key=lambda call: call.number).seat if self.calls else None
