"""The base class that each game's `Bot` extends."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar

from doubloon.internal.events import Result

if TYPE_CHECKING:
    from doubloon.internal.wire import Wire


class BaseBot(ABC):
    """Plays one seat in one game.

    A process plays many games interleaved, each with its own instance, so keep a game's state on `self`.
    """

    _wire: ClassVar[Wire]

    # In a real game, `random` and `params` are set before `__init__` runs. These defaults are for a bot that
    # a unit test creates.
    @cached_property
    def random(self) -> Random:
        """A random number generator that is seeded for this seat and game, so that games can be repeated.

        Its seed reveals nothing about the deal.
        """
        return Random(0)

    @cached_property
    def params(self) -> dict[str, Any]:
        """The bot's parameters, from `--param` or the league file. The dict is empty if none were given."""
        return {}

    def observe(self, event: Any) -> None:  # noqa: B027
        """Receives each event that this seat may see, before its next decision. Overriding it is optional."""

    def game_over(self, result: Result) -> None:  # noqa: B027
        """Receives the scores and places once, when the game has ended. Overriding it is optional."""

    @abstractmethod
    def _decide(self, view: Any) -> Any:
        """Calls the bot's method for the view's phase, and returns the move that it chose."""
