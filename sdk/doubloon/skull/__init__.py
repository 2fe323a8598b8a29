"""Skull for a bot's author: the `Bot` to subclass, its `View`, the cards, moves and events."""

from doubloon.skull._bot import Bot
from doubloon.skull._events import (
    BidMade,
    CardLost,
    CardPlaced,
    CardTurned,
    ChallengeEnded,
    Event,
    LostCardSeen,
    Passed,
    RoundStarted,
)
from doubloon.skull._moves import Bid, Card, Discard, Flip, Move, Pass, Place
from doubloon.skull._view import Call, PastRound, Phase, Rules, Turned, View

__all__ = [
    "Bid",
    "BidMade",
    "Bot",
    "Call",
    "Card",
    "CardLost",
    "CardPlaced",
    "CardTurned",
    "ChallengeEnded",
    "Discard",
    "Event",
    "Flip",
    "LostCardSeen",
    "Move",
    "Pass",
    "Passed",
    "PastRound",
    "Phase",
    "Place",
    "RoundStarted",
    "Rules",
    "Turned",
    "View",
]
