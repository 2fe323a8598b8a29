"""The events and the result that every game has."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar


class BaseEvent:
    """Something that happened at the table."""

    # A private event has a `seat`, and only that seat is told.
    _private: ClassVar[bool] = False


def events_on_demand(game: str, public: list[str]) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A game module's `__getattr__` and `__dir__`. Making the event classes is a tenth of a bot's start-up,
    and most bots never look at one."""

    def find(name: str) -> Any:
        if name not in public:
            raise AttributeError(
                f"module {game!r} has no attribute {name!r}", name=name, obj=import_module(game)
            )
        found = vars(import_module(game))[name] = getattr(import_module(f"{game}._events"), name)
        return found

    return find, lambda: public


@dataclass(frozen=True)
class Forfeited(BaseEvent):
    """A seat faulted and takes the last place. The referee plays it on at random."""

    seat: int
    kind: str
    """One of illegal, exception, timeout, crash, memory, startup and protocol."""
    move: int
    """The number of the move that it failed to make, counting all seats' moves from 1."""


@dataclass(frozen=True)
class Result:
    """How a game ended."""

    seat: int
    """The seat of the bot that is being told."""
    scores: tuple[int, ...]
    places: tuple[int, ...]
    """Each seat's place, from 1. Equals share a place, as in 1, 1, 3."""

    @property
    def score(self) -> int:
        """The bot's own score."""
        return self.scores[self.seat]

    @property
    def place(self) -> int:
        """The bot's own place."""
        return self.places[self.seat]
