"""Reads the list of a course's students, as Canvas or Moodle exports it or as a teacher types it."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from doubloon_common.errors import BadInput, unknown_choice
from doubloon_tournaments.config.names import normalized_name
from doubloon_tournaments.files.csv_table import CsvTable, column_name, unescape_name
from doubloon_tournaments.files.text import read_text

MAX_PEOPLE = 1000
MAX_NAME_LENGTH = 200
COURSE_COLUMNS = ("alias", "late", "upload")
"""The columns that a course's people.csv adds to the roster's. They never identify a person."""
_MAX_BYTES = 20 * 1024**2
_NAME_COLUMNS = (
    *(("first_name", "last_name"), ("firstname", "lastname"), ("first_name", "surname")),
    *(("full_name",), ("student_name",), ("name",), ("student",), ("identifier",)),
)
_ID_COLUMNS = (
    *("id", "identifier", "sis_user_id", "student_id", "student_number", "id_number"),
    *("sis_login_id", "username", "login", "email_address", "email"),
)
# Moodle writes these in the column of groups for a student who has none.
_NO_TEAM = ("default group", "not a member of any group")
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Person:
    """One row of a roster."""

    name: str
    cells: Mapping[str, str]
    """The row, keyed by the columns' names in the form that `column_name` gives."""
    key: str
    """What recognizes this person in a later export of the roster. No other row has the same."""
    team: str = ""

    @cached_property
    def ids(self) -> list[str]:
        """The person's numbers, logins and addresses, in the form that `plain_id` gives."""
        return [plain_id(self.cells[column]) for column in _ID_COLUMNS if self.cells.get(column)]

    @cached_property
    def spellings(self) -> set[str]:
        """The letters of the name, starting from each of its words, since the last name may come first."""
        parts = words(self.name)
        return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}

    def __str__(self) -> str:
        return f"{self.name} ({self.ids[0]})" if self.ids else self.name


@dataclass(frozen=True)
class Roster:
    """The people of a course, in the order of the file."""

    titles: Sequence[str]
    """The titles of the columns that identify a person, without those that hold other work's marks."""
    people: Sequence[Person]
    platform: str | None
    """`canvas` or `moodle` if the file has the numbers that this platform puts in the names of files."""
    team_column: str | None

    def row(self, person: Person) -> list[str]:
        """Returns the person's cells under `titles`."""
        return [person.cells[column_name(title)] for title in self.titles]


def words(text: str) -> list[str]:
    """Returns the runs of letters and of digits in the text, in lower case and without accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W\d_]+|\d+", "".join(char for char in letters if not unicodedata.combining(char)))


def plain_id(cell: str) -> str:
    """Returns an id without what a spreadsheet may change, such as leading zeros, or Moodle's label."""
    number = re.fullmatch(r"(?:\D+ )?0*(\d+)(?:[.,]0{1,2})?", cell)
    if re.fullmatch(r"\d{1,3}([,.' \xa0]\d{3})+", cell):
        return re.sub(r"\D", "", cell)
    return number[1] if number else cell.casefold()


def read_roster(path: Path, team_column: str | None = None, *, all_columns: bool = False) -> Roster:
    """Returns the roster in a CSV file. Raises BadInput if it has no names, or lists a person twice.

    With `all_columns`, its `titles` include those after the platform's own identifying columns.
    """
    text = read_text(path, "roster", _MAX_BYTES)
    try:
        table = CsvTable(path, text, _NAME_COLUMNS)
    except BadInput:
        raise BadInput(
            f"The roster {path} has no column of names. Give that column the title Name, or give two "
            "columns the titles First name and Last name."
        ) from None
    columns = list(map(column_name, table.titles))
    if team_column is not None and column_name(team_column) not in filter(None, columns):
        raise unknown_choice("column", team_column, [title for title in table.titles if title])
    platform, team = _platform(columns), column_name(team_column or "")
    identifying = columns if all_columns else _identifying(columns, platform)
    kept = [column for column in (*identifying, team) if column and column not in COURSE_COLUMNS]
    for column in kept:
        if columns.count(column) > 1:
            raise table.error(f"There are two columns named {column}. Rename or remove one.")
    people: list[Person] = []
    for cells in table.cells():
        row = dict(zip(columns, map(unescape_name, cells), strict=True))
        # The rows under Canvas's header, such as "Points Possible", are the only ones without an id.
        if platform != "canvas" or row["id"]:
            people.append(_person(table, row, team, people))
        if len(people) > MAX_PEOPLE:
            raise BadInput(f"The roster {path} has over {MAX_PEOPLE:,} people. Split it into sections.")
    if not people:
        raise BadInput(f"The roster {path} lists nobody. Put a row for each student under its header.")
    titles = [title for title in table.titles if column_name(title) in kept]
    return Roster(titles, _with_distinct_keys(people, kept), platform, team_column)


def _platform(columns: Sequence[str]) -> str | None:
    if {"id", "sis_login_id"} <= set(columns):
        return "canvas"
    return "moodle" if "identifier" in columns else None


def _identifying(columns: Sequence[str], platform: str | None) -> Sequence[str]:
    if platform == "canvas" and "section" in columns:
        return columns[: columns.index("section") + 1]
    if platform == "moodle" and "status" in columns:
        return columns[: columns.index("status")]
    if "last_downloaded_from_this_course" in columns and "email_address" in columns:
        # This is Moodle's gradebook, where the marks follow the address.
        return columns[: columns.index("email_address") + 1]
    return columns


def _person(table: CsvTable, row: Mapping[str, str], team_column: str, earlier: Sequence[Person]) -> Person:
    name = " ".join(" ".join(row[column] for column in table.layout).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise table.error(f"A name needs 1 to {MAX_NAME_LENGTH} characters. Correct it, or remove the row.")
    for column in _ID_COLUMNS:
        if _ROUNDED_NUMBER.fullmatch(row.get(column, "")):
            raise table.error(f"A spreadsheet rounded the id {row[column]}. Export the roster again.")
    team = normalized_name(row[team_column]) if team_column else ""
    person = Person(name, row, normalized_name(name), "" if team.startswith(_NO_TEAM) else team)
    if not person.ids:
        return person
    if any(other.key == person.ids[0] for other in earlier):
        raise table.error(f"The id of {person} is in an earlier row too. Correct it, or remove one row.")
    return replace(person, key=person.ids[0])


def _with_distinct_keys(people: Sequence[Person], columns: Sequence[str]) -> list[Person]:
    """Tells people of one name apart, if they have no id, by the order of their other cells."""
    seen: Counter[str] = Counter()
    keys = {}
    for index in sorted(
        range(len(people)), key=lambda index: [people[index].cells[name] for name in columns]
    ):
        seen[people[index].key] += 1
        keys[index] = f"{people[index].key} #{seen[people[index].key]}"
    return [replace(person, key=keys[index]) for index, person in enumerate(people)]
