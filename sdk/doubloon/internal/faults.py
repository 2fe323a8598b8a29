"""The ways in which a bot can forfeit a game."""

from enum import StrEnum


class FaultKind(StrEnum):
    """Why a seat forfeited. The values are public: they appear in events, results and game files.

    Each kind has a member of the same name in the protocol's `FaultKind`.
    """

    ILLEGAL = "illegal"
    """The bot's answer was not one of the legal moves."""
    EXCEPTION = "exception"
    """The bot's code raised an exception."""
    TIMEOUT = "timeout"
    """The bot answered late, or not at all."""
    CRASH = "crash"
    """The bot's process or its stream ended."""
    MEMORY = "memory"
    """The bot exceeded its memory limit."""
    STARTUP = "startup"
    """The bot never sent an acceptable Hello."""
    PROTOCOL = "protocol"
    """The bot sent something that the protocol does not allow."""


class IllegalMove(ValueError):
    """Raised when a move is not legal. The message says why, and which moves are legal."""
