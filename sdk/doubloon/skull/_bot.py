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
    """One seat in one game. Write `move`."""

    _wire = WIRE

    @abstractmethod
    def move(self, view: View) -> Move:
        """One of `view.legal_moves`."""

    def observe(self, event: Event) -> None:
        """Optional: called with every event that this seat may see, before its next decision."""

    def _decide(self, view: View) -> Move:
        return self.move(view)
