"""The base class that converts a game's rules, moves, events and views to and from protobuf messages."""

import operator
import reprlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import fields
from functools import cached_property
from importlib import import_module
from typing import Any, ClassVar

from google.protobuf.message import Message

from doubloon.internal.events import BaseEvent, Forfeited
from doubloon.internal.faults import FaultKind, IllegalMove
from doubloon.internal.view import BaseView
from doubloon.v1 import referee_pb2 as pb

PROTOCOL_VERSION = 1
FAULT_CODES = {kind: pb.FaultKind.Value(f"FAULT_KIND_{kind.name}") for kind in FaultKind}
_FAULT_KINDS = {code: kind for kind, code in FAULT_CODES.items()}


class Wire(ABC):
    """Converts one game's Python objects to and from its messages in the protocol."""

    game: ClassVar[str]
    """The game's name, as it appears in commands and in a Hello message."""
    field: ClassVar[str]
    """The name of the game's field in Welcome, Request, Answer and Event."""
    lazy_view: ClassVar[type[BaseView]]
    """The subclass of the game's `View` that reads its fields from a request. See `lazy_view_type`."""
    cards: ClassVar[Mapping[int, Any]]
    """The game's cards by their numbers in the protocol. Each card also holds its number as `_code`."""

    @cached_property
    def _event_classes(self) -> dict[str, Any]:
        """Maps each case of the game's event message to its Python class.

        For each case, the game's module must have a dataclass with the name and fields of the case's message.
        """
        module = import_module(f"doubloon.{self.field}")
        cases = pb.Event.DESCRIPTOR.fields_by_name[self.field].message_type
        assert cases is not None
        return {f.name: getattr(module, f.message_type.name) for f in cases.fields if f.message_type}

    def load_events(self) -> None:
        """Imports the game's event classes now, so that reading the first event does not have to."""
        _ = self._event_classes

    @cached_property
    def _event_cases(self) -> dict[Any, str]:
        return {event_class: case for case, event_class in self._event_classes.items()}

    @abstractmethod
    def write_rules(self, rules: Any) -> Message:
        """Converts the game's `Rules` to its rules message."""

    @abstractmethod
    def read_rules(self, message: Any) -> Any:
        """Converts the game's rules message to its `Rules`."""

    @abstractmethod
    def write_move(self, view: Any, move: Any) -> dict[str, Any]:
        """Returns the fields of the game's move message for the value that a bot returned.

        Raises IllegalMove if `move` has the wrong type. The referee checks whether it is legal in the game.
        """

    @abstractmethod
    def read_move(self, phase: Any, message: Any) -> Any:
        """Returns the move in the game's move message. Raises IllegalMove if it has none for the phase."""

    def write_event(self, event: Any) -> pb.Event:
        """Converts an event to its message."""
        if isinstance(event, Forfeited):
            kind = FAULT_CODES[FaultKind(event.kind)]
            return pb.Event(forfeited=pb.Forfeited(seat=event.seat, kind=kind, move=event.move))
        values = {field.name: getattr(event, field.name) for field in fields(event)}
        if "card" in values:
            values["card"] = event.card._code
        if "cards" in values:
            values["cards"] = [card._code for card in event.cards]
        parts: dict[str, Any] = {self.field: {self._event_cases[type(event)]: values}}
        return pb.Event(**parts)

    def read_event(self, message: pb.Event) -> BaseEvent | None:
        """Converts a message to an event.

        Returns None for an event from a later version of the protocol, which this bot cannot be expecting.
        """
        if message.HasField("forfeited"):
            fault = message.forfeited
            return Forfeited(fault.seat, _FAULT_KINDS.get(fault.kind, FaultKind.PROTOCOL).value, fault.move)
        cases = getattr(message, self.field)
        case = cases.WhichOneof("event")
        if case is None:
            return None
        body = getattr(cases, case)
        event_class = self._event_classes[case]
        event: BaseEvent = event_class(*(self._read_field(body, name) for name in event_class.__match_args__))
        return event

    def _read_field(self, body: Message, name: str) -> object:
        value = getattr(body, name)
        if name == "card":
            return self.cards[value]
        if name == "cards":
            return tuple(self.cards[code] for code in value)
        if not isinstance(value, int):
            return tuple(value)
        if body.DESCRIPTOR.fields_by_name[name].has_presence and not body.HasField(name):
            return None
        return value

    def read_card(self, code: int) -> Any:
        """Returns the card that has this number in the protocol. Raises IllegalMove if there is none."""
        if code not in self.cards:
            raise IllegalMove(f"No card has the number {code}.")
        return self.cards[code]


def whole_number(value: Any) -> int | None:
    """Returns the value as an int, or None if it is not an integer that fits in 32 bits.

    NumPy's integers are accepted, but True and 2.0 are not.
    """
    if type(value).__name__ in ("bool", "bool_"):
        return None
    try:
        number = operator.index(value)
    except TypeError:
        return None
    return number if abs(number) < 2**31 else None


def bad_return_error(method: str, value: object, advice: str) -> IllegalMove:
    """Returns the error for a bot method that returned `value`, which is not a move."""
    if value is None:
        return IllegalMove(f"{method}() returned None: is a `return` missing? {advice}")
    if isinstance(value, type):
        return IllegalMove(f"{method}() returned the class {value.__name__}: are brackets missing? {advice}")
    return IllegalMove(f"{method}() returned {reprlib.repr(value)} ({type(value).__name__}). {advice}")
