"""Reads and checks a league file."""

from __future__ import annotations

import glob
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_tournaments.config.conditions import Conditions, read_conditions
from doubloon_tournaments.config.names import (
    checked_name,
    find_name,
    normalized_name,
    sanitized_name,
    unique_name,
)
from doubloon_tournaments.config.stages import DEFAULT_GAMES_PER_BOT, MAX_GAMES_PER_BOT, Stage, read_stages
from doubloon_tournaments.files.file_names import disk_name, text_name
from doubloon_tournaments.files.toml import Section, checked_path, normalized_key
from doubloon_tournaments.launch.contents import matching
from doubloon_tournaments.launch.entries import Entry, checked_params
from doubloon_tournaments.launch.sandbox.detection import MODES
from doubloon_tournaments.schedule import MAX_BOTS

_KEYS = (
    *("name", "game", "seats", "games_per_bot", "bots_from", "seed", "anchor", "sandbox", "duplicate"),
    *("rules", "limits", "bots", "stages"),
)


@dataclass(frozen=True)
class LeaguePlan:
    """The settings and the bots of a league, as its file gives them."""

    name: str
    conditions: Conditions
    entries: tuple[Entry, ...]
    """The bots listed under `[bots]`. If the source of one cannot be found, the league does not start."""
    submissions: tuple[Entry, ...] = ()
    """The bots that `bots_from` matched. One that cannot be used is listed as failed."""
    games_per_bot: int = DEFAULT_GAMES_PER_BOT
    seed: int | None = None
    anchor: str | None = None
    sandbox: str = "auto"
    duplicate: bool = True
    stages: tuple[Stage, ...] = ()
    """The stages after the first."""

    @property
    def entrants(self) -> tuple[Entry, ...]:
        """All of the bots: the listed ones first, then the submissions."""
        return *self.entries, *self.submissions

    def settings(self) -> dict[str, Any]:
        """Returns the settings that must be unchanged for a league to resume, as JSON values."""
        setup = self.conditions.setup().as_dict()
        return {
            "game": setup["game"],
            "seats": self.conditions.seats,
            "games_per_bot": self.games_per_bot,
            "seed": self.seed,
            "anchor": self.anchor,
            "sandbox": self.sandbox,
            "duplicate": self.duplicate,
            "stages": [asdict(stage) for stage in self.stages] or None,
            **{f"rules.{key}": rule for key, rule in setup["rules"].items()},
            **{f"limits.{key}": limit for key, limit in asdict(self.conditions.limits).items()},
        }


def read_league_file(path: Path, *, needs_bots: bool = True) -> LeaguePlan:
    """Returns the plan in a league file. Raises BadInput, with the line, if the file has a mistake.

    Without `needs_bots`, the number of bots and the anchor are not checked.
    """
    file = Section.read(path, "league file")
    file.check_keys(_KEYS)
    conditions, stages = read_conditions(file), read_stages(file)
    entries = read_bots(file.section("bots"))
    submissions = _read_submissions(file, [entry.name for entry in entries], needs_bots)
    names = [entry.name for entry in (*entries, *submissions)]
    anchor = file.get("anchor", str)
    if needs_bots:
        _check_bot_count(file, len(names))
        with file.at("anchor"):
            anchor = anchor and find_name(anchor, names)
    return LeaguePlan(
        name=file.get("name", str) or path.stem,
        conditions=conditions,
        entries=entries,
        submissions=submissions,
        games_per_bot=file.number("games_per_bot", 1, MAX_GAMES_PER_BOT) or LeaguePlan.games_per_bot,
        seed=file.get("seed", int),
        anchor=anchor or None,
        sandbox=file.choice("sandbox", MODES, "required" if file.get("bots_from", str) else "auto"),
        duplicate=file.get("duplicate", bool) is not False,
        stages=stages,
    )


def read_bots(bots: Section) -> tuple[Entry, ...]:
    """Returns the bots in a league's `[bots]` table or a contest's `[house]` table."""
    entries: dict[str, Entry] = {}
    if len(bots.values) > MAX_BOTS:
        raise BadInput(f"{bots.path} names {len(bots.values):,} bots. A league takes at most {MAX_BOTS}.")
    for key, value in bots.values.items():
        with bots.at(key):
            name = checked_name(key)
            if normalized_name(name) in entries:
                raise BadInput(f"Two bots are called {name!r}, ignoring case and spacing. Rename one.")
            if not isinstance(value, str | dict):
                message = f'The bot {name} needs a source, as in {name} = "bots/my_bot.py".'
                if normalized_key(key) in _KEYS:
                    message += f" If {key} is a setting, move it above the first [table]."
                raise BadInput(message)
            details = bots.section(key, value if isinstance(value, dict) else {"source": value})
            entries[normalized_name(name)] = _read_bot(name, details)
    return tuple(entries.values())


def _read_bot(name: str, details: Section) -> Entry:
    details.check_keys(("source", "owner", "params", "house"))
    source, owner = details.get("source", str), details.get("owner", str)
    if not source:
        raise BadInput(f'The bot {name} needs a source, as in source = "bots/my_bot.py".')
    return Entry(
        name=name,
        source_text=checked_path("source", source),
        base=details.path.parent,
        params=checked_params(name, details.get("params", dict) or {}),
        owner=checked_name(owner) if owner else None,
        house=bool(details.get("house", bool)),
    )


def _read_submissions(file: Section, taken: list[str], needs_bots: bool) -> tuple[Entry, ...]:
    pattern, base = file.get("bots_from", str), file.path.parent
    if not pattern:
        return ()
    with file.at("bots_from"):
        pattern = checked_path("bots_from", pattern)
        if os.path.isdir(base / disk_name(pattern)):  # noqa: PTH112 (Path.is_dir raises if it is too long.)
            pattern = f"{glob.escape(pattern.rstrip('/'))}/*"
        paths = matching(pattern, base)
        if len(paths) > MAX_BOTS:
            raise BadInput(f"bots_from matches {len(paths):,} bots. A league takes at most {MAX_BOTS}.")
        if needs_bots and not paths and not taken:
            raise BadInput(f"bots_from matches nothing: there is no {base / pattern}.")
    entries: list[Entry] = []
    for path in paths:
        owner = sanitized_name(text_name(Path(path).name if (base / path).is_dir() else Path(path).stem))
        name = unique_name(owner, [*taken, *(entry.name for entry in entries)])
        entries.append(Entry(name, path, base, owner=owner))
    return tuple(entries)


def _check_bot_count(file: Section, bots: int) -> None:
    if bots > MAX_BOTS:
        raise BadInput(f"{file.path} has {bots:,} bots. A league takes at most {MAX_BOTS}.")
    if bots < 2 and file.get("bots_from", str) is None:
        advice = 'List them under [bots], as in alpha = "alpha.py".'
        raise BadInput(f"{file.path} needs at least two bots. {advice}")
