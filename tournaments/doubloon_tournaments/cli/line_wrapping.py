"""Lays out a narrator's paragraphs to fit the width of the terminal."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Iterable, Iterator

from doubloon_tournaments.cli.terminal import display_width, escape_controls, print_text, table_lines
from doubloon_tournaments.presentation import narration
from doubloon_tournaments.presentation.narration import Heading, Menu, Paragraph, Quote, TextTable

MIN_WIDTH, MAX_WIDTH = 60, 110


def wrap_paragraphs(
    paragraphs: Iterable[Paragraph], margin: int = 0, move: int | None = None
) -> Iterator[str]:
    """Yields the lines to print for these paragraphs, indented by `margin`.

    Headings are not indented. If `move` is given, that number goes in the margin of the first line.
    """
    width = max(MIN_WIDTH, min(shutil.get_terminal_size().columns, MAX_WIDTH)) - margin
    for paragraph in paragraphs:
        if isinstance(paragraph, Heading):
            yield from ("", *_wrap(paragraph.text, width + margin, 0))
            continue
        for text in _lines_of(paragraph, width):
            number, move = "" if move is None else f"{move}  ", None
            yield f"{number:>{margin}}{text}".replace(narration.NO_BREAK_SPACE, " ").rstrip()


def print_paragraphs(paragraphs: Iterable[Paragraph], margin: int = 0, move: int | None = None) -> None:
    """Prints the lines that `wrap_paragraphs` yields."""
    for text in wrap_paragraphs(paragraphs, margin, move):
        print_text(text)


def _lines_of(paragraph: str | TextTable | Menu | Quote, width: int) -> Iterator[str]:
    if isinstance(paragraph, Quote):
        yield from (f"| {text}" for text in escape_controls(paragraph.text).splitlines())
    elif isinstance(paragraph, Menu):
        columns = max(1, (width + 2) // (max(map(display_width, paragraph.items)) + 2))
        items = [*paragraph.items, *[""] * (-len(paragraph.items) % columns)]
        rows = [items[start : start + columns] for start in range(0, len(items), columns)]
        yield from table_lines(rows, "<" * columns)
    elif isinstance(paragraph, TextTable):
        # Only the last column is wrapped.
        all_rows = (*paragraph.rows, *paragraph.aligned_with)
        starts = table_lines([[*row[:-1], "|"] for row in all_rows], paragraph.alignment)
        for start, row in zip(starts, paragraph.rows, strict=False):
            yield from _wrap(start[:-1] + row[-1], width, display_width(start) - 1)
    else:
        yield from _wrap(paragraph, width, 2)


def _wrap(text: str, width: int, hanging_indent: int) -> list[str]:
    indent = " " * min(hanging_indent, width - 20)
    return textwrap.wrap(
        escape_controls(text), width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    ) or [""]
