"""The class that a Skull King bot extends."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Any

from doubloon.internal.bot import BaseBot
from doubloon.skull_king._cards import Card
from doubloon.skull_king._view import View
from doubloon.skull_king.wire import WIRE

if TYPE_CHECKING:
    from doubloon.skull_king._events import Event


class Bot(BaseBot):
    """One seat in one game. Write `bid` and `play`; the variants' decisions have harmless defaults."""

    _wire = WIRE

    @abstractmethod
    def bid(self, view: View) -> int:
        """How many tricks this seat will take, from 0 to `view.cards_dealt`."""

    @abstractmethod
    def play(self, view: View) -> Card:
        """One of `view.legal_cards`."""

    def cannonball(self, view: View) -> bool:
        """True to stake the round on an exact bid, for half as many points again. By default, False."""
        return False

    def choose_leader(self, view: View) -> int:
        """Rosie took the trick: the seat that leads the next. By default, this one."""
        return view.seat

    def discard(self, view: View) -> Card:
        """Bendt took the trick: one of `view.legal_cards` to put out of play, asked once for each card
        drawn. By default, the cards that were drawn."""
        drawn = view.drawn[len(view.discarded)]
        return drawn if drawn in view.legal_cards else view.legal_cards[0]

    def wager(self, view: View) -> int:
        """The Rascal took the trick: 0, 10 or 20 points on an exact bid. By default, 0."""
        return 0

    def adjust_bid(self, view: View) -> int:
        """Harry took the trick: one of `view.legal_moves` (-1, 0, 1) to add to the bid. By default, 0."""
        return 0

    def observe(self, event: Event) -> None:
        """Optional: called with every event that this seat may see, before its next decision."""

    def _decide(self, view: View) -> Any:
        return getattr(self, view.phase)(view)
