"""The names that Canvas and Moodle give to the files and folders in an assignment's bulk download."""

import re
from collections.abc import Iterable

from doubloon_server.progress import RunObserver

CANVAS_FILE = re.compile(
    r"(?P<name>[^.]*?)(?P<late>_LATE|_late)?_(?P<user>\d{1,20})_"
    r"(?:(?P<upload>\d{1,20})_(?P<file>.+)|(?:text|link)(?:\.html)?)"
)
"""Such as `leeann_LATE_1041_88213_bot-2.py`, as lib/content_zipper.rb in Canvas writes it."""
MOODLE_ENTRY = re.compile(
    r"(?P<name>.+?)(?:_(?P<user>\d{1,20}))?_assignsubmission_(?P<plugin>[a-z]+)_?(?P<file>.*)"
)
"""Such as `Ann Lee_5501_assignsubmission_file`, as mod/assign/classes/downloader.php in Moodle writes it.

This is a folder, with a last underscore in older releases, or else the start of a file's name. For a group's
submission, the name and the number are the group's.
"""


def warn_of_platform_names(names: Iterable[str], observer: RunObserver) -> None:
    """Warns if a bot's name looks like a file name from a Canvas or Moodle download."""
    if found := next(filter(_is_platform_name, names), None):
        observer.warn(
            f"Bots with names such as {found!r} look like a download from Canvas or Moodle. The standings "
            "would show students' names and numbers, and count each file as a bot. `doubloon import` makes "
            "one bot for each student, under an alias."
        )


def _is_platform_name(name: str) -> bool:
    """Returns whether a bot's name looks like one from a download, which shows a student's name or number."""
    canvas = CANVAS_FILE.fullmatch(name)
    # A name such as `bot_2_1_final` has the same form, but the numbers in Canvas's names are longer.
    return bool(MOODLE_ENTRY.fullmatch(name) or (canvas and len(canvas["upload"] or canvas["user"]) > 2))
