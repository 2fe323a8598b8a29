"""Bots as people enter them: each a name, a source and parameters."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_rules.registry import GAMES
from doubloon_tournaments.config.names import checked_name, find_name, sanitized_name, unique_name
from doubloon_tournaments.launch.source import Source, find_source

LARGEST_PARAMS = 32_000
EXTERNAL_SEATS = ("remote", "human")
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
    def is_external(self) -> bool:
        return self.word in EXTERNAL_SEATS and not (self.base / self.word).exists()

    @property
    def is_human(self) -> bool:
        return self.is_external and self.word == "human"

    @property
    def is_remote(self) -> bool:
        return self.is_external and self.word == "remote"

    def source(self, game: str) -> Source:
        if self.is_external:
            raise BadInput(f"A {self.word} seat can only be used in `doubloon match`.")
        return find_source(self.word, game, self.base)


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
        natural = entry.word if entry.is_external else sanitized_name(entry.source(game).name)
        name = unique_name(entry.name or natural, entries)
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
