"""What goes into a sitting, and what comes out of it. All of it can be pickled, and none of it needs gRPC."""

from __future__ import annotations

from dataclasses import dataclass, field

from doubloon_rules.record import Fault, Record
from doubloon_rules.registry import Setup
from doubloon_server.clocks import Clocks
from doubloon_server.launcher import Launcher
from doubloon_server.log import LogEntry


@dataclass(frozen=True)
class ScheduledGame:
    """One game to be played."""

    id: int
    key: bytes = field(repr=False)
    seating: tuple[int, ...]
    """The chair at each seat."""


@dataclass(frozen=True)
class BotSpec:
    """Who takes a chair."""

    name: str
    """The bot's name in progress events. No bot is ever sent it."""
    launcher: Launcher | None
    """None for a remote bot, which somebody else starts."""
    clocked: bool = True
    on_probation: bool = False
    """If it crashes or hangs in the first game, the sitting ends there."""
    benched: Fault | None = None
    """It is not started, and forfeits every game with this kind and message."""


@dataclass(frozen=True)
class Sitting:
    setup: Setup
    clocks: Clocks
    specs: tuple[BotSpec, ...]
    games: tuple[ScheduledGame, ...]
    """Offered in this order, and each on a different deal."""
    seconds: float | None = 30.0
    """No new wave of games begins after about this long. With None, all are played."""
    first_wave: int = 1
    largest_wave: int = 512
    show_output: bool = False
    side_by_side: bool = False
    """Its bots may start and exit at the same time, since no other sitting needs the cores."""


@dataclass(frozen=True)
class ThinkingTime:
    """One seat's time in one game, in seconds."""

    decisions: int
    total: float
    slowest: float


@dataclass(frozen=True)
class PlayedGame:
    game_id: int
    record: Record
    thinking: tuple[ThinkingTime, ...]


@dataclass(frozen=True)
class BotReport:
    log: list[LogEntry]
    startup_seconds: float | None
    """None if it never started."""
    peak_memory: int
    failure: Fault | None
    """Why it was not there at the end, if it was not."""


@dataclass(frozen=True)
class SittingReport:
    games: list[PlayedGame]
    bots: list[BotReport]
    next_wave: int
    """How many games a sitting of these bots could begin with."""
