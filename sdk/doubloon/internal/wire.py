"""How a game's rules, moves and events cross the wire, and how a bot reads the views that it is sent."""

from __future__ import annotations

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
    """One game's part of the protocol."""

    game: ClassVar[str]
    """The game's name in commands and in a Hello."""
    field: ClassVar[str]
    """The name of the game's field in Welcome, Request, Answer and Event."""
    lazy_view: ClassVar[type[BaseView]]
    cards: ClassVar[Mapping[int, Any]]
    """Each card by its number on the wire, which it holds as `_code`."""

    @cached_property
    def _kind_of(self) -> dict[str, Any]:
        """Each event class, by its case in the game's event message. The game's module has a dataclass with
        the name and the fields of each case's message."""
        module = import_module(f"doubloon.{self.field}")
        cases = pb.Event.DESCRIPTOR.fields_by_name[self.field].message_type
        assert cases is not None
        return {
            case.name: getattr(module, case.message_type.name) for case in cases.fields if case.message_type
        }

    def load_events(self) -> None:
        _ = self._kind_of

    @cached_property
    def _case_of(self) -> dict[Any, str]:
        return {kind: case for case, kind in self._kind_of.items()}

    @abstractmethod
    def write_rules(self, rules: Any) -> Message: ...

    @abstractmethod
    def read_rules(self, message: Any) -> Any: ...

    @abstractmethod
    def write_move(self, view: Any, move: Any) -> dict[str, Any]:
        """The fields of the game's move message. Raises IllegalMove if `move` is no move at all."""

    @abstractmethod
    def read_move(self, phase: Any, message: Any) -> Any:
        """The move in the game's move message. Raises IllegalMove if it holds none that fits the phase."""

    def write_event(self, event: Any) -> pb.Event:
        if isinstance(event, Forfeited):
            kind = FAULT_CODES[FaultKind(event.kind)]
            return pb.Event(forfeited=pb.Forfeited(seat=event.seat, kind=kind, move=event.move))
        values = {field.name: getattr(event, field.name) for field in fields(event)}
        if "card" in values:
            values["card"] = event.card._code
        if "cards" in values:
            values["cards"] = [card._code for card in event.cards]
        parts: dict[str, Any] = {self.field: {self._case_of[type(event)]: values}}
        return pb.Event(**parts)

    def read_event(self, message: pb.Event) -> BaseEvent | None:
        """None for an event from a later version of the protocol, which this bot cannot be waiting for."""
        if message.HasField("forfeited"):
            fault = message.forfeited
            return Forfeited(fault.seat, _FAULT_KINDS.get(fault.kind, FaultKind.PROTOCOL).value, fault.move)
        cases = getattr(message, self.field)
        case = cases.WhichOneof("event")
        if case is None:
            return None
        body = getattr(cases, case)
        kind = self._kind_of[case]
        event: BaseEvent = kind(*(self._read_field(body, name) for name in kind.__match_args__))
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
        if code not in self.cards:
            raise IllegalMove(f"No card has the number {code}.")
        return self.cards[code]


def whole_number(value: Any) -> int | None:
    """The value as an int that fits the wire, if it is one. NumPy's integers are; True and 2.0 are not."""
    if type(value).__name__ in ("bool", "bool_"):
        return None
    try:
        number = operator.index(value)
    except TypeError:
        return None
    return number if abs(number) < 2**31 else None


def not_a_move(method: str, value: object, cure: str) -> IllegalMove:
    if value is None:
        return IllegalMove(f"{method}() returned None: is a `return` missing? {cure}")
    if isinstance(value, type):
        return IllegalMove(f"{method}() returned the class {value.__name__}: are brackets missing? {cure}")
    return IllegalMove(f"{method}() returned {reprlib.repr(value)} ({type(value).__name__}). {cure}")
