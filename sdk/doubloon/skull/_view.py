"""The view that a Skull bot is given for each decision, and the types of its fields."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from doubloon.internal.view import BaseView
from doubloon.skull._moves import Card, Move


class Phase(StrEnum):
    """The step of the round, which determines the kinds of move that are legal."""

    PREPARE = "prepare"
    """Each seat starts its stack with one card. The move is a `Place`."""
    ADD = "add"
    """A seat adds a card to its stack with `Place`, or opens the bidding with `Bid`."""
    BID = "bid"
    """A seat raises with `Bid`, or drops out with `Pass`."""
    FLIP = "flip"
    """The challenger chooses whose card to turn over. The move is a `Flip`."""
    DISCARD = "discard"
    """The challenger turned its own skull, and chooses a card to lose. The move is a `Discard`."""
    OVER = "over"
    """The game has ended. Only the simulator shows this phase."""


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The variants that are in use. Skull has no variants, so this class has no fields."""


class Call(NamedTuple):
    """One seat's bid or pass."""

    seat: int
    """The seat that bid or passed."""
    number: int
    """The number of cards that was bid, or 0 for a pass."""


class Turned(NamedTuple):
    """A card that the challenger turned over, and the seat whose stack it came from."""

    seat: int
    """The seat whose stack the card came from."""
    card: Card
    """The card that was revealed."""


@dataclass(frozen=True)
class PastRound:
    """The public record of a finished round."""

    starter: int
    """The seat that started the round."""
    stack_sizes: tuple[int, ...]
    """The number of cards that each seat placed."""
    calls: tuple[Call, ...]
    """The round's bids and passes, in order."""
    turned: tuple[Turned, ...]
    """The cards that the challenger turned over, in order."""

    @property
    def challenger(self) -> int:
        """The seat that made the highest bid, and so had to turn cards over."""
        return max(self.calls, key=lambda call: call.number).seat

    @property
    def bid(self) -> int:
        """The challenger's bid, which was the highest of the round."""
        return max(call.number for call in self.calls)

    @property
    def success(self) -> bool:
        """True if the challenger turned only flowers."""
        return self.turned[-1].card is Card.FLOWER


@dataclass(frozen=True, kw_only=True, eq=False)
class View(BaseView):
    """Everything that one seat is allowed to know about the current state of a game of Skull.

    A view is immutable. A seat's entry in `scores` is its number of successful challenges.
    """

    rules: Rules
    """The variants that are in use. Skull has none."""
    phase: Phase
    """The step of the round, which says what kind of move is due."""
    starter: int
    """The seat that started this round."""
    hand: tuple[Card, ...]
    """This seat's cards that are not on its stack, sorted."""
    legal_moves: tuple[Move, ...]
    """Every legal move, sorted."""
    my_stack: tuple[Card, ...]
    """The cards that this seat has placed in this round, bottom first, including any that were turned."""
    stack_sizes: tuple[int, ...]
    """The number of cards that each seat has placed in this round, including any that were turned."""
    cards_owned: tuple[int, ...]
    """The number of cards that each seat has in its hand and stack together. A seat with none is out."""
    calls: tuple[Call, ...]
    """This round's bids and passes, in order."""
    turned: tuple[Turned, ...]
    """The cards turned in this round, in order."""
    past_rounds: tuple[PastRound, ...]
    """The finished rounds, oldest first."""

    @property
    def high_bid(self) -> int:
        """The highest bid of this round, or 0 if nobody has bid yet."""
        return max((call.number for call in self.calls), default=0)

    @property
    def high_bidder(self) -> int | None:
        """The seat that made the highest bid of this round, or None if nobody has bid yet."""
        return max(self.calls, key=lambda call: call.number).seat if self.calls else None
