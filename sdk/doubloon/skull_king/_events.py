"""What a seat can witness in Skull King."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from doubloon.internal.events import BaseEvent, Forfeited
from doubloon.skull_king._cards import Card


@dataclass(frozen=True)
class RoundStarted(BaseEvent):
    round: int
    cards_dealt: int
    leader: int


@dataclass(frozen=True)
class HandDealt(BaseEvent):
    """Only this seat is told."""

    _private = True
    seat: int
    cards: tuple[Card, ...]


@dataclass(frozen=True)
class BidsShown(BaseEvent):
    bids: tuple[int, ...]


@dataclass(frozen=True)
class CannonballsShown(BaseEvent):
    cannonballs: tuple[bool, ...]


@dataclass(frozen=True)
class CardPlayed(BaseEvent):
    seat: int
    card: Card


@dataclass(frozen=True)
class TrickEnded(BaseEvent):
    winner: int | None
    """None if the trick was destroyed."""
    next_leader: int
    bonus: int


@dataclass(frozen=True)
class AllianceMade(BaseEvent):
    """This seat played Loot, and its ally took the trick."""

    seat: int
    ally: int


@dataclass(frozen=True)
class LeaderChosen(BaseEvent):
    """Rosie's ability."""

    seat: int
    leader: int


@dataclass(frozen=True)
class CardsDrawn(BaseEvent):
    """Bendt's ability. Only this seat is told."""

    _private = True
    seat: int
    cards: tuple[Card, ...]


@dataclass(frozen=True)
class CardDiscarded(BaseEvent):
    """Bendt's ability. Only this seat is told."""

    _private = True
    seat: int
    card: Card


@dataclass(frozen=True)
class WagerMade(BaseEvent):
    """The Rascal's ability."""

    seat: int
    wager: int


@dataclass(frozen=True)
class UndealtSeen(BaseEvent):
    """Juanita's ability. Only this seat is told."""

    _private = True
    seat: int
    cards: tuple[Card, ...]


@dataclass(frozen=True)
class BidAdjusted(BaseEvent):
    """Harry's ability."""

    seat: int
    change: int
    bid: int


@dataclass(frozen=True)
class RoundScored(BaseEvent):
    round: int
    bids: tuple[int, ...]
    tricks_taken: tuple[int, ...]
    points: tuple[int, ...]
    """What each seat won or lost in this round."""
    scores: tuple[int, ...]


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
