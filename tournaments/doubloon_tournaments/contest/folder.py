"""A contest's folder, which contains:

contest.toml     the organizer's settings
contest.sqlite   entrants, people, submissions, versions, and the ladder's results
bots/            the bot store, which the ladder and the finals share
ladder/N/        the results folder of one ladder league
finals/          the results folder of the finals, whose secret is drawn by `init`
desk/            the scratch folder, for uploads in progress and the games of checks
steward.lock     the lock that the process running the contest worker holds
"""

from __future__ import annotations

import json
import logging
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from doubloon_common import system
from doubloon_common.errors import BadInput, MachineFailure
from doubloon_rules.registry import game_named
from doubloon_tournaments.config.conditions import Conditions
from doubloon_tournaments.config.names import sanitized_name
from doubloon_tournaments.contest.health import Failures, disk_problem
from doubloon_tournaments.contest.migrations import CONTEST_MIGRATIONS
from doubloon_tournaments.contest.settings import SETTINGS_FILE, ContestSettings, read_settings, starter_file
from doubloon_tournaments.league.plan import LeaguePlan
from doubloon_tournaments.league.run import commit_league
from doubloon_tournaments.store.database import DatabaseFormat, new_database, open_database
from doubloon_tournaments.store.folder import BOT_STORE, CONTEST_DATABASE, FINALS, REPORT, has_contest

CONTEST_FORMAT = DatabaseFormat(
    "a Doubloon contest", int.from_bytes(b"DBLC"), Path(__file__).with_name("schema.sql"), CONTEST_MIGRATIONS
)
ContestDatabase = sqlite3.Connection
LADDER_FOLDER, SCRATCH_FOLDER, WORKER_LOCK_FILE = "ladder", "desk", "steward.lock"
MAX_ID = 10**15
"""The highest id that a request may name. No row's id reaches it, and it fits in an SQLite integer."""

log = logging.getLogger("doubloon.contest")


def log_failure(summary: str, error: Exception) -> None:
    """Logs the error of a background task, with a traceback only if it could be a bug in Doubloon."""
    expected = isinstance(error, BadInput | MachineFailure | OSError | sqlite3.OperationalError)
    log.error("%s %s", summary, error, exc_info=not expected)


def is_new_or_empty(folder: Path) -> bool:
    """Returns whether the folder does not exist yet, or holds no file of the user's."""
    return not folder.is_file() and all(item.name == ".DS_Store" for item in folder.glob("*"))


def decode_row(row: sqlite3.Row, **converters: Callable[[Any], Any]) -> dict[str, Any]:
    """Returns a row as a dict, with a converter applied to each column whose type SQLite lacks."""
    return dict(row) | {column: convert(row[column]) for column, convert in converters.items()}


