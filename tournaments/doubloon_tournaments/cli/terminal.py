"""Printing for the commands. Control characters in text from a user or a bot never reach the terminal."""

from __future__ import annotations

import io
import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from doubloon_common.shell import shell_command as shell_command

# This includes the marks that reverse the direction of text, with which a name could rearrange its line.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape_unencodable_output() -> None:
    """Makes the output streams escape a character that they cannot encode, rather than fail."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def escape_controls(text: str) -> str:
    """Returns the text with each control character, other than newline and tab, as a backslash escape."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def print_text(text: str = "") -> None:
    """Prints a command's result on standard output."""
    print(escape_controls(text))


def print_stderr(text: str) -> None:
    """Prints progress, a warning or anything else that is not a result on standard error.

    The text is dropped if it cannot be written, so that the command's work and exit status do not change.
    """
    try:
        print(escape_controls(text), file=sys.stderr)
    except OSError:
        _discard(sys.stderr)


def drop_unread_output() -> None:
    """Discards what standard output still holds if its reader has exited, as `tee` does on Ctrl-C."""
    try:
        print(end="", flush=True)
    except BrokenPipeError:
        _discard(sys.stdout)
    except OSError:
        # Python flushes again as it exits, and then reports the error.
        pass


def _discard(stream: TextIO) -> None:
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def print_json(value: object, *, one_line: bool = False) -> None:
    """Prints a value as JSON, indented unless `one_line` is set."""
    print(json.dumps(value, indent=None if one_line else 2, allow_nan=False))


def print_csv(rows: Iterable[Sequence[object]]) -> None:
    """Prints rows as CSV in UTF-8, whatever the terminal's encoding is."""
    from doubloon_tournaments.results.export import write_csv

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    write_csv(rows, sys.stdout)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], alignment: str) -> None:
    """Prints rows in columns under a header. `alignment` has a `<` or a `>` for each column."""
    for line in table_lines([header, *rows], alignment):
        print(line)


def table_lines(rows: Iterable[Sequence[str]], alignment: str) -> Iterator[str]:
    """Yields each row as a line of padded columns. `alignment` has a `<` or a `>` for each column."""
    lines = [[" ".join(escape_controls(cell).splitlines()) for cell in row] for row in rows]
    widths = [max(map(display_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = [" " * (width - display_width(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = (
            cell + gap if side == "<" else gap + cell
            for cell, gap, side in zip(line, gaps, alignment, strict=True)
        )
        yield "  ".join(cells).rstrip()


def display_width(text: str) -> int:
    """Returns how many terminal columns the text takes up."""
    visible = (char for char in text if unicodedata.category(char) not in ("Mn", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in visible)
