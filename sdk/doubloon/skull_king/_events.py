"""The events of Skull King, which a bot receives in `observe`."""

from dataclasses import dataclass
from typing import TypeAlias

from doubloon.internal.events import BaseEvent, Forfeited
from doubloon.skull_king._cards import Card


@dataclass(frozen=True)
class RoundStarted(BaseEvent):
    """A new round began."""

    round: int
    """The number of the round, counting from 1."""
    cards_dealt: int
    """The number of cards that each seat is dealt."""
    leader: int
    """The seat that leads the first trick."""


@dataclass(frozen=True)
class HandDealt(BaseEvent):
    """A seat was dealt its hand. This event is sent only to that seat."""

    _private = True
    seat: int
    """The seat that was dealt the cards."""
    cards: tuple[Card, ...]
    """The cards in the hand, sorted."""


@dataclass(frozen=True)
class BidsShown(BaseEvent):
    """Every seat has bid, and the bids are now revealed."""

    bids: tuple[int, ...]
    """The number of tricks that each seat bid."""


@dataclass(frozen=True)
class CannonballsShown(BaseEvent):
    """Every seat has decided whether to fire a cannonball, and the choices are now revealed."""

    cannonballs: tuple[bool, ...]
    """Whether each seat fired a cannonball."""


@dataclass(frozen=True)
class CardPlayed(BaseEvent):
    """A seat played a card to the current trick."""

    seat: int
    """The seat that played the card. In a two-seat game, Graybeard is seat 2."""
    card: Card
    """The card that was played. A Tigress appears as she was declared."""


@dataclass(frozen=True)
class TrickEnded(BaseEvent):
    """A trick was taken, or was destroyed by the Kraken or the White Whale."""

    winner: int | None
    """The seat that took the trick, or None if the trick was destroyed."""
    next_leader: int
    """The seat that leads the next trick, unless Rosie's ability chooses another."""
    bonus: int
    """The bonus points in the trick, not counting Loot."""


@dataclass(frozen=True)
class AllianceMade(BaseEvent):
    """A seat played Loot and another took the trick. Each gets 20 points if both make their bids exactly."""

    seat: int
    """The seat that played the Loot."""
    ally: int
    """The seat that took the trick."""


@dataclass(frozen=True)
class LeaderChosen(BaseEvent):
    """A seat took a trick with Rosie, and chose who leads the next one."""

    seat: int
    """The seat that played Rosie."""
    leader: int
    """The seat that leads the next trick."""


@dataclass(frozen=True)
class CardsDrawn(BaseEvent):
    """A seat took a trick with Bendt, and drew undealt cards. This event is sent only to that seat."""

    _private = True
    seat: int
    """The seat that played Bendt."""
    cards: tuple[Card, ...]
    """The cards that were added to its hand, sorted."""


@dataclass(frozen=True)
class CardDiscarded(BaseEvent):
    """A seat discarded a card after drawing with Bendt. This event is sent only to that seat."""

    _private = True
    seat: int
    """The seat that played Bendt."""
    card: Card
    """The card that was discarded."""


@dataclass(frozen=True)
class WagerMade(BaseEvent):
    """A seat took a trick with the Rascal, and chose how much to stake on making its bid."""

    seat: int
    """The seat that played the Rascal."""
    wager: int
    """The points at stake: 0, 10 or 20."""


@dataclass(frozen=True)
class UndealtSeen(BaseEvent):
    """A seat took a trick with Juanita, and saw the undealt cards. This event is sent only to that seat."""

    _private = True
    seat: int
    """The seat that played Juanita."""
    cards: tuple[Card, ...]
    """The undealt cards, sorted."""


@dataclass(frozen=True)
class BidAdjusted(BaseEvent):
    """A seat took a trick with Harry, and either changed its bid by one or kept it."""

    seat: int
    """The seat that played Harry."""
    change: int
    """The number that was added to the bid: -1, 0 or 1."""
    bid: int
    """The seat's bid after the change."""


@dataclass(frozen=True)
class RoundScored(BaseEvent):
    """A round ended and was scored."""

    round: int
    """The number of the round, counting from 1."""
    bids: tuple[int, ...]
    """Each seat's final bid, after any change by Harry."""
    tricks_taken: tuple[int, ...]
    """The number of tricks that each seat took."""
    points: tuple[int, ...]
    """The points that each seat won or lost in this round."""
    scores: tuple[int, ...]
    """Each seat's total score, including this round."""


Event: TypeAlias = (
    RoundStarted
    | HandDealt
    | BidsShown
    | CannonballsShown
    | CardPlayed
    | TrickEnded
    | AllianceMade
    | LeaderChosen
    | CardsDrawn
    | CardDiscarded
    | WagerMade
    | UndealtSeen
    | BidAdjusted
    | RoundScored
    | Forfeited
)
"""Any event that a Skull King bot can receive. Later releases may add more, so ignore unknown ones.
"""
