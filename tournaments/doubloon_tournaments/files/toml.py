"""The reader for league files, bot.toml, contest.toml and cluster.toml.

It accepts keys in any letter case, and its errors give the line of the mistake.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar, cast

from doubloon_common.errors import BadInput, unknown_choice
from doubloon_tournaments.files.nesting import MAX_NESTING, is_too_deep
from doubloon_tournaments.files.text import read_text

T = TypeVar("T")

_MAX_BYTES = 1_000_000
_MAX_KEY_PARTS = 16
_MAX_SEARCHED_KEY_LENGTH = 200
_TYPE_NAMES = {str: "text in quotes", int: "a whole number", bool: "true or false", dict: "a table"}
_PATH_ADVICE = "Write paths with / or in 'single quotes'."

# Matches the spaces that word processors insert, and True or FALSE. Strings and comments are matched only
# to skip them. Their closing quotes are optional, so that an unclosed string is scanned only once.
_TOLERATED = re.compile(
    r"""(?P<skipped>"{3}(?:[^\\]|\\.?)*?(?:"{3,5}|\Z)|'{3}.*?(?:'{3,5}|\Z)"""
    r"""|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*'?|\#[^\n]*)"""
    r"|(?P<space>[\xa0\u200b\u3000])|(?<![\w.-])(?i:true|false)(?=[ \t]*(?:[,\]}#\n]|\Z))",
    re.DOTALL,
)
# Matches a dotted key that has too many parts, in text whose strings and comments have been masked.
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{_MAX_KEY_PARTS}}}")


class InvalidToml(BadInput):
    """The file could not be parsed as TOML."""


class _LocatedError(BadInput):
    """An error whose message already gives the file and the line."""


def normalized_key(key: str) -> str:
    """Returns the key in lower case with underscores, so that `Move-Time` becomes `move_time`."""
    return "_".join(key.lower().replace("-", " ").split())


