"""A contest's folder.

contest.toml     what the organizer decides
contest.sqlite   entrants, submissions, versions, and the ladder's results
bots/            the shelf of every frozen bot, which the ladder and the finals share
ladder/N/        the results folder of one ladder league
finals/          the results folder of the finals, committed to its secret since `init`
desk/            uploads on their way in, and the games of checks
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
from doubloon_common.errors import BadInput
from doubloon_rules.registry import game_named
from doubloon_tournaments.config.conditions import Conditions
from doubloon_tournaments.config.names import sanitized_name
from doubloon_tournaments.contest.settings import FILE, ContestSettings, read_settings, starter_file
from doubloon_tournaments.league.plan import LeaguePlan
from doubloon_tournaments.league.run import commit_league
from doubloon_tournaments.store.database import DatabaseFormat, new_database, open_database
from doubloon_tournaments.store.folder import BOT_STORE, CONTEST_DATABASE, FINALS, REPORT, has_contest

CONTEST_FORMAT = DatabaseFormat(
    "a Doubloon contest", int.from_bytes(b"DBLC"), Path(__file__).with_name("schema.sql"), {}
)
ContestDatabase = sqlite3.Connection

log = logging.getLogger("doubloon.contest")


def decoded(row: sqlite3.Row, **readers: Callable[[Any], Any]) -> dict[str, Any]:
    """A row by its columns' names, with those that SQLite has no type for put through their readers."""
    return dict(row) | {column: read(row[column]) for column, read in readers.items()}


class Contest:
    """Threads may share one. Each opens the books for itself."""

    def __init__(self, folder: Path) -> None:
        if folder.name == FILE:
            folder = folder.parent
        if not has_contest(folder):
            raise BadInput(
                f"There is no contest in {folder}. Make one with: doubloon contest init DIR --game GAME"
            )
        self.folder = folder
        self.bot_store = folder.absolute() / BOT_STORE
        self.scratch = folder.absolute() / "desk"
        self.finals = folder / FINALS
        self.report = self.finals / REPORT
        self._read_as_of = self._stamp()
        self._settings = self._read_settings()
        with self.database() as database:
            self.commitment: str
            self.commitment, self.committed_at = database.execute(
                "SELECT commitment, committed_at FROM contest"
            ).fetchone()

    @classmethod
    def create(cls, folder: Path, game: str) -> Contest:
        game = game_named(game)
        if folder.is_file() or any(item.name != ".DS_Store" for item in folder.glob("*")):
            raise BadInput(f"{folder} already holds something. A contest needs a new or empty folder.")
        name = sanitized_name(folder.resolve().name)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # Also if it was there before, since it will hold every entrant's code.
            folder.chmod(0o700)
            (folder / FILE).write_text(starter_file(name, game), encoding="utf-8")
        except (PermissionError, NotADirectoryError, FileExistsError, FileNotFoundError) as error:
            raise BadInput(f"Cannot make the folder {folder}: {error.strerror}.") from None
        try:
            stage = commit_league(LeaguePlan(name, Conditions(game), ()), folder / FINALS)
            with new_database(folder / CONTEST_DATABASE, CONTEST_FORMAT) as database:
                row = stage.commitment, stage.committed_at
                database.execute("INSERT INTO contest (commitment, committed_at) VALUES (?,?)", row)
        except BaseException:
            # So that the same command can be run again.
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return cls(folder)

    @contextmanager
    def database(self) -> Iterator[ContestDatabase]:
        with closing(open_database(self.folder / CONTEST_DATABASE, CONTEST_FORMAT)) as database:
            database.row_factory = sqlite3.Row
            yield database

    @property
    def settings(self) -> ContestSettings:
        """As the file stands; or while it has a mistake, as it last stood without one."""
        if (stamp := self._stamp()) != self._read_as_of:
            try:
                settings = self._read_settings()
                if settings.conditions.game != self._settings.conditions.game:
                    raise BadInput("A change of game needs other house bots, and so a restart.")
                self._settings = settings
            except BadInput as error:
                log.warning("The contest goes on as it was. %s", error)
            self._read_as_of = stamp
        return self._settings

    def is_pinned(self, database: ContestDatabase) -> bool:
        return database.execute("SELECT pinned_at FROM contest").fetchone()[0] is not None

    def is_open(self, database: ContestDatabase, at: datetime | None = None) -> bool:
        return not self.is_pinned(database) and (at or datetime.now(UTC)) < self.settings.deadline

    def league(self, number: int) -> Path:
        return self.folder / "ladder" / str(number)

    def link_bot_store(self, results: Path) -> None:
        """A league then plays the very builds that were checked, and copies nothing."""
        if not (results / BOT_STORE).exists():
            up = [".."] * len(results.relative_to(self.folder).parts)
            (results / BOT_STORE).symlink_to(Path(*up, BOT_STORE), target_is_directory=True)

    @contextmanager
    def worker_lock(self) -> Iterator[bool]:
        """Whether this process has become the one that checks submissions and plays the ladder."""
        with (self.folder / "steward.lock").open("ab") as lock:
            yield system.try_lock(lock)

    def _stamp(self) -> tuple[int, int] | None:
        try:
            status = (self.folder / FILE).stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size

    def _read_settings(self) -> ContestSettings:
        settings = read_settings(self.folder / FILE)
        with self.database() as database:
            [fixed] = database.execute("SELECT setup FROM contest").fetchone()
        if fixed is not None:
            before, written = json.loads(fixed), settings.setup.as_dict()
            before, written = (setup.pop("rules") | setup for setup in (before, written))
            for key in ("game", *before):
                if before[key] != written.get(key):
                    raise BadInput(
                        f"{self.folder / FILE}: {key} cannot change after the first submission, since games "
                        f"under other rules would share one rating. Set it back to {json.dumps(before[key])}."
                    )
        return settings
