"""Printing. What a user or a bot wrote stays text: none of its control characters reach the terminal."""

from __future__ import annotations

import io
import json
import os
import re
import shlex
import subprocess
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

# Also the marks that reverse the direction of text, with which a name could rearrange its line.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def use_any_character() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def escape_controls(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def print_text(text: str = "") -> None:
    """A result."""
    print(escape_controls(text))


def print_stderr(text: str) -> None:
    """Anything that is not a result."""
    print(escape_controls(text), file=sys.stderr)


def print_json(value: object, *, one_line: bool = False) -> None:
    print(json.dumps(value, indent=None if one_line else 2, allow_nan=False))


def print_csv(rows: Iterable[Sequence[object]]) -> None:
    from doubloon_tournaments.results.export import write_csv

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    write_csv(rows, sys.stdout)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], alignment: str) -> None:
    """`alignment` has a `<` or a `>` for each column."""
    for line in table_lines([header, *rows], alignment):
        print(line)


def table_lines(rows: Iterable[Sequence[str]], alignment: str) -> Iterator[str]:
    lines = [[" ".join(escape_controls(cell).splitlines()) for cell in row] for row in rows]
    widths = [max(map(width_of, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = [" " * (width - width_of(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = (
            cell + gap if side == "<" else gap + cell
            for cell, gap, side in zip(line, gaps, alignment, strict=True)
        )
        yield "  ".join(cells).rstrip()


def shell_command(*words: object) -> str:
    """A command as it can be pasted into the shell."""
    texts = [str(word) for word in words]
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)


def width_of(text: str) -> int:
    visible = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in visible)
