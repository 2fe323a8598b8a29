"""What goes into a sitting, and what comes out of it. All of it can be pickled, and none of it needs gRPC."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from doubloon_rules.games import Setup
from doubloon_rules.record import Fault, Record
from doubloon_server.clocks import Clocks
from doubloon_server.launcher import Launcher
from doubloon_server.log import LogEntry

if TYPE_CHECKING:
    from doubloon_rules.table import Table


@dataclass(frozen=True)
class Fixture:
    """One game to be played."""

    id: int
    key: bytes = field(repr=False)
    seating: tuple[int, ...]
    """The chair at each seat."""


@dataclass(frozen=True)
class Guest:
    """Who takes a chair."""

    launcher: Launcher | None
    """None for a remote bot, which somebody else starts."""
    clocked: bool = True
    on_trial: bool = False
    """If it crashes or hangs in the first game, the sitting ends there."""
    benched: Fault | None = None
    """It is not started, and forfeits every game with this kind and message."""


@dataclass(frozen=True)
class Sitting:
    setup: Setup
    clocks: Clocks
    guests: tuple[Guest, ...]
    fixtures: tuple[Fixture, ...]
    """Offered in this order, and each on a different deal."""
    seconds: float | None = 30.0
    """No new wave of games begins after about this long. With None, all are played."""
    first_wave: int = 1
    largest_wave: int = 512
    show_output: bool = False
    side_by_side: bool = False
    """Its bots may start and exit at the same time, since no other sitting needs the cores."""


@dataclass(frozen=True)
class Thinking:
    """One seat's time in one game, in seconds."""

    decisions: int
    total: float
    slowest: float


@dataclass(frozen=True)
class PlayedGame:
    fixture_id: int
    record: Record
    thinking: tuple[Thinking, ...]


@dataclass(frozen=True)
class ChairReport:
    log: list[LogEntry]
    startup_seconds: float | None
    """None if it never started."""
    peak_memory: int
    absence: Fault | None
    """Why it was not there at the end, if it was not."""


@dataclass(frozen=True)
class SittingReport:
    games: list[PlayedGame]
    chairs: list[ChairReport]
    next_wave: int
    """How many games a sitting of these bots could begin with."""


@dataclass(frozen=True)
class FaultNotice:
    fixture_id: int
    chair: int
    fault: Fault
    after_the_end: bool
    """It happened in `game_over`, and changes no result."""


class Watcher:
    """Hears of a sitting as it goes."""

    def decided(self, decisions: int) -> None:
        """Bots have made this many more decisions."""

    def faulted(self, notice: FaultNotice) -> None:
        """A bot has faulted."""

    def printed(self, chair: int, entry: LogEntry) -> None:
        """Only with `show_output`, and on any thread."""

    def awaits(self, chair: int, address: str, token: str) -> None:
        """A remote bot is expected, for the first time or again."""

    def moved(self, table: Table) -> None:
        """A game has begun, or moved on."""
