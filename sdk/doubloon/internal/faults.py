"""The ways in which a bot can forfeit a game."""

from enum import StrEnum


class FaultKind(StrEnum):
    """Why a seat forfeited. The values are public: they appear in events, results and game files.

    Each kind has a member of the same name in the protocol's `FaultKind`.
    """

    ILLEGAL = "illegal"
    EXCEPTION = "exception"
    TIMEOUT = "timeout"
    CRASH = "crash"
    MEMORY = "memory"
    STARTUP = "startup"
    PROTOCOL = "protocol"


class IllegalMove(ValueError):
    """What was offered is not a legal move. The message says why, and what would be."""
