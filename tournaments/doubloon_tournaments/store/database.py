"""Creates, opens and migrates the SQLite file of a results folder or a contest."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_tournaments.store.migrations import RESULTS_MIGRATIONS


@dataclass(frozen=True)
class DatabaseFormat:
    """One kind of SQLite file: how it is recognized, created and migrated."""

    description: str
    """What such a file holds, in words for an error message."""
    application_id: int
    schema: Path
    migrations: dict[int, tuple[str, ...]]
    """For each version n, the statements that turn format n into format n + 1."""

    @property
    def format(self) -> int:
        """The current version of the format, which is stored as SQLite's `user_version`."""
        return len(self.migrations) + 1


RESULTS_FORMAT = DatabaseFormat(
    "Doubloon's results", int.from_bytes(b"DBLN"), Path(__file__).with_name("schema.sql"), RESULTS_MIGRATIONS
)


@contextmanager
def transaction(connection: sqlite3.Connection, *, write: bool = True) -> Iterator[None]:
    """Runs the block in a transaction, which is rolled back if the block raises.

    With `write=False`, the block reads one consistent snapshot. A nested transaction joins the outer one.
    """
    if connection.in_transaction:
        yield
        return
    connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    try:
        yield
        connection.commit()
    except BaseException:
        connection.rollback()
        raise


@contextmanager
def new_database(path: Path, db_format: DatabaseFormat = RESULTS_FORMAT) -> Iterator[sqlite3.Connection]:
    """Creates a database for the block to fill. The file appears at `path` only if the block succeeds."""
    draft = path.with_name(path.name + ".new")
    draft.unlink(missing_ok=True)
    # Only the owner may read the file, since it holds the secret and the bots' logs.
    draft.touch(mode=0o600)
    with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
        # A game's row is large, so larger pages waste a smaller share of their space.
        connection.execute("PRAGMA page_size = 16384")
        connection.execute("PRAGMA journal_mode = MEMORY")
        schema = db_format.schema.read_text(encoding="utf-8")
        connection.executescript(f"BEGIN; {schema}")
        connection.execute(f"PRAGMA application_id = {db_format.application_id}")
        connection.execute(f"PRAGMA user_version = {db_format.format}")
        yield connection
        connection.commit()
        # A write-ahead log needs shared memory, which a network drive cannot provide.
        if not _is_on_windows_share(path):
            connection.execute("PRAGMA journal_mode = WAL")
    draft.replace(path)


def open_database(
    path: Path, db_format: DatabaseFormat = RESULTS_FORMAT, *, migrate_in_place: bool = True
) -> sqlite3.Connection:
    """Opens a database, and migrates it if its format is older.

    Without `migrate_in_place`, or if the file may not be written, an older file is left as it is, and the
    connection is to a migrated copy that refuses changes.

    Raises BadInput if the file is unreadable, is of another kind, or has a newer format.
    """
    # SQLite can read a WAL database in a read-only folder only if it is opened as immutable.
    read_only = not os.access(path.parent, os.W_OK) and not path.with_name(path.name + "-wal").exists()
    if not os.access(path, os.R_OK):
        raise BadInput(f"You may not read {path}. Run this as the user who made it.")
    uri = f"{_file_uri(path)}?{'immutable=1' if read_only else 'mode=rw'}"
    connection = sqlite3.connect(uri, uri=True, timeout=60, isolation_level=None)
    try:
        _check_kind(connection, path, db_format)
        in_place = migrate_in_place and not read_only and os.access(path, os.W_OK)
        use_copy = not in_place and _stored_format(connection) in db_format.migrations
        if use_copy:
            connection = _temporary_copy(connection)
        # A downloaded file is untrusted, and its schema could call functions.
        connection.execute("PRAGMA trusted_schema = OFF")
        connection.execute("PRAGMA synchronous = FULL")
        _migrate(connection, path, db_format)
        connection.execute(f"PRAGMA query_only = {use_copy}")
    except BaseException:
        connection.close()
        raise
    return connection


def _is_on_windows_share(path: Path) -> bool:
    # Resolving a path replaces the letter of a mapped drive with the share's name.
    return any(form.drive.startswith("\\\\") for form in (path.absolute(), path.resolve()))


def _file_uri(path: Path) -> str:
    """Returns a path as a URI for SQLite, which takes a server's name only as a part of the path."""
    uri = path.absolute().as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _check_kind(connection: sqlite3.Connection, path: Path, db_format: DatabaseFormat) -> None:
    try:
        [(found_id,)] = connection.execute("PRAGMA application_id")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname != "SQLITE_NOTADB":
            raise
        found_id = None
    if found_id != db_format.application_id:
        raise BadInput(f"{path} does not hold {db_format.description}.")
    # A view in the place of a table could yield rows for ever.
    tables = re.findall(r"CREATE TABLE (\w+)", db_format.schema.read_text(encoding="utf-8"))
    for (view,) in connection.execute("SELECT lower(name) FROM sqlite_master WHERE type = 'view'").fetchall():
        if view in tables:
            raise BadInput(f"{path} is damaged: its table {view} is a view. Restore it from a copy.")


def _stored_format(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _temporary_copy(original: sqlite3.Connection) -> sqlite3.Connection:
    """Closes the database, and returns a copy that SQLite deletes when it is closed."""
    copy = sqlite3.connect("", isolation_level=None)
    with closing(original):
        original.backup(copy)
    return copy


def _migrate(connection: sqlite3.Connection, path: Path, db_format: DatabaseFormat) -> None:
    while (version := _stored_format(connection)) != db_format.format:
        if version not in db_format.migrations:
            raise BadInput(
                f"{path} has format {version}, and this Doubloon reads formats up to {db_format.format}. "
                "Upgrade Doubloon to open it."
            )
        with transaction(connection):
            if _stored_format(connection) == version:
                for statement in db_format.migrations[version]:
                    connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {version + 1}")
