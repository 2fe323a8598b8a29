"""The names of bots and their owners: which can be used, and which count as the same."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Iterable

from doubloon_common.errors import BadInput, unknown_choice

LONGEST_NAME = 80


def normalized_name(name: str) -> str:
    """Names that a reader or a spreadsheet could take for one another are the same name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def normalized_owners(owners: Iterable[str | None]) -> list[str | None]:
    """As a schedule takes them: two spellings of one owner are equal."""
    return [owner and normalized_name(owner) for owner in owners]


def checked_name(name: str) -> str:
    name = name.strip()
    if not name or len(name) > LONGEST_NAME or name != sanitized_name(name):
        raise BadInput(
            f"{name[:LONGEST_NAME]!r} cannot be a name: use 1 to {LONGEST_NAME} printable characters."
        )
    return name


def sanitized_name(file_name: str) -> str:
    """A usable name from any file's."""
    unprintable = ("Cc", "Cs", "Zl", "Zp")
    kept = "".join("_" if unicodedata.category(letter) in unprintable else letter for letter in file_name)
    return kept[:LONGEST_NAME].strip() or "_"


def unique_name(name: str, taken: Collection[str]) -> str:
    """The name, or for a repeat the first of NAME-2, NAME-3 and so on that is not taken."""
    used = {normalized_name(other) for other in taken}
    candidate, count = name, 1
    while normalized_name(candidate) in used:
        count += 1
        candidate = f"{name}-{count}"
    return candidate


def find_name(spelt: str, names: Collection[str]) -> str:
    for name in names:
        if normalized_name(name) == normalized_name(spelt):
            return name
    # A name that comes from a file is often long, and only its start is typed.
    begun = [name for name in names if spelt and _unaccented(name).startswith(_unaccented(spelt))]
    if len(begun) == 1:
        raise BadInput(f"Unknown bot {spelt!r}. Did you mean {begun[0]!r}?")
    raise unknown_choice("bot", spelt, names)


def _unaccented(name: str) -> str:
    letters = unicodedata.normalize("NFKD", normalized_name(name))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
