"""Checks, compares and looks up the names of bots and their owners."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Iterable

from doubloon_common.errors import BadInput, unknown_choice

MAX_LENGTH = 80


def normalized_name(name: str) -> str:
    """Returns the form in which names are compared, which ignores case, spacing and Unicode variants.

    Names that a reader or a spreadsheet could confuse therefore count as the same name.
    """
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def normalized_owners(owners: Iterable[str | None]) -> list[str | None]:
    """Returns the owners' normalized names, so that a schedule treats two spellings as one owner."""
    return [owner and normalized_name(owner) for owner in owners]


def checked_name(name: str) -> str:
    """Returns the name, stripped of spaces. Raises BadInput if it is empty, too long or unprintable."""
    name = name.strip()
    if not name or len(name) > MAX_LENGTH or name != sanitized_name(name):
        raise BadInput(f"{name[:MAX_LENGTH]!r} cannot be a name: use 1 to {MAX_LENGTH} printable characters.")
    return name


def sanitized_name(file_name: str) -> str:
    """Turns any file name into a valid name, by replacing unprintable characters and shortening it."""
    unprintable = ("Cc", "Cs", "Zl", "Zp")
    kept = "".join("_" if unicodedata.category(char) in unprintable else char for char in file_name)
    return kept[:MAX_LENGTH].strip() or "_"


def unique_name(name: str, taken: Collection[str]) -> str:
    """Returns `name` if it is not taken, or else the first free one of NAME-2, NAME-3 and so on."""
    used = {normalized_name(other) for other in taken}
    candidate, count = name, 1
    while normalized_name(candidate) in used:
        count += 1
        candidate = f"{name}-{count}"
    return candidate


def find_name(typed: str, names: Collection[str]) -> str:
    """Returns the bot name that matches `typed`. Raises BadInput, with a suggestion, if none does."""
    for name in names:
        if normalized_name(name) == normalized_name(typed):
            return name
    # A name taken from a file name is often long, so users tend to type only its start.
    completions = [name for name in names if typed and _unaccented(name).startswith(_unaccented(typed))]
    if len(completions) == 1:
        raise BadInput(f"Unknown bot {typed!r}. Did you mean {completions[0]!r}?")
    raise unknown_choice("bot", typed, names)


def _unaccented(name: str) -> str:
    chars = unicodedata.normalize("NFKD", normalized_name(name))
    return "".join(char for char in chars if not unicodedata.combining(char))
