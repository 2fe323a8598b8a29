"""The limits on a bot's time, memory and size, and the parsers for durations and sizes."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_server.clocks import Clocks

_MAX_SECONDS = 86_400.0
_SECONDS_PER_UNIT = {"": 1.0, "ms": 0.001, "s": 1.0, "sec": 1.0, "m": 60.0, "min": 60.0, "h": 3600.0}
_BYTES_PER_UNIT = {"b": 1} | {
    prefix + ending: 1024**power for power, prefix in enumerate("kmgt", 1) for ending in ("", "b", "ib")
}
_QUANTITY = re.compile(r"\s*(\d{1,15}(?:\.\d{0,15})?|\.\d{1,15})\s*([a-z]*)\s*", re.ASCII)


@dataclass(frozen=True)
class Limits:
    """The resources that a bot may use. Times are in seconds, and sizes are in bytes."""

    move_time: float = Clocks.move_time
    time_bank: float = Clocks.time_bank
    startup_time: float = Clocks.startup_time
    memory: int = 512 * 1024**2
    build_time: float = 300.0
    size: int = 100 * 1024**2
    games_per_sitting: int | None = None

    @property
    def clocks(self) -> Clocks:
        """The time limits that the referee enforces."""
        return Clocks(self.move_time, self.time_bank, self.startup_time)

    def with_limit(self, key: str, value: object, label: str | None = None) -> Limits:
        """Returns a copy with one limit parsed from `value`. Errors call it `label`, or else `key`."""
        change: dict[str, Any] = {key: LIMIT_READERS[key](label or key, value)}
        return replace(self, **change)


def read_duration(what: str, value: object, *, minimum: float = 0.001) -> float:
    """Returns the seconds in a duration such as "250ms" or "5m". A bare number is in seconds.

    Raises BadInput, naming the setting as `what`, unless the duration is from `minimum` seconds to a day.
    """
    match = _QUANTITY.fullmatch(f"{value:f}" if isinstance(value, float) else str(value).lower())
    if match is None or match[2] not in _SECONDS_PER_UNIT:
        raise BadInput(f"{what} must be a duration such as 250ms, 2s or 5m, not {value!r:.40}.")
    seconds = float(match[1]) * _SECONDS_PER_UNIT[match[2]]
    if not minimum <= seconds <= _MAX_SECONDS:
        raise BadInput(f"{what} must be from {minimum * 1000:g}ms to 24h, not {value}.")
    return seconds


def read_size(what: str, value: object) -> int:
    """Returns the bytes in a size such as "512MB", where 1KB is 1,024 bytes.

    Raises BadInput, naming the setting as `what`, unless the size has a unit and is from 1KB to 1TB.
    """
    match = _QUANTITY.fullmatch(str(value).lower())
    if match is None or match[2] not in _BYTES_PER_UNIT:
        raise BadInput(f'{what} must be a size with its unit, such as "512MB" or "2GB", not {value!r:.40}.')
    size = int(float(match[1]) * _BYTES_PER_UNIT[match[2]])
    if not 1024 <= size <= 1024**4:
        raise BadInput(f"{what} must be from 1KB to 1TB, not {value}.")
    return size


def _read_count(what: str, value: object) -> int:
    if type(value) is not int or value < 1:
        raise BadInput(f"{what} must be a whole number from 1 up, not {value!r:.40}.")
    return value


LIMIT_READERS: dict[str, Callable[[str, object], object]] = {
    "move_time": read_duration,
    "time_bank": lambda what, value: read_duration(what, value, minimum=0),
    "startup_time": read_duration,
    "memory": read_size,
    "build_time": read_duration,
    "size": read_size,
    "games_per_sitting": _read_count,
}
"""The function that parses each key of `[limits]`."""
