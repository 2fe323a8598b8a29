"""Replays a recorded game on a `Table`, one move at a time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from doubloon_rules.record import Fault, Record
from doubloon_rules.table import Table


class InvalidRecord(ValueError):
    """The record does not describe a game that is possible under its rules."""


@dataclass(frozen=True)
class Step:
    """A move that is about to be made."""

    number: int
    seat: int
    move: Any
    fault: Fault | None
    """The fault with which the seat forfeits at this move, if it does."""
    by_stand_in: bool
    """Whether a stand-in makes the move, because the seat has forfeited."""


class _RecordedRandomness:
    """A `RandomSource` that returns the shuffles and seeds stored in a record."""

    def __init__(self, record: Record) -> None:
        self._record = record

    def shuffle(self, round_number: int, size: int) -> bytes:
        order = self._record.shuffles.get(round_number, b"")
        if sorted(order) != list(range(size)):
            raise InvalidRecord(f"round {round_number} has no shuffle of {size} cards")
        return order

    def seat_seed(self, seat: int) -> int:
        if seat >= len(self._record.seeds):
            raise InvalidRecord(f"seat {seat} has no seed")
        return self._record.seeds[seat]


class Playback:
    """Yields a `Step` for each recorded move. Raises InvalidRecord if the record is damaged.

    While a step is being handled, `table` is in the position just before its move. After the last step,
    `table` is in the final position.
    """

    def __init__(self, record: Record) -> None:
        self._record = record
        self.table = Table(record.setup, _RecordedRandomness(record))

    def __iter__(self) -> Iterator[Step]:
        table, move_code = self.table, self._record.setup.ruleset.move_code
        for number, code in enumerate(self._record.moves, 1):
            seat = table.game.turn
            move = next((move for move in table.game.legal_moves if move_code(move) == code), None)
            if move is None:
                raise InvalidRecord(f"move {number} is not legal")
            fault = self._record.faults.get(seat)
            if fault is not None and fault.move != number:
                fault = None
            yield Step(number, seat, move, fault, by_stand_in=fault is not None or seat in table.faults)
            if fault is not None:
                table.forfeit(fault.kind, fault.message, fatal=fault.fatal, blame=fault.blame)
            table.apply_move(move)
