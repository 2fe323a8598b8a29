"""Everything that a Skull bot needs: the `Bot` class to extend, its `View`, the cards, moves and events."""

from typing import TYPE_CHECKING

from doubloon.internal.events import lazy_event_loader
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
    __getattr__, __dir__ = lazy_event_loader(__name__, __all__)
