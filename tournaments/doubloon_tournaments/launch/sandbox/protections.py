"""The protections that there are, and those that this machine has."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from doubloon_tournaments.launch.sandbox import mounts

# These names are stored with results.
PROTECTIONS = {
    "files": "A bot sees only its own folder, read-only, and its runtime",
    "network": "A bot has no network",
    "processes": "A bot cannot see or signal another process",
    "syscalls": "System calls that reach other bots are denied",
    "one-core": "A bot has one core",
    "scratch-limit": "A bot's scratch space is limited",
    "process-limit": "A bot's processes and threads are limited",
    "memory-limit": "The kernel holds a bot to its memory limit",
    "freezer": "A bot is frozen between its turns",
}
ESSENTIAL_PROTECTIONS = ("files", "network", "processes")


@dataclass(frozen=True)
class Sandbox:
    protections: tuple[str, ...] = ()
    warning: str | None = None
    """What the organizer should be told, once, of the protections that are missing."""
    bubblewrap: str | None = None
    """None if bots run with no walls."""
    memory_home: Path | None = None
    freezer_home: Path | None = None
    """The cgroups under which each bot's own are made."""

    def get_ready(self, bot_store: Path) -> None:
        """For running the bots on this shelf."""
        if self.bubblewrap is not None:
            mounts.check_hidden(bot_store)
            mounts.compile_libraries()
