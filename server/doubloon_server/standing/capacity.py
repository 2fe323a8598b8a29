"""What a standing referee will take on."""

from __future__ import annotations

from dataclasses import dataclass

LARGEST_RECEIVED = 64 * 1024
"""In bytes. A table has one game, so a reply holds one answer."""
SPECTATORS_AT_A_TABLE = 32
CONNECTIONS_OF_A_SEAT = 100
"""In all. Each one's first message is kept until the seat's turn, and each costs a catching up."""
CALLS_WITHOUT_A_TOKEN = 32
"""At once, for each of the health and reflection methods."""


@dataclass(frozen=True)
class Capacity:
    open_tables: int = 256
    kept_tables: int = 400
    """Ended tables. The one that ended first is forgotten first."""
    spectators: int = 256
    idle_time: float = 600.0
    """The most seconds that a table's clocks may allow a silent bot, or that an unused connection stays."""
