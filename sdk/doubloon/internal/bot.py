"""What the bots of every game have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar

from doubloon.internal.events import Result

if TYPE_CHECKING:
    from doubloon.internal.wire import Wire


class BaseBot(ABC):
    """One seat in one game. A process plays many games interleaved, so keep a game's state on `self`."""

    _wire: ClassVar[Wire]

    # In play both of these are set before `__init__` runs. The defaults serve a bot made in a unit test.
    @cached_property
    def random(self) -> Random:
        """Seeded for this seat and game. It tells nothing about the deal."""
        return Random(0)

    @cached_property
    def params(self) -> dict[str, Any]:
        """The bot's parameters, from `--param` or the league file."""
        return {}

    def observe(self, event: Any) -> None:  # noqa: B027
        """Optional: called with every event that this seat may see, before its next decision."""

    def game_over(self, result: Result) -> None:  # noqa: B027
        """Optional: called once when the game has ended."""

    @abstractmethod
    def _decide(self, view: Any) -> Any:
        """Put the view to the method that it asks for."""
