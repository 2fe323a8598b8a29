"""What the views of every game have in common, and two quick ways to make one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import FrozenInstanceError, dataclass, fields
from typing import TYPE_CHECKING, Any, TypeVar

DEFAULT_MOVE_TIME = 0.1
DEFAULT_TIME_BANK = 5.0


@dataclass(frozen=True, kw_only=True, eq=False)
class BaseView:
    """All that one seat may know of a game as it stands."""

    seat: int
    """This bot's seat, from 0."""
    seats: int
    """How many seats the game has."""
    turn: int
    """The seat to move. In a request to a bot, its own."""
    round: int
    """The number of this round, from 1."""
    scores: tuple[int, ...]
    """Each seat's score so far."""
    move_time: float = DEFAULT_MOVE_TIME
    """Seconds that this move may take without drawing on the bank."""
    time_bank: float = DEFAULT_TIME_BANK
    """Seconds left in this game's bank."""

    def _values(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BaseView) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(tuple(self._values().values()))

    def __reduce__(self) -> tuple[Any, ...]:
        return assemble, (getattr(self, "_plain_type", type(self)), self._values())


V = TypeVar("V", bound=BaseView)


class ViewDraft:
    """A view whose fields are still being set. A frozen dataclass's `__init__` costs more than a move."""

    if TYPE_CHECKING:

        def __setattr__(self, name: str, value: object) -> None: ...

    def finish(self, view_type: type[V]) -> V:
        self.__class__ = view_type  # type: ignore[assignment]
        return self  # type: ignore[return-value]


def assemble(view_type: type[V], values: dict[str, Any]) -> V:
    """Every pickled view names this function, so it must stay where it is."""
    view = ViewDraft()
    vars(view).update(values)
    return view.finish(view_type)


class _ReadOnce:
    def __init__(self, name: str, read: Callable[[Any], object]) -> None:
        self._name = name
        self._read = read

    def __get__(self, view: BaseView | None, owner: type) -> object:
        if view is None:
            return self
        value = view.__dict__[self._name] = self._read(view)
        return value


def lazy_view_type(view_type: type[V], readers: Mapping[str, Callable[[Any], object]]) -> type[V]:
    """A subclass that converts each field from the wire only when the bot reads it.

    Each reader is given the view, which holds the request as `_request` and its game's part as `_message`.
    Readers slice a repeated field with `[:]`, which takes half the time of iterating over it.
    """
    common: dict[str, Callable[[Any], object]] = {
        "seat": lambda view: view._message.seat,
        "turn": lambda view: view._message.seat,
        "round": lambda view: view._message.round,
        "scores": lambda view: tuple(view._message.scores[:]),
        "move_time": lambda view: view._request.move_time,
        "time_bank": lambda view: view._request.time_bank,
    }
    members = {name: _ReadOnce(name, read) for name, read in {**common, **readers}.items()}
    extras = {"_plain_type": view_type, "__setattr__": _refuse_change}
    return type(view_type.__name__, (view_type,), {**members, **extras})


def _refuse_change(view: BaseView, name: str, value: object) -> None:
    # In a subclass, a frozen dataclass guards only its fields, and a note left on a view would be lost.
    raise FrozenInstanceError(f"A view cannot be changed. Keep {name} on self.")
