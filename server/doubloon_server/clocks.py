"""How much time a bot has."""

from __future__ import annotations

from dataclasses import dataclass

from doubloon.internal.view import DEFAULT_MOVE_TIME, DEFAULT_TIME_BANK

GRACE = 0.025
"""Seconds taken off the referee's own measure of a reply, for the way there and back."""
GRACE_PER_REQUEST = 0.0001
"""And for reading each request of a full batch."""
KILL_AFTER = 1.0
"""Seconds that a silent bot is left alive after its time is up: a late answer needs no restart."""


@dataclass(frozen=True)
class Clocks:
    """In seconds."""

    move_time: float = DEFAULT_MOVE_TIME
    time_bank: float = DEFAULT_TIME_BANK
    """For each game, drawn on when a move runs over."""
    startup_time: float = 30.0
