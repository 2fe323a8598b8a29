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
    """The base class of a Skull King bot. Subclass it, implement `bid` and `play`, and pass it to `run`.

    The other decisions arise only in variants, and have safe defaults. Each instance plays one seat in one
    game, and a process plays many games interleaved, so keep a game's state on `self`. `self.random` and
    `self.params` are set before `__init__` runs.
    """

    _wire = WIRE

    @abstractmethod
    def bid(self, view: View) -> int:
        """Returns the number of tricks that this seat expects to take, from 0 to `view.cards_dealt`."""

    @abstractmethod
    def play(self, view: View) -> Card:
        """Returns the card to play to the current trick, which must be one of `view.legal_cards`."""

    def cannonball(self, view: View) -> bool:
        """Returns True to fire a cannonball. The default is False.

        With a cannonball, an exact bid earns 15 points for each card dealt instead of 10, but a miss by one
        earns nothing. This is called after the bids are shown, and only with the `cannonball` rule.
        """
        return False

    def choose_leader(self, view: View) -> int:
        """Returns the seat that leads the next trick. The default is this seat.

        This is called when this seat takes a trick with Rosie.
        """
        return view.seat

    def discard(self, view: View) -> Card:
        """Returns one of `view.legal_cards` to discard. The default is to discard the cards that were drawn.

        This is called when this seat takes a trick with Bendt, once for each card that it drew.
        """
        drawn = view.drawn[len(view.discarded)]
        return drawn if drawn in view.legal_cards else view.legal_cards[0]

    def wager(self, view: View) -> int:
        """Returns the points to stake on making the bid exactly: 0, 10 or 20. The default is 0.

        This is called when this seat takes a trick with the Rascal.
        """
        return 0

    def adjust_bid(self, view: View) -> int:
        """Returns -1, 0 or 1 to add to the bid, which must be in `view.legal_moves`. The default is 0.

        This is called when this seat takes a trick with Harry.
        """
        return 0

    def observe(self, event: Event) -> None:
        """Receives each event that this seat may see, before its next decision. Overriding it is optional."""

    def _decide(self, view: View) -> Any:
        return getattr(self, view.phase)(view)
