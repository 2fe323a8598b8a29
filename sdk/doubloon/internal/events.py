"""The event base class, and the event and result that all games share."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar


class BaseEvent:
    """Something that happened in a game. A bot receives events in its `observe` method."""

    # A private event has a `seat` field, and is sent only to that seat.
    _private: ClassVar[bool] = False


def lazy_event_loader(game: str, public: list[str]) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Returns a `__getattr__` and a `__dir__` for a game's module, which import its events on first use.

    Creating the event classes takes a tenth of a bot's start-up time, and most bots never use them.
    """

    def load_event_class(name: str) -> Any:
        module = import_module(game)
        if name not in public:
            raise AttributeError(f"module {game!r} has no attribute {name!r}", name=name, obj=module)
        found = vars(module)[name] = getattr(import_module(f"{game}._events"), name)
        return found

    return load_event_class, lambda: public


@dataclass(frozen=True)
class Forfeited(BaseEvent):
    """A seat had a fault, and takes the last place. The referee makes random moves for it from now on."""

    seat: int
    """The seat that forfeited."""
    kind: str
    """The kind of fault: "illegal", "exception", "timeout", "crash", "memory", "startup" or "protocol"."""
    move: int
    """The number of the move that the seat failed to make, counting all seats' moves from 1."""


@dataclass(frozen=True)
class Result:
    """The final scores and places of a game, as passed to a bot's `game_over` method."""

    seat: int
    """The seat of the bot that receives this result."""
    scores: tuple[int, ...]
    """Each seat's final score."""
    places: tuple[int, ...]
    """Each seat's place, where 1 is the best. Tied seats share a place, as in 1, 1, 3."""

    @property
    def score(self) -> int:
        """The final score of the bot that receives this result."""
        return self.scores[self.seat]

    @property
    def place(self) -> int:
        """The place of the bot that receives this result, where 1 is the best."""
        return self.places[self.seat]
