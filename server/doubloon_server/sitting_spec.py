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
class Pace:
    """How quick a bot has proved to be, which decides how many games it is given at once."""

    seconds_per_game: float
    max_games: int
    """The most games that it may have in the next wave."""


@dataclass(frozen=True)
class BotSpec:
    """A process that takes part in a sitting, and how to start it. One bot may have several."""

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
    stateless: bool = False
    """Whether the bot is known to remember nothing, so that one process may play a deal more than once."""
    pace: Pace | None = None
    """The bot's pace in an earlier sitting."""
    peak_memory: int = 0
    """The most memory that the bot has used in an earlier sitting, in bytes."""

    @property
    def speaks_lines(self) -> bool:
        """Whether the bot speaks the line protocol, and not gRPC."""
        return self.launcher is not None and self.launcher.protocol == LINES


@dataclass(frozen=True)
class Sitting:
    """A set of bot processes, and the games that they are to play, at one table or at many."""

    setup: Setup
    clocks: Clocks
    specs: tuple[BotSpec, ...]
    games: tuple[ScheduledGame, ...]
    """The games in the order of play. No process may have a deal twice, unless its bot is stateless."""
    seconds: float | None = 30.0
    """No new wave of games begins after about this long. With None, all the games are played."""
    first_wave: int = 1
    """How many games a bot of unknown pace is given at once."""
    max_wave_size: int = 512
    show_output: bool = False
    """Whether the bots' output is also reported live, as BotPrinted events."""
    start_together: bool = False
    """Whether the bots may start and exit at the same time, because no other sitting needs the cores."""
    max_memory: int | None = None
    """No more processes are started for a further table once the sitting's would use this many bytes."""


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
    pace: Pace | None = None


@dataclass(frozen=True)
class SittingReport:
    """The games that a sitting finished, and a report on each bot in the order of `Sitting.specs`."""

    games: list[PlayedGame]
    bots: list[BotReport]
