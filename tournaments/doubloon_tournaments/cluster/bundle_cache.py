"""A worker's cache of the frozen bots that it has received, and of their builds."""

from __future__ import annotations

import os
import re
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from doubloon_common.errors import MachineFailure
from doubloon_tournaments.cluster.messages import FrozenBot, RunSettings, hash_pins
from doubloon_tournaments.launch.bot_store import exclusive_lock, frozen_folder, pins_file, remove_tree
from doubloon_tournaments.launch.frozen import discard_if_changed, freeze, is_intact, prepare
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.launch.sandbox.protections import Sandbox
from doubloon_tournaments.launch.source import Source

DAYS_KEPT = 7
_BOT_STORE_NAME = re.compile(r"(open|walled)(-[0-9a-f]{16}){2}(\.stale)?")


class BundleCache:
    """Keeps each bot in a bot store of its own, whose modification time says when it was last used.

    Several threads, and several workers of one machine, may use one folder at once.
    """

    def __init__(self, folder: Path, sandbox: Sandbox) -> None:
        self._folder, self._sandbox = folder, sandbox
        self._programs: dict[Path, Program] = {}

    def sandbox(self, settings: RunSettings) -> Sandbox:
        """Returns the sandbox that this run's bots get on this worker."""
        return Sandbox() if settings.sandbox == "off" else self._sandbox

    def has(self, bot: FrozenBot, settings: RunSettings) -> bool:
        """Returns whether the cache has an unchanged copy of the bot and of its resolved requirements."""
        bot_store = self._bot_store(bot, settings)
        return is_intact(bot_store, bot.hash) and hash_pins(read_pins(bot_store, bot.hash)) == bot.pins_hash

    def receive(self, bot: FrozenBot, settings: RunSettings, packed: bytes, lock: bytes) -> None:
        """Unpacks an uploaded bot. Raises MachineFailure if it does not have the expected hash."""
        self.prune()
        bot_store = self._bot_store(bot, settings)
        with exclusive_lock(bot_store, bot.hash), tempfile.TemporaryDirectory(prefix="doubloon-") as scratch:
            if self.has(bot, settings):
                return
            remove_tree(frozen_folder(bot_store, bot.hash))
            if lock:
                pins_file(bot_store, bot.hash).write_bytes(lock)
            bundle = Path(scratch, "bot.zip")
            bundle.write_bytes(packed)
            # The runner has already checked the size limit.
            freeze(Source(bundle, "bot"), bot_store, sys.maxsize)
            if not self.has(bot, settings):
                raise MachineFailure(f"What arrived does not have the hash {bot.hash}.")

    def prepare(self, bot: FrozenBot, settings: RunSettings) -> Program:
        """Installs the bot's requirements and builds it, unless that has been done."""
        bot_store = self._bot_store(bot, settings)
        with exclusive_lock(bot_store, "checking"):
            # This is checked once in a run, since another worker may then be playing with this copy.
            checked = bot_store / "checked"
            if not checked.exists() or checked.read_text(encoding="ascii") != settings.run:
                discard_if_changed(bot_store, bot.hash)
                checked.write_text(settings.run, encoding="ascii")
        program = prepare(bot_store, bot.hash, bot.params, settings.limits, self.sandbox(settings))
        self._programs[bot_store] = program
        return program

    def program(self, bot: FrozenBot, settings: RunSettings) -> Program:
        """Returns the program of a bot that has been prepared, without reading all its files again."""
        program = self._programs[self._bot_store(bot, settings)]
        if not program.folder.is_dir():
            raise MachineFailure(f"{program.folder} has been removed.")
        return replace(program, params=bot.params, memory=settings.limits.memory)

    def prune(self) -> None:
        """Removes the bots that have not been used for DAYS_KEPT days, and nothing else in the folder."""
        for bot_store in self._folder.glob("*"):
            # Another worker may get there first.
            with suppress(OSError):
                if (
                    _BOT_STORE_NAME.fullmatch(bot_store.name)
                    and time.time() - bot_store.stat().st_mtime > DAYS_KEPT * 86400
                ):
                    # It is renamed first, so that a half-deleted store is never mistaken for a whole one.
                    remove_tree(bot_store.rename(bot_store.with_suffix(".stale")))

    def _bot_store(self, bot: FrozenBot, settings: RunSettings) -> Path:
        # What was built or run outside the sandbox may have been changed by any bot.
        isolation = "open" if self.sandbox(settings).bubblewrap is None else "walled"
        bot_store = self._folder / f"{isolation}-{bot.hash[:16]}-{bot.pins_hash[:16]}"
        with suppress(FileNotFoundError):
            os.utime(bot_store)
        return bot_store


def read_pins(bot_store: Path, bot_hash: str) -> bytes:
    """Returns a bot's resolved requirements, which are empty if it has none."""
    file = pins_file(bot_store, bot_hash)
    return file.read_bytes() if file.exists() else b""
