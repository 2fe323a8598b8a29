"""Reads CSV files as people save them: with any usual separator, a title, stray spaces or blank rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from doubloon_common.errors import BadInput

_SEPARATORS = ",;\t|"
_MAX_HEADER_LINE = 50
_ESCAPED_PREFIXES = ("'=", "'+", "'-", "'@", "'\t", "'\n", "''")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,2})?")
_BOOLEANS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


class CsvTable:
    """The rows under the first header that has all the columns of one of `layouts`.

    The attribute `layout` is the one that matched. Raises BadInput if the text has no such header.
    """

    def __init__(self, path: Path, text: str, layouts: Sequence[Sequence[str]]) -> None:
        self._path = path
        self._lines = io.StringIO(text)
        self.line = 0
        """The line on which the current row starts."""
        self.layout, self._separator, titles = self._find_header(layouts)
        self.titles = [title.lstrip("\ufeff").strip() for title in titles]
        """The header's cells as they were written."""
        self._header = list(map(column_name, titles))

    def rows(self, optional: Sequence[str] = ()) -> Iterator[dict[str, str]]:
        """Yields each row's cells by column name: the layout's, and the optional ones that are present."""
        wanted = [name for name in (*self.layout, *optional) if name in self._header]
        for name in wanted:
            if self._header.count(name) > 1:
                raise self.error(f"There are two columns named {name}. Rename or remove one.")
        columns = {name: self._header.index(name) for name in wanted}
        for cells in self.cells():
            row = {name: cells[index] for name, index in columns.items()}
            if not all(row.values()):
                empty = next(name for name, cell in row.items() if not cell)
                raise self.error(f"The {empty} column is empty. Fill it in, or remove the row.")
            yield row

    def cells(self) -> Iterator[list[str]]:
        """Yields each row as a list with a cell, which may be empty, for each of `titles`."""
        width = max(index for index, name in enumerate(self._header) if name) + 1
        for cells in self._records():
            if len(self._header) == 1:
                # A file of one column has no separator, so a spreadsheet may not have quoted its commas.
                cells = [", ".join(filter(None, cells))]
            if any(cells[width:]):
                raise self.error(
                    f"There are more cells than the header's {width}. "
                    f"Put quotes around a name or number that contains {self._separator!r}."
                )
            yield cells[:width] + [""] * (len(self._header) - len(cells[:width]))

    def number(self, row: dict[str, str], column: str) -> float:
        """Returns a cell as a number, which may have a decimal point or a decimal comma."""
        if not _NUMBER.fullmatch(row[column]):
            raise self.error(f"{column} must be a number, not {row[column][:40]!r}.")
        return float(row[column].replace(",", "."))

    def flag(self, row: dict[str, str], column: str, default: bool) -> bool:
        """Returns a cell as a boolean, or `default` if the file has no such column."""
        if column not in row:
            return default
        flag = _BOOLEANS.get(re.sub(r"[.,]0+$", "", row[column].lower()))
        if flag is None:
            raise self.error(f"{column} must be 1 or 0 (or TRUE or FALSE), not {row[column][:40]!r}.")
        return flag

    def error(self, cause: str, line: int | None = None) -> BadInput:
        """Returns an error to raise, naming the file and `line`, which defaults to the current row."""
        return BadInput(f"{self._path}, line {line or self.line}: {cause}")

    def _find_header(self, layouts: Sequence[Sequence[str]]) -> tuple[Sequence[str], str, list[str]]:
        # The closest match so far: how many columns it has, its line, and the columns that it lacks.
        nearest: tuple[int, int, list[str]] = (0, 0, [])
        for text in islice(self._lines, _MAX_HEADER_LINE):
            self.line += 1
            for separator in _SEPARATORS:
                cells = next(csv.reader([text[:10_000]], delimiter=separator, skipinitialspace=True), [])
                header = [column_name(cell) for cell in cells]
                for layout in layouts:
                    missing = [name for name in layout if name not in header]
                    if not missing:
                        return layout, separator, cells
                    if len(layout) - len(missing) > nearest[0]:
                        nearest = (len(layout) - len(missing), self.line, missing)
        needed = f"The header needs the columns {' or the columns '.join(map(','.join, layouts))}."
        found, line, missing = nearest
        if found:
            raise self.error(f"There is no column named {' or '.join(missing)}. {needed}", line)
        raise BadInput(f"{self._path} has no header in its first {_MAX_HEADER_LINE} lines. {needed}")

    def _records(self) -> Iterator[list[str]]:
        """Yields the rows that are not blank, keeping `line` at the line on which each starts."""
        header_line = last_line = self.line
        reader = csv.reader(self._lines, delimiter=self._separator, skipinitialspace=True)
        try:
            for cells in reader:
                self.line, last_line = last_line + 1, header_line + reader.line_num
                cells = [cell.strip() for cell in cells]
                if any(cells) and not self._repeats_header(cells):
                    yield cells
        except csv.Error:
            raise self.error("A cell is too long. Is a closing quote missing?", last_line + 1) from None

    def _repeats_header(self, cells: list[str]) -> bool:
        """Returns whether the row repeats the header, as happens when files are concatenated."""
        return len(cells) == len(self._header) and all(
            column_name(cell) == name for cell, name in zip(cells, self._header, strict=True)
        )


def unescape_name(cell: str) -> str:
    """Returns a name in Unicode NFC, without the apostrophe that stops a spreadsheet from evaluating it."""
    return unicodedata.normalize("NFC", cell[1:] if cell.startswith(_ESCAPED_PREFIXES) else cell)


def column_name(cell: str) -> str:
    """Returns the form in which a header's cell is compared, such as `first_name` for "First name"."""
    return "_".join(cell.lstrip("\ufeff").casefold().replace("-", " ").split())