@dataclass(frozen=True)
class Section:
    """One table of a TOML file. Its getters return None for a missing key, and check the value's type."""

    path: Path
    """The file's path, as messages show it."""
    values: dict[str, Any]
    """The table's contents, with the keys as the user spelled them."""
    lines: list[str]
    first_line: int = 0
    """The line on which the table starts, or 0 for the top level."""

    @classmethod
    def read(cls, path: Path, what: str, limit: int = _MAX_BYTES, *, redact: bool = False) -> Section:
        """Returns the top-level table of a file. Raises BadInput if it cannot be read or parsed.

        `what` describes the file in messages, as in "league file". With `redact`, errors give neither the
        file's folder nor a whole line of it, so they can be shown to people other than its author.
        """
        # Unlike tomllib, tomli limits nesting, and its errors have a line number.
        import tomli

        text = read_text(path, what, limit, redact=redact)
        shown, lines = Path(path.name) if redact else path, text.split("\n")
        try:
            strict = _TOLERATED.sub(_to_strict_toml, text)
            # The parser's time and memory grow with the square of the number of parts in a key.
            if _LONG_KEY.search(_TOLERATED.sub("_", strict)):
                raise RecursionError
            values = tomli.loads(strict)
            if is_too_deep(values):
                raise RecursionError
            # A hexadecimal number can have more digits than Python will print in a message.
            repr(values)
            return cls(shown, values, lines)
        except tomli.TOMLDecodeError as error:
            line = lines[error.lineno - 1].strip()
            cause = f"{error.msg[:120]} (at line {error.lineno}, column {error.colno})."
            cause += f"\n  {line[:120]}\n" if line and not redact else " "
            cause += _syntax_advice(error.msg, line)
        except RecursionError:
            limits = f"{MAX_NESTING} levels of lists and tables, and {_MAX_KEY_PARTS} parts in a dotted key"
            cause = f"a key or value is too long or too deeply nested. The limits are {limits}."
        except ValueError:
            cause = "it holds a number that is too long to read."
        raise InvalidToml(f"{shown} is not valid TOML: {cause.rstrip()}")

    def check_keys(self, allowed: Collection[str]) -> None:
        """Raises BadInput for a key that is not allowed, or that is given twice in different spellings."""
        seen = set()
        for spelling in self.values:
            key = normalized_key(spelling)
            if key not in allowed:
                raise self.error(key, unknown_choice("key", spelling, allowed))
            if key in seen:
                raise self.error(key, f"{key} is given twice. Keep one.")
            seen.add(key)

    def raw(self, key: str) -> Any:
        """Returns the value of a key without checking its type."""
        return next((value for name, value in self.values.items() if normalized_key(name) == key), None)

    def get(self, key: str, kind: type[T]) -> T | None:
        """Returns a value of the given type. Text is returned without surrounding spaces."""
        value = self.raw(key)
        if value is not None and type(value) is not kind:
            advice = " Write it without quotes." if isinstance(value, str) and kind in (int, bool) else ""
            raise self.error(key, f"{key} must be {_TYPE_NAMES[kind]}, not {value!r:.60}.{advice}")
        return cast(T | None, value.strip() if isinstance(value, str) else value)

    def number(self, key: str, minimum: int, maximum: int) -> int | None:
        """Returns a whole number from `minimum` to `maximum`."""
        value = self.get(key, int)
        if value is not None and not minimum <= value <= maximum:
            raise self.error(key, f"{key} must be from {minimum:,} to {maximum:,}, not {value:,}.")
        return value

    def choice(self, key: str, choices: Collection[str], default: str) -> str:
        """Returns one of `choices`, which the file may give in any letter case, or else `default`."""
        value = (self.get(key, str) or default).lower()
        if value not in choices:
            raise self.error(key, unknown_choice(key, value, choices))
        return value

    def section(self, key: str, values: dict[str, Any] | None = None) -> Section:
        """Returns the table under a key, empty if the key is missing. `values` replaces its contents."""
        if values is None:
            values = self.get(key, dict) or {}
        return replace(self, values=values, first_line=self._line_of(key))

    def sections(self, key: str, limit: int) -> list[Section]:
        """Returns the tables that are written as `[[key]]`, of which there may be up to `limit`."""
        tables = self.raw(key)
        if tables is None:
            return []
        if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
            raise self.error(key, f"{key} must be a list of tables. Give each a heading in double brackets.")
        if len(tables) > limit:
            raise self.error(key, f"There may be at most {limit} {key}, not {len(tables):,}.")
        heading = re.compile(rf"\s*+\[\[[^#]*{key}[\"'\s]*+\]\]", re.IGNORECASE)
        starts = [number for number, line in enumerate(self.lines, 1) if heading.match(line)]
        if len(starts) != len(tables):
            starts = [self._line_of(key)] * len(tables)
        return [
            replace(self, values=one, first_line=start) for one, start in zip(tables, starts, strict=True)
        ]

    def error(self, key: str, cause: str | BadInput) -> BadInput:
        """Returns an error to raise, whose message starts with the file and the line of `key`."""
        line = self._line_of(key)
        return _LocatedError(f"{self.path}{f', line {line}' if line else ''}: {cause}")

    @contextmanager
    def at(self, key: str) -> Iterator[None]:
        """Adds the file and the line of `key` to any BadInput that is raised in the `with` block."""
        try:
            yield
        except _LocatedError:
            raise
        except BadInput as error:
            raise self.error(key, error) from None

    def _line_of(self, key: str) -> int:
        """Returns the line of a key, or else of the table. The parser keeps no positions, so it searches."""
        if len(key) > _MAX_SEARCHED_KEY_LENGTH:
            return self.first_line
        name = "[-_ ]".join(map(re.escape, normalized_key(key).split("_")))
        pattern = re.compile(rf"(^|[\[{{,.])\s*+[\"']?\s*+{name}\s*+[\"']?\s*+[=\].]", re.IGNORECASE)
        start = max(self.first_line - 1, 0)
        for number, line in enumerate(self.lines[start:], start + 1):
            if pattern.search(line.split("#")[0]):
                return number
        return self.first_line


def checked_path(key: str, value: str) -> str:
    """Returns a path or glob pattern with forward slashes. Raises BadInput if TOML's escapes garbled it."""
    # In double quotes, TOML reads the start of \bots, \entries or \teams as a control character.
    if re.search("[\b\t\n\f\r\x1b]", value):
        raise BadInput(f"{key} has a backslash that TOML reads as an escape. {_PATH_ADVICE}")
    return value.replace("\\", "/")


def _to_strict_toml(match: re.Match[str]) -> str:
    return match["skipped"] or (" " if match["space"] else match[0].lower())


def _syntax_advice(problem: str, line: str) -> str:
    """Returns the likely fix for a line that the parser rejected, or an empty string."""
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return 'Use straight quotes (").'
    if problem.startswith(("Cannot overwrite", "Cannot declare", "Duplicate")):
        return "This key is given twice. Keep one."
    if "\\" in line:
        return _PATH_ADVICE
    return "Text, durations and sizes go in quotes." if re.search(r"=\s*[^\s\"'\[{]", line) else ""
