"""The events of Skull, which a bot receives in `observe`."""

from dataclasses import dataclass
from typing import TypeAlias

from doubloon.internal.events import BaseEvent, Forfeited
from doubloon.skull._moves import Card


@dataclass(frozen=True)
class RoundStarted(BaseEvent):
    """A new round began, and all cards are back in their owners' hands."""

    round: int
    """The number of the round, counting from 1."""
    starter: int
    """The seat that moves first in the round."""


@dataclass(frozen=True)
class CardPlaced(BaseEvent):
    """A seat put a card face down on its stack."""

    seat: int
    """The seat that placed the card."""


@dataclass(frozen=True)
class BidMade(BaseEvent):
    """A seat opened or raised the bidding."""

    seat: int
    """The seat that bid."""
    number: int
    """The number of cards that the seat offers to turn over."""


@dataclass(frozen=True)
class Passed(BaseEvent):
    """A seat passed, and is out of the bidding for this round."""

    seat: int
    """The seat that passed."""


@dataclass(frozen=True)
class CardTurned(BaseEvent):
    """The challenger turned over the top face-down card of a stack."""

    seat: int
    """The seat whose stack the card came from."""
    card: Card
    """The card that was revealed."""


@dataclass(frozen=True)
class ChallengeEnded(BaseEvent):
    """The challenger either turned as many flowers as it bid, or turned a skull."""

    seat: int
    """The challenger's seat."""
    success: bool
    """True if every card that was turned was a flower."""


@dataclass(frozen=True)
class CardLost(BaseEvent):
    """The challenger failed, and lost one card for the rest of the game."""

    seat: int
    """The challenger's seat."""
    cards_left: int
    """The number of cards that the seat still owns. A seat with none is out of the game."""


@dataclass(frozen=True)
class LostCardSeen(BaseEvent):
    """The challenger learnt which card it lost. This event is sent only to that seat."""

    _private = True
    seat: int
    """The challenger's seat."""
    card: Card
    """The card that was lost."""


Event: TypeAlias = (
    RoundStarted
    | CardPlaced
    | BidMade
    | Passed
    | CardTurned
    | ChallengeEnded
    | CardLost
    | LostCardSeen
    | Forfeited
)
"""Any event that a Skull bot can receive. Later releases may add more, so ignore those you do not know."""
