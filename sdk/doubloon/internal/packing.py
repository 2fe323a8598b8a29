"""Builds serialized protobuf messages from cached parts, which is faster than setting each field.

Filling in a message field by field takes longer than making the move. Protobuf parses concatenated messages
as one message with all of their fields. So the parts that recur from request to request are serialized once,
and looked up after that.
"""

from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message

_MAX_CACHE_SIZE = 4096
_LENGTH_DELIMITED = 2


class BytesCache(dict[Any, bytes]):
    """Caches the bytes that a function returns for each key. A lookup is twice as fast as `lru_cache`."""

    def __init__(self, pack: Callable[[Any], bytes]) -> None:
        self._pack = pack

    def __missing__(self, key: Any) -> bytes:
        if len(self) >= _MAX_CACHE_SIZE:
            self.clear()
        packed = self[key] = self._pack(key)
        return packed


def converted_fields(message_type: type[Message], fields: Callable[[Any], dict[str, Any]]) -> BytesCache:
    """Returns a cache that maps a key to the serialized form of the fields that `fields(key)` returns."""
    return BytesCache(lambda key: message_type(**fields(key)).SerializeToString())


def cached_fields(message_type: type[Message], *names: str) -> BytesCache:
    """Returns a cache that maps the values of the named fields to their serialized form.

    The key is a tuple of the values, or the value itself if only one field is named.
    """
    return converted_fields(
        message_type, lambda key: dict(zip(names, key if len(names) > 1 else [key], strict=True))
    )


def field_headers(message_type: type[Message], name: str) -> BytesCache:
    """Returns a cache that maps the length of a field's content to the tag and length that precede it.

    The content must be a serialized message, or a list of enums or unsigned numbers that are all below 128,
    with one byte for each.
    """
    tag = _varint(message_type.DESCRIPTOR.fields_by_name[name].number << 3 | _LENGTH_DELIMITED)
    return BytesCache(lambda length: tag + _varint(length))


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
