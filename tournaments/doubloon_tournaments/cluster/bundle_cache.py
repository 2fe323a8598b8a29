"""The frozen bots that a worker has fetched, and the programs that it has made of them."""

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
from doubloon_tournaments.cluster.messages import FrozenBot, RunSettings, hash_lock
from doubloon_tournaments.launch.bot_store import exclusive_lock, frozen_folder, lock_file, remove_tree
from doubloon_tournaments.launch.frozen import discard_if_changed, freeze, is_whole, prepare
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.launch.sandbox.protections import Sandbox
from doubloon_tournaments.launch.source import Source

DAYS_KEPT = 7
_SHELF = re.compile(r"(open|walled)(-[0-9a-f]{16}){2}(\.stale)?")


class BundleCache:
    """A shelf for each bot, whose date says when it was last wanted.

    Several threads, and several workers of one machine, may use one folder at once.
    """

    def __init__(self, folder: Path, sandbox: Sandbox) -> None:
        self._folder, self._sandbox = folder, sandbox
        self._programs: dict[Path, Program] = {}

    def sandbox(self, settings: RunSettings) -> Sandbox:
        return Sandbox() if settings.sandbox == "off" else self._sandbox

    def has(self, bot: FrozenBot, settings: RunSettings) -> bool:
        bot_store = self._bot_store(bot, settings)
        return is_whole(bot_store, bot.hash) and hash_lock(read_lock(bot_store, bot.hash)) == bot.lock_hash

    def receive(self, bot: FrozenBot, settings: RunSettings, packed: bytes, lock: bytes) -> None:
        self.prune()
        bot_store = self._bot_store(bot, settings)
        with exclusive_lock(bot_store, bot.hash), tempfile.TemporaryDirectory(prefix="doubloon-") as scratch:
            if self.has(bot, settings):
                return
            remove_tree(frozen_folder(bot_store, bot.hash))
            if lock:
                lock_file(bot_store, bot.hash).write_bytes(lock)
            parcel = Path(scratch, "bot.zip")
            parcel.write_bytes(packed)
            # The runner has held it to the size limit already.
            freeze(Source(parcel, "bot"), bot_store, sys.maxsize)
            if not self.has(bot, settings):
                raise MachineFailure(f"What arrived does not have the hash {bot.hash}.")

    def prepare(self, bot: FrozenBot, settings: RunSettings) -> Program:
        """Installs and builds it, unless that has been done."""
        bot_store = self._bot_store(bot, settings)
        with exclusive_lock(bot_store, "checking"):
            # Only once in a run, since after that another worker may be playing with this copy.
            checked = bot_store / "checked"
            if not checked.exists() or checked.read_text(encoding="ascii") != settings.run:
                discard_if_changed(bot_store, bot.hash)
                checked.write_text(settings.run, encoding="ascii")
        program = prepare(bot_store, bot.hash, bot.params, settings.limits, self.sandbox(settings))
        self._programs[bot_store] = program
        return program

    def program(self, bot: FrozenBot, settings: RunSettings) -> Program:
        """Of a bot that is prepared, without reading all its files again."""
        program = self._programs[self._bot_store(bot, settings)]
        if not program.folder.is_dir():
            raise MachineFailure(f"{program.folder} has been removed.")
        return replace(program, params=bot.params, memory=settings.limits.memory)

    def prune(self) -> None:
        """Removes the bots that have not been wanted for a while, and nothing else in the folder."""
        for bot_store in self._folder.glob("*"):
            # Another worker may get there first.
            with suppress(OSError):
                if (
                    _SHELF.fullmatch(bot_store.name)
                    and time.time() - bot_store.stat().st_mtime > DAYS_KEPT * 86400
                ):
                    # Half a shelf must never be taken for a whole one.
                    remove_tree(bot_store.rename(bot_store.with_suffix(".stale")))

    def _bot_store(self, bot: FrozenBot, settings: RunSettings) -> Path:
        # What was built or run without walls may have been changed by any bot.
        walls = "open" if self.sandbox(settings).bubblewrap is None else "walled"
        bot_store = self._folder / f"{walls}-{bot.hash[:16]}-{bot.lock_hash[:16]}"
        with suppress(FileNotFoundError):
            os.utime(bot_store)
        return bot_store


def read_lock(bot_store: Path, bot_hash: str) -> bytes:
    """Empty for a bot with no requirements."""
    file = lock_file(bot_store, bot_hash)
    return file.read_bytes() if file.exists() else b""
