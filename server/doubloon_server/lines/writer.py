"""Writes the referee's messages as lines of text.

Keywords, and the order of values, are those of the .proto files. So the text says just what the message says,
and a new game or field needs no code here.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

from google.protobuf.message_factory import GetMessageClass

from doubloon.internal.packing import BytesCache
from doubloon.internal.view import ViewDraft
from doubloon.internal.wire import Wire
from doubloon.v1 import referee_pb2 as pb
from doubloon_rules.registry import Setup

VERSION = 1
MAX_SENT_LINE_BYTES = 4096
_ONE_WORD = re.compile(r"[!-~]+")
_NUMBERS = BytesCache(lambda number: b" %d" % number)
_CLOCKS = BytesCache(lambda clocks: b"move_time %f\ntime_bank %f\n" % clocks)
_UNSET = -1


def tag_of(request: pb.Request) -> bytes:
    """Returns the word that a bot copies from a request into its answer."""
    return b"%d:%d" % (request.game_id, request.sequence)


class LineWriter:
    """Converts the messages of one game, with one number of seats and one set of rules, to text."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._ruleset, self._wire = setup, setup.ruleset, setup.ruleset.wire
        fields = pb.Request.DESCRIPTOR.fields_by_name
        self._write_view = _line_writer(self._wire, fields[self._wire.field].message_type)
        self._write_result = _line_writer(self._wire, fields["result"].message_type)
        self._events = BytesCache(lambda packed: _event_line(self._wire, pb.Event.FromString(packed)))

    def settings(self, params: Mapping[str, Any]) -> bytes:
        """Returns the lines of the Welcome, and of those of the bot's parameters that fit on a line."""
        welcome = self._setup.welcome()
        rules = getattr(welcome, self._wire.field)
        lines = [f"protocol {VERSION}\ngame {welcome.game}\nseats {welcome.seats}\n".encode()]
        lines += [b"rule " + line for line in _line_writer(self._wire, rules.DESCRIPTOR)(rules)]
        for name, value in params.items():
            line = f"param {name} {json.dumps(value)}\n"
            if _ONE_WORD.fullmatch(name) and len(line) <= MAX_SENT_LINE_BYTES:
                lines.append(line.encode())
        return b"".join(lines)

    def view(self, request: pb.Request) -> Any:
        """Returns the request's view as a Python bot would get it, or None if the request is a game's end."""
        if request.HasField("result"):
            return None
        draft = ViewDraft()
        draft._request, draft._message = request, getattr(request, self._wire.field)
        draft.seats, draft.rules = self._setup.seats, self._setup.rules
        return draft.finish(self._wire.lazy_view)

    def legal_moves(self, view: Any) -> dict[bytes, Any]:
        """Returns the view's legal moves by their names in game files. A game's end has none."""
        name_of = self._ruleset.move_name
        return {} if view is None else {name_of(move).encode(): move for move in view.legal_moves}

    def request(self, request: pb.Request, legal_moves: Mapping[bytes, Any]) -> bytes:
        """Returns the lines of a request."""
        lines = [b"request %d %d\n" % (request.game_id, request.sequence)]
        if request.catch_up:
            lines.append(b"catch_up\n")
        if request.HasField("seed"):
            lines.append(b"seed %d\n" % request.seed)
        lines.append(_CLOCKS[request.move_time, request.time_bank])
        lines += [self._events[event.SerializeToString()] for event in request.events[:]]
        if not request.HasField("result"):
            lines += self._write_view(getattr(request, self._wire.field))
            lines.append(b"legal %s\ngo %s\n" % (b"\nlegal ".join(legal_moves), tag_of(request)))
        else:
            lines += self._write_result(request.result)
            lines.append(b"end %s\n" % tag_of(request))
        return b"".join(lines)


@cache
def _line_writer(wire: Wire, message_type: Any) -> Callable[[Any], list[bytes]]:
    """Returns a function that writes a message with a line for each field.

    The fields that list legal moves are left out, because the `legal` lines take their place.
    """
    fields = [field for field in message_type.fields if not field.name.startswith("legal_")]
    writers = [(field.name, _field_writer(wire, field)) for field in fields]
    return lambda message: [write(getattr(message, name)) for name, write in writers]


def _field_writer(wire: Wire, field: Any) -> Callable[[Any], bytes]:
    """Returns a function that writes the field's line, or a line for each item of a list of messages."""
    keyword = field.name.encode()
    if field.message_type is not None:
        item_type = GetMessageClass(field.message_type)
        singular = keyword.removesuffix(b"s")
        lines = BytesCache(
            lambda packed: singular + b"".join(_values(wire, item_type.FromString(packed))) + b"\n"
        )
        return lambda items: b"".join([lines[item.SerializeToString()] for item in items[:]])
    word_for = _words(wire, field).__getitem__
    if _is_list(field):
        return lambda values: b"%s%s\n" % (keyword, b"".join(map(word_for, values[:])))
    return BytesCache(lambda value: keyword + word_for(value) + b"\n").__getitem__


def _event_line(wire: Wire, event: pb.Event) -> bytes:
    holder: Any = event if event.HasField("forfeited") else getattr(event, wire.field)
    kind = holder.WhichOneof("event")
    return b"event %s%s\n" % (kind.encode(), b"".join(_values(wire, getattr(holder, kind))))


def _values(wire: Wire, message: Any) -> Iterator[bytes]:
    """Yields the words of a message that is written on one line, where a list begins with its length."""
    for field in message.DESCRIPTOR.fields:
        words, value = _words(wire, field), getattr(message, field.name)
        if _is_list(field):
            yield _NUMBERS[len(value)]
            yield from (words[item] for item in value)
        elif field.has_presence and not message.HasField(field.name):
            yield _NUMBERS[_UNSET]
        else:
            yield words[value]


@cache
def _words(wire: Wire, field: Any) -> Mapping[int, bytes]:
    """Returns the word for each value of a field, with the space that comes before it."""
    enum = field.enum_type
    if enum is None:
        return _NUMBERS
    if enum.name.endswith("Card"):
        return {code: f" {card}".encode() for code, card in wire.cards.items()}
    prefix = enum.values_by_number[0].name.removesuffix("UNSPECIFIED")
    return {value.number: f" {value.name.removeprefix(prefix).lower()}".encode() for value in enum.values}


def _is_list(field: Any) -> bool:
    # `label` is gone from the newest protobuf, and the oldest that we support lacks `is_repeated`.
    return isinstance(field.default_value, list)
