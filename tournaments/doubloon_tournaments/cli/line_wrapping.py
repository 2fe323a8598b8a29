"""Lays a teller's lines out to the width of the terminal."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Iterable, Iterator

from doubloon_tournaments.cli.terminal import escape_controls, table_lines, width_of
from doubloon_tournaments.presentation.narration import (
    NO_BREAK_SPACE,
    Heading,
    Menu,
    Paragraph,
    Quote,
    TextTable,
)

NARROWEST, WIDEST = 60, 110


def wrap_paragraphs(lines: Iterable[Paragraph], margin: int = 0, move: int | None = None) -> Iterator[str]:
    """Headings stand out into the margin, and so does the number of the move that the first line tells of."""
    room = max(NARROWEST, min(shutil.get_terminal_size().columns, WIDEST)) - margin
    for line in lines:
        if isinstance(line, Heading):
            yield from ("", *_wrap(line.text, room + margin, 0))
            continue
        for text in _rows(line, room):
            number, move = "" if move is None else f"{move}  ", None
            yield f"{number:>{margin}}{text}".replace(NO_BREAK_SPACE, " ").rstrip()


def _rows(line: str | TextTable | Menu | Quote, room: int) -> Iterator[str]:
    if isinstance(line, Quote):
        yield from (f"| {text}" for text in escape_controls(line.text).splitlines())
    elif isinstance(line, Menu):
        across = max(1, (room + 2) // (max(map(width_of, line.items)) + 2))
        items = [*line.items, *[""] * (-len(line.items) % across)]
        yield from table_lines([items[at : at + across] for at in range(0, len(items), across)], "<" * across)
    elif isinstance(line, TextTable):
        # Only the last column is wrapped.
        starts = table_lines([[*row[:-1], "|"] for row in (*line.rows, *line.aligned_with)], line.alignment)
        for start, row in zip(starts, line.rows, strict=False):
            yield from _wrap(start[:-1] + row[-1], room, width_of(start) - 1)
    else:
        yield from _wrap(line, room, 2)


def _wrap(text: str, room: int, hang: int) -> list[str]:
    indent = " " * min(hang, room - 20)
    return textwrap.wrap(
        escape_controls(text), room, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    ) or [""]
