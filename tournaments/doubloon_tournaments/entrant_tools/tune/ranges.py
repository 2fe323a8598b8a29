"""The ranges of parameter values that `tune` searches."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from doubloon_common.errors import BadInput

MAX_RANGES = 50
MAX_MAGNITUDE = 1e15
"""Up to this size, a whole number is exact as a float, which is how JavaScript reads it."""
MIN_WIDTH = 1e-15
DIGITS = 3
"""A real value is rounded to this many digits of its range's width, which is finer than games can tell."""


@dataclass(frozen=True)
class Range:
    """The values that one parameter may take, ends included. They are whole numbers if both ends are."""

    key: str
    low: float
    high: float

    @property
    def is_whole(self) -> bool:
        """Whether the parameter takes only whole numbers."""
        return isinstance(self.low, int) and isinstance(self.high, int)

    def with_fractions(self) -> Range:
        """Returns the range of all numbers between the same ends."""
        return Range(self.key, float(self.low), float(self.high))

    def value_at(self, position: float) -> float:
        """Returns the value at a position from 0 to 1. Each whole number gets an equal share of positions."""
        width = self.high - self.low
        if self.is_whole:
            value: float = math.floor(position * (width + 1)) + self.low
        else:
            value = round(self.low + position * width, DIGITS - math.floor(math.log10(width)))
        value = min(max(value, self.low), self.high)
        return value if self.is_whole else float(value)

    def position_of(self, value: float) -> float:
        """Returns a position at which `value_at` gives this value."""
        return (value - self.low + self.is_whole / 2) / (self.high - self.low + self.is_whole)

    def __str__(self) -> str:
        return f"{self.key}={self.low}:{self.high}"


def read_ranges(arguments: Sequence[str]) -> list[Range]:
    """Parses the `KEY=LOW:HIGH` values of `--range`, and returns them in the order of their keys."""
    if not 1 <= len(arguments) <= MAX_RANGES:
        raise BadInput(f"Give 1 to {MAX_RANGES} parameters to search, each as in --range daring=-1.0:1.0.")
    ranges: dict[str, Range] = {}
    for one in map(_read_range, arguments):
        if one.key in ranges:
            raise BadInput(f"--range names {one.key} twice. Give each parameter one range.")
        ranges[one.key] = one
    return [ranges[key] for key in sorted(ranges)]


def _read_range(argument: str) -> Range:
    key, _, ends = argument.partition("=")
    key, shown = key.strip(), repr(argument[:80])
    try:
        low, high = map(_number, ends.split(":"))
    except ValueError:
        raise BadInput(f"--range takes KEY=LOW:HIGH, as in --range daring=-1.0:1.0, not {shown}.") from None
    if not key or "." in key:
        raise BadInput(f"--range {shown} must begin with the parameter's name alone, as in daring=-1.0:1.0.")
    if not (abs(low) <= MAX_MAGNITUDE and abs(high) <= MAX_MAGNITUDE):
        raise BadInput(f"The ends of --range {shown} must be from -{MAX_MAGNITUDE:g} to {MAX_MAGNITUDE:g}.")
    if high - low < MIN_WIDTH:
        raise BadInput(f"In --range {shown}, LOW must be below HIGH. To fix a value, use --param.")
    return Range(key, low, high)


def _number(text: str) -> float:
    try:
        return int(text)
    except ValueError:
        return float(text)
