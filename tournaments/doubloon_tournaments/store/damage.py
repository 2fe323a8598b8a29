"""Recognizes a damaged results file. SQLite keeps no checksums, and lets any column hold any type."""

from __future__ import annotations

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import contextmanager

from doubloon_common.errors import BadInput

_SMALL_TABLES = ("event", "bots", "stages", "amendments")
_DAMAGE_CODES = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CONSTRAINT", "SQLITE_MISMATCH")
_DATA_ERRORS = (
    *(TypeError, ValueError, LookupError, ArithmeticError, AttributeError, AssertionError),
    *(RecursionError, struct.error),
)


def damaged(cause: str) -> BadInput:
    """Returns the error for a damaged results file. `cause` is a clause that says what is wrong."""
    return BadInput(f"The results file is damaged: {cause}. Restore it from a copy.")


def _suggests_damage(error: BaseException) -> bool:
    """Returns whether reading a damaged file can raise this error, as a full disk or a lock cannot."""
    if isinstance(error, sqlite3.DatabaseError) and not isinstance(error, sqlite3.ProgrammingError):
        # The error for text that is not UTF-8 comes from Python, and has no code.
        return getattr(error, "sqlite_errorname", "SQLITE_CORRUPT").startswith(_DAMAGE_CODES)
    return isinstance(error, _DATA_ERRORS) and not isinstance(error, BadInput)


def raise_if_damage(error: BaseException) -> None:
    """Raises BadInput if `error`, which came from reading the file, is of a kind that bad data causes."""
    if _suggests_damage(error):
        cause = f"{type(error).__name__}: {error!s:.200}"
        raise damaged(f"it seems to hold something that Doubloon never stores ({cause})") from error


@contextmanager
def decoding(part: str) -> Iterator[None]:
    """Reports the file as damaged if the block fails to decode this part of it."""
    try:
        yield
    except Exception as error:
        if isinstance(error, BadInput) or _suggests_damage(error):
            raise damaged(f"its {part} cannot be read ({error!s:.200})") from error
        raise


def check_column_types(connection: sqlite3.Connection) -> None:
    """Raises BadInput if a value in one of the small tables is not of its column's type."""
    for table in _SMALL_TABLES:
        for _, name, kind, *_ in connection.execute(f"PRAGMA table_info({table})").fetchall():
            column = '"' + name.replace('"', '""') + '"'
            query = f"SELECT 1 FROM {table} WHERE typeof({column}) NOT IN (?, 'null')"
            if connection.execute(query, (kind.lower(),)).fetchall():
                raise damaged(f"the column {table}.{name:.40} holds a value of the wrong type")
