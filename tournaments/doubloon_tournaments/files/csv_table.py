"""A CSV file as people save it: any usual separator, a title above the header, stray spaces, blank rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from doubloon_common.errors import BadInput

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50
_GUARDED = ("'=", "'+", "'-", "'@", "'\t", "'\n", "''")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,2})?")
_FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


class CsvTable:
    """The rows under the first header that has all the columns of one of `forms`."""

    def __init__(self, path: Path, text: str, forms: Sequence[Sequence[str]]) -> None:
        self._path = path
        self._lines = io.StringIO(text)
        self.line = 0
        self.form, self._separator, self._header = self._find_header(forms)

    def rows(self, optional: Sequence[str] = ()) -> Iterator[dict[str, str]]:
        """Each row's cells in the form's columns, and in those of the optional ones that the file has."""
        wanted = [name for name in (*self.form, *optional) if name in self._header]
        for name in wanted:
            if self._header.count(name) > 1:
                raise self.refuse(f"There are two columns named {name}. Rename or remove one.")
        columns = {name: self._header.index(name) for name in wanted}
        width = max(index for index, name in enumerate(self._header) if name) + 1
        for cells in self._records():
            if any(cells[width:]):
                raise self.refuse(
                    f"There are more cells than the header's {width}. "
                    f"Put quotes round a name or number that holds {self._separator!r}."
                )
            cells += [""] * (width - len(cells))
            row = {name: cells[index] for name, index in columns.items()}
            if not all(row.values()):
                empty = next(name for name, cell in row.items() if not cell)
                raise self.refuse(f"The {empty} column is empty. Fill it in, or remove the row.")
            yield row

    def number(self, row: dict[str, str], column: str) -> float:
        if not _NUMBER.fullmatch(row[column]):
            raise self.refuse(f"{column} must be a number, not {row[column][:40]!r}.")
        return float(row[column].replace(",", "."))

    def flag(self, row: dict[str, str], column: str, default: bool) -> bool:
        if column not in row:
            return default
        flag = _FLAGS.get(re.sub(r"[.,]0+$", "", row[column].lower()))
        if flag is None:
            raise self.refuse(f"{column} must be 1 or 0 (or TRUE or FALSE), not {row[column][:40]!r}.")
        return flag

    def refuse(self, cause: str, line: int | None = None) -> BadInput:
        return BadInput(f"{self._path}, line {line or self.line}: {cause}")

    def _find_header(self, forms: Sequence[Sequence[str]]) -> tuple[Sequence[str], str, list[str]]:
        nearest: tuple[int, int, list[str]] = (0, 0, [])
        for text in islice(self._lines, _HEADER_WITHIN):
            self.line += 1
            for separator in _SEPARATORS:
                cells = next(csv.reader([text[:10_000]], delimiter=separator, skipinitialspace=True), [])
                header = [_column_name(cell) for cell in cells]
                for form in forms:
                    missing = [name for name in form if name not in header]
                    if not missing:
                        return form, separator, header
                    if len(form) - len(missing) > nearest[0]:
                        nearest = (len(form) - len(missing), self.line, missing)
        needed = f"The header needs the columns {' or the columns '.join(','.join(form) for form in forms)}."
        found, line, missing = nearest
        if found:
            raise self.refuse(f"There is no column named {' or '.join(missing)}. {needed}", line)
        raise BadInput(f"{self._path} has no header in its first {_HEADER_WITHIN} lines. {needed}")

    def _records(self) -> Iterator[list[str]]:
        """The rows that hold anything, with `line` kept at the line on which each begins."""
        header_line = last_line = self.line
        reader = csv.reader(self._lines, delimiter=self._separator, skipinitialspace=True)
        try:
            for cells in reader:
                self.line, last_line = last_line + 1, header_line + reader.line_num
                cells = [cell.strip() for cell in cells]
                if any(cells) and not self._repeats_header(cells):
                    yield cells
        except csv.Error:
            raise self.refuse("A cell is too long. Is a closing quote missing?", last_line + 1) from None

    def _repeats_header(self, cells: list[str]) -> bool:
        """Files that were joined end to end have their header several times."""
        return len(cells) == len(self._header) and all(
            _column_name(cell) == name for cell, name in zip(cells, self._header, strict=True)
        )


def plain_name(cell: str) -> str:
    """A name without the apostrophe that kept a spreadsheet from running it, in one Unicode spelling."""
    return unicodedata.normalize("NFC", cell[1:] if cell.startswith(_GUARDED) else cell)


def _column_name(cell: str) -> str:
    return "_".join(cell.lstrip("\ufeff").casefold().replace("-", " ").split())
