"""The list of all protections, and `Sandbox`, which records the ones in use on this machine."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from doubloon_tournaments.launch.sandbox import mounts

# Each protection's name, and what it promises. The names are stored with results, so they must not change.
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
    """The protections that bots run under, and the tools that provide them. `Sandbox()` has none."""

    protections: tuple[str, ...] = ()
    warning: str | None = None
    """A warning about missing protections, which the organizer should be shown once."""
    bubblewrap: str | None = None
    """The path of the bwrap program, or None if bots are not sandboxed."""
    memory_cgroup: Path | None = None
    """The parent of each bot's memory cgroup. Without it, memory is limited by polling."""
    freezer_cgroup: Path | None = None
    """The parent of each bot's freezer cgroup. Without it, bots are frozen by signals."""

    def prepare_runtime(self, bot_store: Path) -> None:
        """Compiles the libraries that sandboxed bots use. Raises BadInput if they could read `bot_store`."""
        if self.bubblewrap is not None:
            mounts.check_hidden(bot_store)
            mounts.compile_libraries()
