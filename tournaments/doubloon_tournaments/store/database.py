"""Creating and opening the SQLite file of a results folder or a contest, and its format version."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from doubloon_common.errors import BadInput


@dataclass(frozen=True)
class DatabaseFormat:
    holds: str
    application_id: int
    schema: Path
    migrations: dict[int, tuple[str, ...]]
    """Under n, the statements that turn format n into format n + 1."""

    @property
    def format(self) -> int:
        return len(self.migrations) + 1


RESULTS_FORMAT = DatabaseFormat(
    "Doubloon's results", int.from_bytes(b"DBLN"), Path(__file__).with_name("schema.sql"), {}
)


@contextmanager
def transaction(connection: sqlite3.Connection, *, write: bool = True) -> Iterator[None]:
    """All or nothing; or with `write=False`, one unchanging view. An inner one is part of the outer."""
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
def new_database(path: Path, kind: DatabaseFormat = RESULTS_FORMAT) -> Iterator[sqlite3.Connection]:
    """The file appears under its name only once the block has filled it."""
    draft = path.with_name(path.name + ".new")
    draft.unlink(missing_ok=True)
    # It holds the secret, and the bots' logs.
    draft.touch(mode=0o600)
    with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
        # Larger pages waste less after the last whole replay in each.
        connection.execute("PRAGMA page_size = 16384")
        connection.execute("PRAGMA journal_mode = MEMORY")
        schema = kind.schema.read_text(encoding="utf-8")
        connection.executescript(f"BEGIN; {schema}")
        connection.execute(f"PRAGMA application_id = {kind.application_id}")
        connection.execute(f"PRAGMA user_version = {kind.format}")
        yield connection
        connection.commit()
        connection.execute("PRAGMA journal_mode = WAL")
    draft.replace(path)


def open_database(path: Path, kind: DatabaseFormat = RESULTS_FORMAT) -> sqlite3.Connection:
    # SQLite cannot read a WAL file from a folder where it may not write, unless told that nobody does.
    frozen = not os.access(path.parent, os.W_OK) and not path.with_name(path.name + "-wal").exists()
    if not os.access(path, os.R_OK):
        raise BadInput(f"You may not read {path}. Run this as the user who made it.")
    uri = f"{path.resolve().as_uri()}?{'immutable=1' if frozen else 'mode=rw'}"
    connection = sqlite3.connect(uri, uri=True, timeout=60, isolation_level=None)
    try:
        _check_and_migrate(connection, path, kind)
    except BaseException:
        connection.close()
        raise
    return connection


def _check_and_migrate(connection: sqlite3.Connection, path: Path, kind: DatabaseFormat) -> None:
    try:
        [(application,)] = connection.execute("PRAGMA application_id")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname != "SQLITE_NOTADB":
            raise
        application = None
    if application != kind.application_id:
        raise BadInput(f"{path} does not hold {kind.holds}.")
    # A downloaded file is a stranger's, and its schema could call functions.
    connection.execute("PRAGMA trusted_schema = OFF")
    connection.execute("PRAGMA synchronous = FULL")
    while (version := connection.execute("PRAGMA user_version").fetchone()[0]) != kind.format:
        if version not in kind.migrations:
            raise BadInput(
                f"{path} has format {version}, and this Doubloon reads formats up to {kind.format}. "
                "Upgrade Doubloon to open it."
            )
        with transaction(connection):
            if connection.execute("PRAGMA user_version").fetchone()[0] == version:
                for statement in kind.migrations[version]:
                    connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {version + 1}")
