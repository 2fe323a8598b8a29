"""The inputs and outputs of a sitting. They can all be pickled, and none of them needs gRPC."""

from dataclasses import dataclass, field

from doubloon_rules.record import Fault, Record
from doubloon_rules.registry import Setup
from doubloon_server.clocks import Clocks
from doubloon_server.launcher import LINES, Launcher
from doubloon_server.log import LogEntry


@dataclass(frozen=True)
class ScheduledGame:
    """One game to be played."""

    id: int
    key: bytes = field(repr=False)
    """The secret key that determines the deal."""
    seating: tuple[int, ...]
    """For each seat, the index in `Sitting.specs` of the bot that takes it."""


@dataclass(frozen=True)
class BotSpec:
    """A bot that takes part in a sitting, and how to start it."""

    name: str
    """The bot's name in progress events. No bot is ever sent it."""
    launcher: Launcher | None
    """Starts the bot. It is None for an external bot, which somebody else starts."""
    clocked: bool = True
    """Whether the time limits apply to the bot."""
    on_probation: bool = False
    """Whether the sitting ends after the first game if the bot crashes or hangs in it."""
    benched: Fault | None = None
    """If this is set, the bot is not started, and forfeits every game with this fault's kind and message."""

    @property
    def speaks_lines(self) -> bool:
        """Whether the bot speaks the line protocol, and not gRPC."""
        return self.launcher is not None and self.launcher.protocol == LINES


@dataclass(frozen=True)
class Sitting:
    """A set of bots, and the games that one process of each is to play."""

    setup: Setup
    clocks: Clocks
    specs: tuple[BotSpec, ...]
    games: tuple[ScheduledGame, ...]
    """The games in the order of play. Each must have a different deal."""
    seconds: float | None = 30.0
    """No new wave of games begins after about this long. With None, all the games are played."""
    first_wave: int = 1
    """The number of games in the first wave."""
    max_wave_size: int = 512
    show_output: bool = False
    """Whether the bots' output is also reported live, as BotPrinted events."""
    start_together: bool = False
    """Whether the bots may start and exit at the same time, because no other sitting needs the cores."""


@dataclass(frozen=True)
class ThinkingTime:
    """How many decisions one seat made in one game, and their total and longest time in seconds."""

    decisions: int
    total: float
    slowest: float


@dataclass(frozen=True)
class PlayedGame:
    """A finished game, with its record and each seat's thinking time."""

    game_id: int
    record: Record
    thinking: tuple[ThinkingTime, ...]


@dataclass(frozen=True)
class BotReport:
    """What is known of one bot after a sitting, apart from its games."""

    log: list[LogEntry]
    startup_seconds: float | None
    """The bot's longest start-up, or None if it never started."""
    peak_memory: int
    failure: Fault | None
    """Why the bot was benched or could not be started, or None if it played to the end."""


@dataclass(frozen=True)
class SittingReport:
    """The games that a sitting finished, and a report on each bot in the order of `Sitting.specs`."""

    games: list[PlayedGame]
    bots: list[BotReport]
    next_wave: int
    """The `first_wave` that suits another sitting of these bots."""
