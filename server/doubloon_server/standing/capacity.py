"""The limits on a standing referee's load."""

from dataclasses import dataclass

MAX_RECEIVED_SIZE = 64 * 1024
"""The size limit of a received message, in bytes. A table has one game, so a reply holds one answer."""
MAX_SPECTATORS_PER_TABLE = 32
MAX_CONNECTIONS_PER_SEAT = 100
"""How often a seat may connect in all. Each connection's first message is kept until the seat's turn, and
each connection has to catch up on the game.
"""
MAX_ANONYMOUS_CALLS = 32
"""How many calls each health or reflection method, which needs no token, may have open at once."""


@dataclass(frozen=True)
class Capacity:
    """The limits that the organizer can set."""

    open_tables: int = 256
    kept_tables: int = 400
    """How many ended tables are kept. The one that ended first is dropped first."""
    spectators: int = 256
    idle_time: float = 600.0
    """The most seconds that a table's clocks may allow a silent bot, and that an unused connection stays
    open.
    """
