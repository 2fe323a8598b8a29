"""Finds the uploads in a learning platform's download, and the people whom each could be from."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_common.formatting import format_size
from doubloon_tournaments.config.platform_names import CANVAS_FILE, MOODLE_ENTRY
from doubloon_tournaments.course.roster import Person, Roster, plain_id, words
from doubloon_tournaments.launch import contents
from doubloon_tournaments.launch.archive import unpack
from doubloon_tournaments.launch.errors import BotRefused

MAX_DOWNLOAD_BYTES = 1024**3
_MOODLE_TIME = "%A, %d %B %Y, %I:%M %p"


@dataclass(frozen=True)
class Upload:
    """One file or folder at the top of a download."""

    path: Path
    name: str
    """The name that the student gave the file, or `path`'s own if the platform did not change it."""
    senders: Sequence[Person]
    """The people whom it could be from."""
    platform: str | None = None
    late: bool = False
    order: int = 0
    """A number that is higher for a later upload, or 0 if the download and the roster do not tell."""


def find_uploads(download: Path, roster: Roster, scratch: Path) -> list[Upload]:
    """Returns the uploads in a folder, or in a zip, which is unpacked into `scratch`."""
    folder = download if download.is_dir() else _unpacked(download, scratch)
    while True:
        entries = contents.list_folder(folder)
        if len(entries) > contents.MAX_FILES:
            raise BadInput(f"{download} has over {contents.MAX_FILES:,} files. Import it in parts.")
        uploads = [_read_upload(entry, roster) for entry in entries]
        is_lone_folder = len(entries) == 1 and entries[0].is_dir() and not entries[0].is_symlink()
        if not is_lone_folder or uploads[0].senders or uploads[0].platform:
            return uploads
        folder = entries[0]


def _unpacked(download: Path, scratch: Path) -> Path:
    if not download.is_file():
        raise BadInput(f"There is no download at {download}. Give the platform's zip, or a folder.")
    scratch.mkdir()
    try:
        unpack(download, scratch, MAX_DOWNLOAD_BYTES)
    except BotRefused as refusal:
        # The rest of the message is advice for the author of one bot.
        cause = str(refusal).split(". ")[0].replace("The bot", "It")
        raise BadInput(
            f"Cannot unpack {download}. {cause}. Download it again or, if it is undamaged or merely over "
            f"{format_size(MAX_DOWNLOAD_BYTES)}, unpack it yourself and give the folder."
        ) from None
    return scratch


def _read_upload(path: Path, roster: Roster) -> Upload:
    if match := MOODLE_ENTRY.fullmatch(path.name):
        senders = _moodle_senders(match["name"], match["user"] or "", roster)
        # Moodle's file names say nothing of time, but its grading worksheet does.
        late = any("late" in words(person.cells.get("status", "")) for person in senders)
        order = max(map(_moodle_time, senders), default=0)
        name = (match["file"] or path.name) if match["plugin"] == "file" else "text.html"
        return Upload(path, name, senders, "moodle", late, order)
    if path.is_file() and (match := CANVAS_FILE.fullmatch(path.name)):
        if roster.platform == "canvas":
            senders = [person for person in roster.people if plain_id(person.cells["id"]) == match["user"]]
        else:
            senders = _named(f"{match['name']} {match['user']}", roster)
        name = match["file"] or "text.html"
        return Upload(path, name, senders, "canvas", bool(match["late"]), int(match["upload"] or 0))
    return Upload(path, path.name, _named(path.name if path.is_dir() else path.stem, roster))


def _moodle_senders(name: str, number: str, roster: Roster) -> list[Person]:
    letters = "".join(words(name))
    if roster.platform != "moodle":
        # Older releases give each member of a group a copy of its work, named as in `Blue 1-Ann Lee`.
        return _named(f"{name} {number}", roster) or [
            person
            for person in roster.people
            if person.team and letters in {"".join(words(person.team)) + one for one in person.spellings}
        ]
    # The number may be a group's, which can equal a student's, so the name has to agree as well.
    for person in roster.people:
        if plain_id(person.cells["identifier"]) == number:
            anonymous = words(person.cells["identifier"])[:-1] == words(name)
            if anonymous or any(spelling in letters for spelling in person.spellings):
                return [person]
    return _team_named(name, roster)


def _moodle_time(person: Person) -> int:
    with suppress(ValueError):
        text = person.cells.get("last_modified_(submission)", "")
        return int(datetime.strptime(text, _MOODLE_TIME).replace(tzinfo=UTC).timestamp())
    return 0


def _team_named(name: str, roster: Roster) -> list[Person]:
    letters = "".join(words(name))
    return [person for person in roster.people if person.team and "".join(words(person.team)) == letters]


def _named(label: str, roster: Roster) -> list[Person]:
    """Returns the people that a label could mean: a name with or without a number, an id, or a team."""
    parts = words(label)
    numbers = {plain_id(part) for part in parts if part.isdigit()}
    spellings = {"".join(parts), "".join(parts[:-1]), "".join(part for part in parts if not part.isdigit())}
    if parts and not parts[-1].isdigit():
        spellings.discard("".join(parts[:-1]))
    if found := [person for person in roster.people if spellings & person.spellings]:
        return [person for person in found if numbers.intersection(person.ids)] or found
    login = plain_id(label) if label.isdigit() else label.casefold()
    with_id = [
        person for person in roster.people if any(login in (one, one.split("@")[0]) for one in person.ids)
    ]
    without_number = label.rpartition(" ")[0] if label[-1:].isdigit() else label.strip()
    return [*with_id, *(_team_named(label, roster) or _team_named(without_number, roster))]
