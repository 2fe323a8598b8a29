"""Everything that a Skull King bot needs: the `Bot` class to extend, its `View`, the cards and events."""

from typing import TYPE_CHECKING

from doubloon.internal.events import lazy_event_loader
from doubloon.skull_king._bot import Bot
from doubloon.skull_king._cards import Card, Kind, Play, Suit
from doubloon.skull_king._view import Move, Phase, Rules, View

__all__ = [
    "AllianceMade",
    "BidAdjusted",
    "BidsShown",
    "Bot",
    "CannonballsShown",
    "Card",
    "CardDiscarded",
    "CardPlayed",
    "CardsDrawn",
    "Event",
    "HandDealt",
    "Kind",
    "LeaderChosen",
    "Move",
    "Phase",
    "Play",
    "RoundScored",
    "RoundStarted",
    "Rules",
    "Suit",
    "TrickEnded",
    "UndealtSeen",
    "View",
    "WagerMade",
]

if TYPE_CHECKING:
    from doubloon.skull_king._events import (
        AllianceMade,
        BidAdjusted,
        BidsShown,
        CannonballsShown,
        CardDiscarded,
        CardPlayed,
        CardsDrawn,
        Event,
        HandDealt,
        LeaderChosen,
        RoundScored,
        RoundStarted,
        TrickEnded,
        UndealtSeen,
        WagerMade,
    )
else:
    __getattr__, __dir__ = lazy_event_loader(__name__, __all__)
