"""Writes a consistent backup of a contest's folder, while its server may be running."""

from __future__ import annotations

import os
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest.finals_report import outcome_lock
from doubloon_tournaments.contest.folder import LADDER_FOLDER, SCRATCH_FOLDER, WORKER_LOCK_FILE, Contest
from doubloon_tournaments.launch.bot_store import frozen_folder, pins_file
from doubloon_tournaments.store.folder import BOT_STORE, CONTEST_DATABASE, DATABASE, FINALS, REPORT

_NOT_COPIED_WHOLE = (
    *(BOT_STORE, LADDER_FOLDER, FINALS, SCRATCH_FOLDER, WORKER_LOCK_FILE),
    *(CONTEST_DATABASE + suffix for suffix in ("", "-wal", "-shm", "-journal")),
)
_COMPRESSION = 1
"""The fastest level of gzip, since a backup shares the cores with bots that are on the clock."""


def write_backup(contest: Contest, file: Path) -> None:
    """Writes a .tar.gz with one folder, from which the contest can be served. Only its owner may read it.

    The file appears only once it is complete. Builds and unpublished ladder leagues are left out, since the
    server makes them again.
    """
    if os.path.lexists(file):
        raise BadInput(f"{file} already exists, and a backup replaces nothing. Give the name of a new file.")
    if file.resolve().is_relative_to(contest.folder.resolve()):
        raise BadInput(f"{file} is inside the contest's folder, and would be lost with it. Put it elsewhere.")
    try:
        drafts = tempfile.TemporaryDirectory(prefix=".doubloon-backup-", dir=file.parent)
    except (PermissionError, FileNotFoundError, NotADirectoryError) as error:
        raise BadInput(f"Cannot write in {file.parent}: {error.strerror}. Choose another folder.") from None
    with drafts as folder:
        draft = Path(folder, "backup.tar.gz")
        draft.touch(mode=0o600)
        with draft.open("wb") as output:
            with tarfile.open(fileobj=output, mode="w:gz", compresslevel=_COMPRESSION) as archive:
                _Backup(contest, archive, Path(folder)).write()
            output.flush()
            os.fsync(output.fileno())
        draft.replace(file)


class _Backup:
    def __init__(self, contest: Contest, archive: tarfile.TarFile, drafts: Path) -> None:
        self._contest, self._archive, self._drafts = contest, archive, drafts
        self._folder = contest.folder.resolve()

    def write(self) -> None:
        contest, snapshot = self._contest, self._drafts / CONTEST_DATABASE
        self._archive.add(self._folder, self._folder.name, recursive=False)
        # The finals go first, because contest.sqlite records their finalists before they begin.
        with outcome_lock(contest):
            self._add_results(contest.finals / DATABASE, Path(FINALS))
            self._add_if_present(contest.finals / BOT_STORE, Path(FINALS, BOT_STORE))
            self._add_if_present(contest.report, Path(FINALS, REPORT))
            _copy_database(self._folder / CONTEST_DATABASE, snapshot)
        with closing(sqlite3.connect(snapshot, isolation_level=None)) as database:
            self._add_ladder(database)
        self._add(snapshot, Path(CONTEST_DATABASE))
        # A bot is frozen before any row names it, and is never deleted, so none of the snapshot's is missed.
        for frozen in sorted(contest.bot_store.glob("[0-9a-f]" * 64)):
            for find in frozen_folder, pins_file:
                path = find(contest.bot_store, frozen.name)
                self._add_if_present(path, Path(BOT_STORE, path.name))
        for item in sorted(self._folder.iterdir()):
            if item.name not in _NOT_COPIED_WHOLE:
                self._add_if_present(item.resolve() if item.is_file() else item, Path(item.name))

    def _add_ladder(self, database: sqlite3.Connection) -> None:
        for [league] in database.execute("SELECT id FROM leagues WHERE bytes IS NOT NULL").fetchall():
            results = self._contest.league_folder(league) / DATABASE
            try:
                self._add_results(results, Path(LADDER_FOLDER, str(league)))
            except sqlite3.Error:
                if results.exists():
                    raise
                # The server has just deleted this league's replays to free space.
                database.execute("UPDATE leagues SET bytes = NULL WHERE id = ?", (league,))

    def _add_results(self, results: Path, folder: Path) -> None:
        copy = self._drafts / DATABASE
        copy.unlink(missing_ok=True)
        _copy_database(results, copy)
        self._add(copy, folder / DATABASE)

    def _add_if_present(self, path: Path, name: Path) -> None:
        if os.path.lexists(path):
            self._add(path, name)

    def _add(self, path: Path, name: Path) -> None:
        self._archive.add(path, f"{self._folder.name}/{name.as_posix()}")


def _copy_database(source: Path, copy: Path) -> None:
    """Copies one committed state of a database that other processes may be writing."""
    copy.touch(mode=0o600)
    with (
        closing(sqlite3.connect(f"{source.absolute().as_uri()}?mode=rw", uri=True, timeout=60)) as original,
        closing(sqlite3.connect(copy)) as target,
    ):
        target.execute("PRAGMA synchronous = OFF")
        original.backup(target)
