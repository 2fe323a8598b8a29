"""Reads the TOML files that organizers write, forgiving letter case and naming the line of any mistake."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

from doubloon_common.errors import BadInput, unknown_choice
from doubloon_tournaments.files.text import read_text

LARGEST_FILE = 1_000_000
T = TypeVar("T")

_KINDS: dict[type, str] = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    dict: "a table",
    list: "a list",
}

# Strings and comments are matched only so that they are passed over.
_TOLERATED = re.compile(
    r"""(?P<kept>"{3}.*?"{3}|'{3}.*?'{3}|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*'|\#[^\n]*)"""
    r"|(?P<space>[\xa0\u200b\u3000])|(?<![\w.-])(?i:true|false)(?=[ \t]*(?:[,\]}#\n]|\Z))",
    re.DOTALL,
)


def _as_toml(found: re.Match[str]) -> str:
    """A word processor's spaces, and True or FALSE, as TOML wants them."""
    return found["kept"] or (" " if found["space"] else found[0].lower())


class _Placed(BadInput):
    """Its message already names the file."""


def plain_key(key: str) -> str:
    return "_".join(key.lower().replace("-", " ").split())


class Section:
    """One table of a file."""

    def __init__(self, path: Path, lines: list[str], values: dict[str, Any], first_line: int = 0) -> None:
        self.path = path
        self.values = values
        self._lines, self._first_line = lines, first_line

    @classmethod
    def read(cls, path: Path, what: str) -> Section:
        import tomllib

        text = read_text(path, what, LARGEST_FILE)
        lines = text.split("\n")
        try:
            return cls(path, lines, tomllib.loads(_TOLERATED.sub(_as_toml, text)))
        except tomllib.TOMLDecodeError as error:
            raise BadInput(f"{path} is not valid TOML: {error}.{_hint(str(error), lines)}") from None
        except (RecursionError, ValueError):
            raise BadInput(f"{path} holds a value too long or too deeply nested to read.") from None

    def allow(self, keys: Collection[str]) -> None:
        """Refuse any other key, and any that is there in two spellings."""
        seen = set()
        for spelt in self.values:
            with self.at(spelt):
                if plain_key(spelt) not in keys:
                    raise unknown_choice("key", spelt, keys)
                if plain_key(spelt) in seen:
                    raise BadInput(f"{plain_key(spelt)} is given twice. Keep one.")
            seen.add(plain_key(spelt))

    def raw(self, key: str) -> Any:
        return next((value for spelt, value in self.values.items() if plain_key(spelt) == key), None)

    def get(self, key: str, kind: type[T]) -> T | None:
        value = self.raw(key)
        if value is not None and type(value) is not kind:
            with self.at(key):
                raise BadInput(f"{key} must be {_KINDS[kind]}, not {repr(value)[:60]}.")
        return cast(T | None, value.strip() if isinstance(value, str) else value)

    def number(self, key: str, least: int, most: int) -> int | None:
        value = self.get(key, int)
        if value is not None and not least <= value <= most:
            with self.at(key):
                raise BadInput(f"{key} must be from {least:,} to {most:,}, not {value:,}.")
        return value

    def section(self, key: str) -> Section:
        return self.within(key, self.get(key, dict) or {})

    def within(self, key: str, values: dict[str, Any]) -> Section:
        return Section(self.path, self._lines, values, self._line_of(key) or self._first_line)

    @contextmanager
    def at(self, key: str) -> Iterator[None]:
        """Bad input raised in here is laid to the line of this key."""
        try:
            yield
        except _Placed:
            raise
        except BadInput as error:
            line = self._line_of(key) or self._first_line
            raise _Placed(f"{self.path}{f', line {line}' if line else ''}: {error}") from None

    def _line_of(self, key: str) -> int | None:
        words = "[-_ ]".join(map(re.escape, plain_key(key).split("_")))
        pattern = re.compile(rf"(^|[\[{{,.])\s*[\"']?\s*{words}\s*[\"']?\s*[=\].]", re.IGNORECASE)
        start = max(self._first_line - 1, 0)
        found = (
            n for n, line in enumerate(self._lines[start:], start + 1) if pattern.search(line.split("#")[0])
        )
        return next(found, None)


def _hint(error: str, lines: list[str]) -> str:
    place = re.search(r"line (\d+)", error)
    line = lines[int(place[1]) - 1].strip() if place else ""
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        cure = 'Use straight quotes (").'
    elif "\\" in line:
        cure = "Write paths with / or in 'single quotes'."
    elif "overwrite" in error or "twice" in error:
        cure = "This key is given twice. Keep one."
    elif re.search(r"=\s*[^\s\"'\[{]", line):
        cure = "Text, durations and sizes go in quotes."
    else:
        cure = ""
    return f"\n  {line[:120]}\n{cure}".rstrip() if line else ""
