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

from doubloon_tournaments.cluster.orders import FrozenBot, Terms, hash_lock
from doubloon_tournaments.errors import MachineFailure
from doubloon_tournaments.launch.frozen import discard_if_changed, freeze, is_whole, prepare
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.launch.sandbox import Sandbox
from doubloon_tournaments.launch.shelf import alone, discard, frozen_folder, lock_file
from doubloon_tournaments.launch.source import Source

DAYS_KEPT = 7
_SHELF = re.compile(r"(open|walled)(-[0-9a-f]{16}){2}(\.stale)?")


class Stock:
    """A shelf for each bot, whose date says when it was last wanted.

    Several threads, and several workers of one machine, may use one folder at once.
    """

    def __init__(self, folder: Path, sandbox: Sandbox) -> None:
        self._folder, self._sandbox = folder, sandbox
        self._programs: dict[Path, Program] = {}

    def sandbox(self, terms: Terms) -> Sandbox:
        return Sandbox() if terms.sandbox == "off" else self._sandbox

    def has(self, bot: FrozenBot, terms: Terms) -> bool:
        shelf = self._shelf(bot, terms)
        return is_whole(shelf, bot.hash) and hash_lock(read_lock(shelf, bot.hash)) == bot.lock_hash

    def receive(self, bot: FrozenBot, terms: Terms, packed: bytes, lock: bytes) -> None:
        self.prune()
        shelf = self._shelf(bot, terms)
        with alone(shelf, bot.hash), tempfile.TemporaryDirectory(prefix="doubloon-") as desk:
            if self.has(bot, terms):
                return
            discard(frozen_folder(shelf, bot.hash))
            if lock:
                lock_file(shelf, bot.hash).write_bytes(lock)
            parcel = Path(desk, "bot.zip")
            parcel.write_bytes(packed)
            # The runner has held it to the size limit already.
            freeze(Source(parcel, "bot"), shelf, sys.maxsize)
            if not self.has(bot, terms):
                raise MachineFailure(f"What arrived does not have the hash {bot.hash}.")

    def prepare(self, bot: FrozenBot, terms: Terms) -> Program:
        """Installs and builds it, unless that has been done."""
        shelf = self._shelf(bot, terms)
        with alone(shelf, "checking"):
            # Only once in a run, since after that another worker may be playing with this copy.
            checked = shelf / "checked"
            if not checked.exists() or checked.read_text(encoding="ascii") != terms.run:
                discard_if_changed(shelf, bot.hash)
                checked.write_text(terms.run, encoding="ascii")
        program = prepare(shelf, bot.hash, bot.params, terms.limits, self.sandbox(terms))
        self._programs[shelf] = program
        return program

    def program(self, bot: FrozenBot, terms: Terms) -> Program:
        """Of a bot that is prepared, without reading all its files again."""
        program = self._programs[self._shelf(bot, terms)]
        if not program.folder.is_dir():
            raise MachineFailure(f"{program.folder} has been removed.")
        return replace(program, params=bot.params, memory=terms.limits.memory)

    def prune(self) -> None:
        """Removes the bots that have not been wanted for a while, and nothing else in the folder."""
        for shelf in self._folder.glob("*"):
            # Another worker may get there first.
            with suppress(OSError):
                if _SHELF.fullmatch(shelf.name) and time.time() - shelf.stat().st_mtime > DAYS_KEPT * 86400:
                    # Half a shelf must never be taken for a whole one.
                    discard(shelf.rename(shelf.with_suffix(".stale")))

    def _shelf(self, bot: FrozenBot, terms: Terms) -> Path:
        # What was built or run without walls may have been changed by any bot.
        walls = "open" if self.sandbox(terms).bubblewrap is None else "walled"
        shelf = self._folder / f"{walls}-{bot.hash[:16]}-{bot.lock_hash[:16]}"
        with suppress(FileNotFoundError):
            os.utime(shelf)
        return shelf


def read_lock(shelf: Path, bot_hash: str) -> bytes:
    """Empty for a bot with no requirements."""
    file = lock_file(shelf, bot_hash)
    return file.read_bytes() if file.exists() else b""
