"""Bots as users enter them on a command line or in a league file: a name, a source and parameters."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_rules.registry import GAMES
from doubloon_tournaments.config.names import checked_name, find_name, sanitized_name, unique_name
from doubloon_tournaments.files.nesting import MAX_NESTING, is_too_deep
from doubloon_tournaments.launch.source import Source, find_source

MAX_PARAMS_BYTES = 32_000
EXTERNAL_SEATS = ("remote", "human")
"""The values of BOT that stand for a seat whose player the runner does not start."""


@dataclass(frozen=True)
class Entry:
    """A bot that has been entered in a match, league or contest. Its files have not been read yet."""

    name: str
    source_text: str
    """The BOT argument as the user wrote it: a path, a sample bot's name, "remote" or "human"."""
    base: Path = Path()
    """The folder that `source_text` is relative to."""
    params: dict[str, Any] = field(default_factory=dict)
    owner: str | None = None
    house: bool = False

    @property
    def is_external(self) -> bool:
        """Whether this is a remote or human seat. A file or folder of that name takes precedence."""
        return self.source_text in EXTERNAL_SEATS and not (self.base / self.source_text).exists()

    @property
    def is_human(self) -> bool:
        """Whether a person plays this seat in the terminal."""
        return self.is_external and self.source_text == "human"

    @property
    def is_remote(self) -> bool:
        """Whether the user starts this bot, which then connects to the referee."""
        return self.is_external and self.source_text == "remote"

    def source(self, game: str) -> Source:
        """Finds the bot's files. Raises BadInput if they do not exist or the seat is external."""
        if self.is_external:
            raise BadInput(f"A {self.source_text} seat can only be used in `doubloon match`.")
        return find_source(self.source_text, game, self.base)


def checked_params(name: str, params: dict[str, Any]) -> dict[str, Any]:
    """Returns the parameters of the bot `name`. Raises BadInput if they are not JSON or are too large."""
    if is_too_deep(params):
        raise _too_deep_error(name)
    try:
        size = len(json.dumps(params, allow_nan=False))
    except (TypeError, ValueError):
        allowed = "text, finite numbers, true, false, lists and tables"
        raise BadInput(f"The params of {name} may hold only {allowed}.") from None
    if size > MAX_PARAMS_BYTES:
        advice = "Put the data in the bot's folder."
        raise BadInput(f"The params of {name} are over {MAX_PARAMS_BYTES:,} bytes. {advice}")
    return params


def _too_deep_error(name: str) -> BadInput:
    advice = "Put the data in the bot's folder."
    return BadInput(f"The params of {name} are nested more than {MAX_NESTING} levels deep. {advice}")


def fill_seats(bots: Sequence[str], game: str, seats: int | None) -> list[str]:
    """Returns one BOT argument for each seat, repeating the last to fill the table.

    Raises BadInput if the game cannot be played with that number of seats.
    """
    counts = GAMES[game].seat_counts
    min_seats, max_seats = max(len(bots), counts[0]), counts[-1]
    if seats is None and len(bots) < min_seats:
        advice = "Add an opponent such as heuristic, or use --seats."
        raise BadInput(f"A match needs at least {min_seats} bots. {advice}")
    if len(bots) > max_seats:
        raise BadInput(f"A match seats at most {max_seats} bots, not {len(bots)}. For more, run a league.")
    if seats is not None and seats not in range(min_seats, max_seats + 1):
        reason = " Each bot needs a seat." if seats < len(bots) else ""
        raise BadInput(f"--seats must be from {min_seats} to {max_seats}, not {seats}.{reason}")
    return [*bots, *[bots[-1]] * ((seats or 0) - len(bots))]


def read_entries(arguments: Iterable[str], game: str, params: Sequence[str] = ()) -> list[Entry]:
    """Parses a command line's `[NAME=]BOT` arguments and its `NAME.KEY=VALUE` parameters."""
    entries: dict[str, Entry] = {}
    for argument in arguments:
        name, equals, bot = argument.partition("=")
        # Path.exists would raise for an argument that is too long to be a path.
        named = equals and name and not os.path.exists(argument)  # noqa: PTH110
        entry = Entry(checked_name(name), bot) if named else Entry("", argument)
        default_name = entry.source_text if entry.is_external else sanitized_name(entry.source(game).name)
        name = unique_name(entry.name or default_name, entries)
        entries[name] = replace(entry, name=name)
    for param in params:
        _set_param(param, entries)
    return list(entries.values())


def _set_param(param: str, entries: dict[str, Entry]) -> None:
    target, equals, text = param.partition("=")
    name, dot, key = target.rpartition(".")
    if not (equals and dot and name and key):
        example = f"{next(iter(entries))}.depth=3"
        raise BadInput(f"--param takes NAME.KEY=VALUE, as in --param {example}, not {param[:80]!r}.")
    entry = entries[find_name(name, entries)]
    try:
        entry.params[key] = _param_value(text)
    except RecursionError:
        raise _too_deep_error(entry.name) from None
    checked_params(entry.name, entry.params)


def _param_value(text: str) -> Any:
    """Returns the text parsed as JSON, or the text itself if it is not JSON."""
    try:
        return json.loads(text.lower() if text in ("True", "False") else text, parse_constant=str)
    except ValueError:
        return text
