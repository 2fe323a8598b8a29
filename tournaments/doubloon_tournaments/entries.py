"""Bots as people enter them: names, sources and parameters."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from doubloon_rules.errors import BadInput, unknown
from doubloon_rules.games import GAMES
from doubloon_tournaments.launch.source import Source, find_source

LONGEST_NAME = 80
LARGEST_PARAMS = 32_000
BY_HAND = ("remote", "human")
"""The seats whose bot is not started by the runner."""


@dataclass(frozen=True)
class Entry:
    name: str
    word: str
    """The BOT as it was written."""
    base: Path = Path()
    """The folder that `word` is relative to."""
    params: dict[str, Any] = field(default_factory=dict)
    owner: str | None = None
    house: bool = False

    @property
    def by_hand(self) -> bool:
        return self.word in BY_HAND and not (self.base / self.word).exists()

    @property
    def is_human(self) -> bool:
        return self.by_hand and self.word == "human"

    def source(self, game: str) -> Source:
        if self.by_hand:
            raise BadInput(f"A {self.word} seat can only be used in `doubloon match`.")
        return find_source(self.word, game, self.base)


def folded(name: str) -> str:
    """Names that a reader or a spreadsheet could take for one another are the same name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def checked_name(name: str) -> str:
    name = name.strip()
    if not name or len(name) > LONGEST_NAME or name != tidy_name(name):
        raise BadInput(
            f"{name[:LONGEST_NAME]!r} cannot be a name: use 1 to {LONGEST_NAME} printable characters."
        )
    return name


def tidy_name(file_name: str) -> str:
    """A usable name from any file's."""
    unprintable = ("Cc", "Cs", "Zl", "Zp")
    kept = "".join("_" if unicodedata.category(letter) in unprintable else letter for letter in file_name)
    return kept[:LONGEST_NAME].strip() or "_"


def free_name(name: str, taken: Collection[str]) -> str:
    """The name, or for a repeat the first of NAME-2, NAME-3 and so on that is not taken."""
    used = {folded(other) for other in taken}
    candidate, count = name, 1
    while folded(candidate) in used:
        count += 1
        candidate = f"{name}-{count}"
    return candidate


def find_name(spelt: str, names: Collection[str]) -> str:
    for name in names:
        if folded(name) == folded(spelt):
            return name
    raise unknown("bot", spelt, names)


def checked_params(name: str, params: dict[str, Any]) -> dict[str, Any]:
    try:
        size = len(json.dumps(params, allow_nan=False))
    except (TypeError, ValueError):
        raise BadInput(
            f"The params of {name} may hold only text, finite numbers, true, false, lists and tables."
        ) from None
    if size > LARGEST_PARAMS:
        raise BadInput(
            f"The params of {name} are over {LARGEST_PARAMS:,} bytes. Put the data in the bot's folder."
        )
    return params


def fill_seats(words: Sequence[str], game: str, seats: int | None) -> list[str]:
    """One word for each seat, with the last filling the rest."""
    counts = GAMES[game].seat_counts
    fewest, most = max(len(words), counts[0]), counts[-1]
    if seats is None and len(words) < fewest:
        raise BadInput(
            f"A match needs at least {fewest} bots. Add an opponent such as heuristic, or use --seats."
        )
    if len(words) > most:
        raise BadInput(f"A match seats at most {most} bots, not {len(words)}. For more, run a league.")
    if seats is not None and seats not in range(fewest, most + 1):
        why = " Each bot needs a seat." if seats < len(words) else ""
        raise BadInput(f"--seats must be from {fewest} to {most}, not {seats}.{why}")
    return [*words, *[words[-1]] * ((seats or 0) - len(words))]


def read_entries(words: Iterable[str], game: str, params: Sequence[str] = ()) -> list[Entry]:
    """From a command line's `[NAME=]BOT` words and its `NAME.KEY=VALUE` parameters."""
    entries: dict[str, Entry] = {}
    for word in words:
        name, equals, bot = word.partition("=")
        named = equals and name and not _exists(word)
        entry = Entry(checked_name(name), bot) if named else Entry("", word)
        natural = entry.word if entry.by_hand else tidy_name(entry.source(game).name)
        name = free_name(entry.name or natural, entries)
        entries[name] = replace(entry, name=name)
    for param in params:
        _set_param(param, entries)
    return list(entries.values())


def _exists(word: str) -> bool:
    try:
        return Path(word).exists()
    except (OSError, ValueError):
        return False


def _set_param(param: str, entries: dict[str, Entry]) -> None:
    target, equals, text = param.partition("=")
    name, dot, key = target.rpartition(".")
    if not (equals and dot and name and key):
        example = f"{next(iter(entries))}.depth=3"
        raise BadInput(f"--param takes NAME.KEY=VALUE, as in --param {example}, not {param[:80]!r}.")
    entry = entries[find_name(name, entries)]
    entry.params[key] = _param_value(text)
    checked_params(entry.name, entry.params)


def _param_value(text: str) -> Any:
    """JSON if it is that, and else the text itself."""
    try:
        return json.loads(text.lower() if text in ("True", "False") else text, parse_constant=str)
    except (ValueError, RecursionError):
        return text
