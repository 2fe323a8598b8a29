"""Argument checks that the `make_view` functions of all games share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from doubloon_common.errors import BadInput

T = TypeVar("T")


def check_seat(seat: int, seats: int) -> None:
    """Raises BadInput if a table of this size has no such seat."""
    if seat not in range(seats):
        raise BadInput(f"There is no seat {seat!r}: they run from 0 to {seats - 1}.")


def one_per_seat(name: str, given: Sequence[T], seats: int) -> tuple[T, ...]:
    """Returns the argument called `name` as a tuple. Raises BadInput unless it has one entry per seat."""
    if not isinstance(given, list | tuple) or len(given) != seats:
        raise BadInput(f"{name} must be a list with an entry for each of the {seats} seats, not {given!r}.")
    return tuple(given)
