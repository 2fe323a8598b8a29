"""A bot's time limits, and the allowances that the referee makes when it applies them."""

from dataclasses import dataclass

from doubloon.internal.view import DEFAULT_MOVE_TIME, DEFAULT_TIME_BANK

LATENCY_ALLOWANCE = 0.025
"""Seconds subtracted from the referee's own timing of a reply, to allow for the round trip."""
REQUEST_ALLOWANCE = 0.0001
"""Seconds also subtracted for each request in the batch, to allow for reading it."""
KILL_DELAY = 1.0
"""Seconds that a silent bot is left running after its time is up, since a late answer needs no restart."""


@dataclass(frozen=True)
class Clocks:
    """A bot's time limits, in seconds."""

    move_time: float = DEFAULT_MOVE_TIME
    """The time for each move."""
    time_bank: float = DEFAULT_TIME_BANK
    """Extra time for each game, which is used when a move takes longer than `move_time`."""
    startup_time: float = 30.0
    """The time to start and connect."""