class Contest:
    """An existing contest folder. Threads may share one, since each opens its own database connection."""

    def __init__(self, folder: Path) -> None:
        if folder.name == SETTINGS_FILE:
            folder = folder.parent
        if not has_contest(folder):
            raise BadInput(
                f"There is no contest in {folder}. Make one: doubloon contest init DIR --game GAME"
            )
        self.folder = folder
        self.bot_store = folder.absolute() / BOT_STORE
        self.scratch = folder.absolute() / SCRATCH_FOLDER
        self.finals = folder / FINALS
        self.report = self.finals / REPORT
        self.failures = Failures()
        """The tasks that have recently failed in this process. `problems` reports them."""
        self._settings_stamp = self._file_stamp()
        self._settings = self._read_settings()
        with self.database() as database:
            row = database.execute("SELECT commitment, committed_at FROM contest").fetchone()
        self.commitment: str = row["commitment"]
        self.committed_at: str = row["committed_at"]

    @classmethod
    def create(cls, folder: Path, game: str) -> Contest:
        """Creates a contest in a new or empty folder, and commits to the secret of its finals."""
        game = game_named(game)
        if not is_new_or_empty(folder):
            raise BadInput(f"{folder} already holds something. A contest needs a new or empty folder.")
        name = sanitized_name(folder.resolve().name)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # An existing folder is made private too, since it will contain every entrant's code.
            folder.chmod(0o700)
            (folder / SETTINGS_FILE).write_text(starter_file(name, game), encoding="utf-8")
        except (PermissionError, NotADirectoryError, FileExistsError, FileNotFoundError) as error:
            raise BadInput(f"Cannot make the folder {folder}: {error.strerror}.") from None
        try:
            segment = commit_league(LeaguePlan(name, Conditions(game), ()), folder / FINALS)
            with new_database(folder / CONTEST_DATABASE, CONTEST_FORMAT) as database:
                row = segment.commitment, segment.committed_at
                database.execute("INSERT INTO contest (commitment, committed_at) VALUES (?,?)", row)
        except BaseException:
            # Remove the partial contest, so that the same command can be run again.
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return cls(folder)

    @contextmanager
    def database(self) -> Iterator[ContestDatabase]:
        """Opens a new connection to contest.sqlite."""
        with closing(open_database(self.folder / CONTEST_DATABASE, CONTEST_FORMAT)) as database:
            database.row_factory = sqlite3.Row
            yield database

    @property
    def settings(self) -> ContestSettings:
        """The settings in contest.toml, reloaded when it changes. An invalid edit is logged and ignored."""
        if (stamp := self._file_stamp()) != self._settings_stamp:
            try:
                settings = self._read_settings()
                if settings.conditions.game != self._settings.conditions.game:
                    raise BadInput("Changing the game needs other house bots, so restart the server.")
                self._settings = settings
            except BadInput as error:
                log.warning("The change to contest.toml was ignored. %s", error)
            self._settings_stamp = stamp
        return self._settings

    def finalists_are_fixed(self, database: ContestDatabase) -> bool:
        """Returns whether the finals have begun, after which no active version can change."""
        return database.execute("SELECT pinned_at FROM contest").fetchone()[0] is not None

    def is_open(self, database: ContestDatabase, at: datetime | None = None) -> bool:
        """Returns whether entries are open at the given time, which defaults to now."""
        return not self.finalists_are_fixed(database) and (at or datetime.now(UTC)) < self.settings.deadline

    def problems(self) -> list[str]:
        """Returns what keeps this process from storing uploads, checking them or playing the ladder."""
        disk = disk_problem([self.scratch, self.bot_store], self.settings.conditions.limits.size)
        return [*([disk] if disk else []), *self.failures.messages()]

    def league_folder(self, number: int) -> Path:
        """Returns the results folder of a ladder league."""
        return self.folder / LADDER_FOLDER / str(number)

    def link_bot_store(self, results: Path) -> None:
        """Links the bot store into a results folder, so that its league runs the builds that were checked."""
        if not (results / BOT_STORE).exists():
            up = [".."] * len(results.relative_to(self.folder).parts)
            (results / BOT_STORE).symlink_to(Path(*up, BOT_STORE), target_is_directory=True)

    @contextmanager
    def worker_lock(self) -> Iterator[bool]:
        """Tries to take the lock that allows running the contest worker, and yields whether it succeeded."""
        with (self.folder / WORKER_LOCK_FILE).open("ab") as lock:
            yield system.try_lock(lock)

    def _file_stamp(self) -> tuple[int, int] | None:
        try:
            status = (self.folder / SETTINGS_FILE).stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size

    def _read_settings(self) -> ContestSettings:
        settings = read_settings(self.folder / SETTINGS_FILE)
        with self.database() as database:
            [fixed] = database.execute("SELECT setup FROM contest").fetchone()
        if fixed is not None:
            before, current = json.loads(fixed), settings.setup.as_dict()
            before, current = (setup.pop("rules") | setup for setup in (before, current))
            for key in ("game", *before):
                if before[key] != current.get(key):
                    raise BadInput(
                        f"{self.folder / SETTINGS_FILE}: {key} cannot change after the first submission, "
                        "since games under other rules would share one rating. "
                        f"Set it back to {json.dumps(before[key])}."
                    )
        return settings
