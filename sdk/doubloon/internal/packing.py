"""Makes a serialized message out of parts, since filling one in field by field costs more than the move.

Protobuf reads messages that are joined end to end as one message, with the fields of all. So the parts that
recur from request to request are serialized once, and looked up after that.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message

_MOST_REMEMBERED = 4096
_LENGTH_DELIMITED = 2


class BytesCache(dict[Any, bytes]):
    """What a function gave for each key. A lookup takes half the time of a call through `lru_cache`."""

    def __init__(self, pack: Callable[[Any], bytes]) -> None:
        self._pack = pack

    def __missing__(self, key: Any) -> bytes:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        packed = self[key] = self._pack(key)
        return packed


def converted_fields(message_type: type[Message], fields: Callable[[Any], dict[str, Any]]) -> BytesCache:
    """The bytes of the fields that a function makes of a key."""
    return BytesCache(lambda key: message_type(**fields(key)).SerializeToString())


def cached_fields(message_type: type[Message], *names: str) -> BytesCache:
    """The bytes of these fields, by their values; or of one field, by its value."""
    return converted_fields(
        message_type, lambda key: dict(zip(names, key if len(names) > 1 else [key], strict=True))
    )


def field_headers(message_type: type[Message], name: str) -> BytesCache:
    """What goes before a field's content, by the content's length. The content is a serialized message, or
    for a list of enums or unsigned numbers that are all below 128, one byte for each."""
    tag = _varint(message_type.DESCRIPTOR.fields_by_name[name].number << 3 | _LENGTH_DELIMITED)
    return BytesCache(lambda length: tag + _varint(length))


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
