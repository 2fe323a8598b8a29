"""What a run reports as it goes. The same events pass from a sitting, through its worker, to the terminal."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from doubloon_rules.record import Fault
from doubloon_server.log import LogEntry
from doubloon_server.sitting_spec import PlayedGame


@dataclass(frozen=True)
class DecisionsMade:
    """Bots have made more decisions. The count is negative if a sitting's work was lost."""

    count: int


@dataclass(frozen=True)
class BotFaulted:
    """A bot has faulted in a game."""

    bot: str
    game_id: int
    fault: Fault
    after_game_over: bool
    """Whether the fault happened in `game_over`, where it changes no result."""


@dataclass(frozen=True)
class BotPrinted:
    """A bot has printed something. This is sent only with `show_output`, and from any thread."""

    bot: str
    entry: LogEntry


@dataclass(frozen=True)
class BotAwaited:
    """The referee is waiting for a remote bot to connect, for the first time or again."""

    bot: str
    address: str
    token: str


@dataclass(frozen=True)
class Notice:
    """A message for the person who started the run."""

    text: str
    is_warning: bool
    """Whether the message reports something that the organizer may want to fix."""


@dataclass(frozen=True)
class FolderOpened:
    """From now on, finished games are stored in this folder."""

    folder: Path


@dataclass(frozen=True)
class RunStarted:
    """Playing or verifying begins, with `stored` of the `planned` games already done."""

    stored: int
    planned: int
    estimated_moves_per_game: int


@dataclass(frozen=True)
class GamesStored:
    """These games have been committed to the database."""

    games: Sequence[PlayedGame]


@dataclass(frozen=True)
class GameVerified:
    """`verify` has found one more game to be right."""

    moves: int


ProgressEvent = (
    DecisionsMade
    | BotFaulted
    | BotPrinted
    | BotAwaited
    | Notice
    | FolderOpened
    | RunStarted
    | GamesStored
    | GameVerified
)


class RunObserver:
    """Receives a run's progress. This base class ignores it all; a subclass overrides `notify`."""

    def notify(self, event: ProgressEvent) -> None:
        """Called with each event as it happens."""

    def info(self, text: str) -> None:
        """Reports something worth knowing, such as the commitment."""
        self.notify(Notice(text, is_warning=False))

    def warn(self, text: str) -> None:
        """Reports something that the organizer may want to fix."""
        self.notify(Notice(text, is_warning=True))
