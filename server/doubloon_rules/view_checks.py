"""What every game's `make_view` checks of a position that a person wrote down."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from doubloon_common.errors import BadInput

T = TypeVar("T")


def check_seat(seat: int, seats: int) -> None:
    if seat not in range(seats):
        raise BadInput(f"There is no seat {seat!r}: they run from 0 to {seats - 1}.")


def by_seat(what: str, given: Sequence[T], seats: int) -> tuple[T, ...]:
    if not isinstance(given, list | tuple) or len(given) != seats:
        raise BadInput(f"{what} must be a list with an entry for each of the {seats} seats, not {given!r}.")
    return tuple(given)
