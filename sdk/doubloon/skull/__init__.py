"""Skull for a bot's author: the `Bot` to subclass, its `View`, the cards, moves and events."""

from typing import TYPE_CHECKING

from doubloon.internal.events import events_on_demand
from doubloon.skull._bot import Bot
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

if TYPE_CHECKING:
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
else:
    __getattr__, __dir__ = events_on_demand(__name__, __all__)
