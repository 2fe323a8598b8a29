"""How whoever started a run hears of it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from doubloon_server.log import LogEntry
from doubloon_server.plan import FaultNotice, PlayedGame


class Onlooker:
    """Ignores everything. Override what matters."""

    def opened(self, folder: Path) -> None:
        """From now on, finished games are kept here."""

    def told(self, text: str) -> None:
        """Something worth knowing, such as the commitment."""

    def warned(self, text: str) -> None:
        """Something that the organizer may want to mend."""

    def began(self, stored: int, planned: int, moves_per_game: int) -> None:
        """Play starts, with this many games already there. The last figure is a guess."""

    def decided(self, decisions: int) -> None:
        """Bots have made this many more decisions; fewer, if a sitting's work was lost."""

    def stored(self, games: Sequence[PlayedGame]) -> None:
        """These games are safely stored."""

    def checked(self, moves: int) -> None:
        """`verify` has found one more game right."""

    def faulted(self, bot: str, notice: FaultNotice) -> None:
        """A bot has just faulted."""

    def printed(self, bot: str, entry: LogEntry) -> None:
        """A bot has just printed, and its output was asked for."""

    def awaits(self, bot: str, address: str, token: str) -> None:
        """A bot that is started by hand is expected."""
