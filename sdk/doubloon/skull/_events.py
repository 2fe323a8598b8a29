"""What a seat can witness in Skull."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from doubloon.internal.events import BaseEvent, Forfeited
from doubloon.skull._moves import Card


@dataclass(frozen=True)
class RoundStarted(BaseEvent):
    round: int
    starter: int


@dataclass(frozen=True)
class CardPlaced(BaseEvent):
    seat: int


@dataclass(frozen=True)
class BidMade(BaseEvent):
    seat: int
    number: int


@dataclass(frozen=True)
class Passed(BaseEvent):
    seat: int


@dataclass(frozen=True)
class CardTurned(BaseEvent):
    """The challenger turned a card of this seat's stack."""

    seat: int
    card: Card


@dataclass(frozen=True)
class ChallengeEnded(BaseEvent):
    seat: int
    success: bool


@dataclass(frozen=True)
class CardLost(BaseEvent):
    seat: int
    cards_left: int
    """With none left the seat is out."""


@dataclass(frozen=True)
class LostCardSeen(BaseEvent):
    """Which card it was. Only this seat is told."""

    _private = True
    seat: int
    card: Card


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
