"""The class that a Skull bot extends."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

from doubloon.internal.bot import BaseBot
from doubloon.skull._moves import Move
from doubloon.skull._view import View
from doubloon.skull.wire import WIRE

if TYPE_CHECKING:
    from doubloon.skull._events import Event


class Bot(BaseBot):
    """The base class of a Skull bot. Subclass it, implement `move`, and pass the subclass to `run`.

    Each instance plays one seat in one game, and a process plays many games interleaved, so keep a game's
    state on `self`. `self.random` and `self.params` are set before `__init__` runs.
    """

    _wire = WIRE

    @abstractmethod
    def move(self, view: View) -> Move:
        """Returns the move to make, which must be one of `view.legal_moves`.

        `view.phase` says what kind of decision it is.
        """

    def observe(self, event: Event) -> None:
        """Receives each event that this seat may see, before its next decision. Overriding it is optional."""

    def _decide(self, view: View) -> Move:
        return self.move(view)
