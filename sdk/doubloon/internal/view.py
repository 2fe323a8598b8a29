"""The base class of every game's view, and two ways to build a view that are faster than `__init__`."""

from collections.abc import Callable, Hashable
from dataclasses import FrozenInstanceError, dataclass, fields
from typing import TYPE_CHECKING, Any, TypeVar

DEFAULT_MOVE_TIME = 0.1
DEFAULT_TIME_BANK = 5.0


@dataclass(frozen=True, kw_only=True, eq=False)
class BaseView:
    """Everything that one seat is allowed to know about the current state of a game."""

    seat: int
    """The seat that this view is for, which is the bot's own. Seats count clockwise from 0."""
    seats: int
    """The number of seats in the game."""
    turn: int
    """The seat whose turn it is. When a bot is asked for a move, this is its own seat."""
    round: int
    """The number of the current round, counting from 1."""
    scores: tuple[int, ...]
    """Each seat's score so far."""
    move_time: float = DEFAULT_MOVE_TIME
    """The seconds that this move may take before it starts to use up `time_bank`."""
    time_bank: float = DEFAULT_TIME_BANK
    """The seconds left in this seat's reserve for the game, which is used when a move exceeds `move_time`."""

    @property
    def key(self) -> Hashable:
        """A value that is equal for two views exactly when all their fields but the clocks are.

        Use it as the key of a table, which then also works in a contest with other time limits.
        """
        return tuple(
            value for name, value in self._values().items() if name not in ("move_time", "time_bank")
        )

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
    """A mutable object that becomes a view once its fields are set.

    It exists because a frozen dataclass's `__init__` takes longer than making a move.
    """

    if TYPE_CHECKING:

        def __setattr__(self, name: str, value: object) -> None: ...

    def finish(self, view_type: type[V]) -> V:
        """Turns this object into an instance of `view_type`, and returns it."""
        self.__class__ = view_type  # type: ignore[assignment]
        return self  # type: ignore[return-value]


def assemble(view_type: type[V], values: dict[str, Any]) -> V:
    """Builds a view from its field values. Pickled views refer to this function, so it must not move."""
    view = ViewDraft()
    vars(view).update(values)
    return view.finish(view_type)


class _LazyField:
    """Computes a field on first access, and stores it on the view.

    `functools.cached_property` would do the same, but it takes a lock in Python 3.11.
    """

    def __init__(self, name: str, read: Callable[[Any], object]) -> None:
        self._name = name
        self._read = read

    def __get__(self, view: BaseView | None, owner: type) -> object:
        if view is None:
            return self
        value = view.__dict__[self._name] = self._read(view)
        return value


def lazy_view_type(view_type: type[V], **readers: Callable[[Any], object]) -> type[V]:
    """Returns a subclass of `view_type` that decodes each field only when the bot first reads it.

    `readers` has a function for each of the game's own fields. The function is passed the view, which holds
    the request as `_request` and the game's view message as `_message`. Readers slice a repeated field with
    `[:]`, which takes half the time of iterating over it.
    """
    common: dict[str, Callable[[Any], object]] = {
        "seat": lambda view: view._message.seat,
        "turn": lambda view: view._message.seat,
        "round": lambda view: view._message.round,
        "scores": lambda view: tuple(view._message.scores[:]),
        "move_time": lambda view: view._request.move_time,
        "time_bank": lambda view: view._request.time_bank,
    }
    members = {name: _LazyField(name, read) for name, read in {**common, **readers}.items()}
    extras = {"_plain_type": view_type, "__setattr__": _refuse_change}
    return type(view_type.__name__, (view_type,), {**members, **extras})


def _refuse_change(view: BaseView, name: str, value: object) -> None:
    # In a subclass, a frozen dataclass protects only its fields. Any other attribute could be set, and would
    # then be lost, since every request has a new view.
    raise FrozenInstanceError(f"A view cannot be changed. Keep {name} on self.")
