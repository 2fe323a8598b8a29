"""contest.toml: the one that `init` writes, and reading it."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from pathlib import Path
from string import Template

from doubloon_common.errors import BadInput, unknown_choice
from doubloon_rules.registry import Setup
from doubloon_tournaments.config.conditions import Conditions, read_conditions
from doubloon_tournaments.config.limits import read_size
from doubloon_tournaments.config.names import find_name
from doubloon_tournaments.files.toml import Section
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.league.plan import MOST_GAMES_PER_BOT, read_bots

FILE = "contest.toml"
MOST_HOUSE_BOTS = 20
_KEYS = (
    *("name", "game", "seats", "deadline", "submissions_per_day", "anchor", "sandbox"),
    *("ladder", "finals", "rules", "limits", "house"),
)
_SANDBOX_MODES = ("required", "off")


@dataclass(frozen=True)
class ContestSettings:
    name: str
    conditions: Conditions
    deadline: datetime
    house: tuple[Entry, ...]
    anchor: str
    sandbox: str
    submissions_per_day: int
    games_per_hour: int
    ladder_disk: int
    finals_games_per_bot: int

    @property
    def setup(self) -> Setup:
        return self.conditions.setup()


def show_deadline(deadline: datetime) -> str:
    """In the organizer's offset, whatever the time zone of the host or the reader."""
    offset = f"{deadline:%z}"
    clock = f"{deadline:%H:%M:%S}".removesuffix(":00")
    return f"{deadline:%Y-%m-%d} {clock} {offset[:3]}:{offset[3:5]}"


def starter_file(name: str, game: str) -> str:
    deadline = (datetime.now() + timedelta(weeks=4)).replace(hour=18, minute=0, second=0, microsecond=0)
    setup = Conditions(game).setup()
    return Template(Path(__file__).with_name("starter.toml").read_text(encoding="utf-8")).substitute(
        name=json.dumps(name, ensure_ascii=False),
        game=game,
        seats=setup.seats,
        deadline=deadline.astimezone().isoformat(),
        rules="".join(f"# {key} = {json.dumps(rule)}\n" for key, rule in setup.as_dict()["rules"].items()),
    )


def read_settings(path: Path) -> ContestSettings:
    file = Section.read(path, "contest file")
    file.allow(_KEYS)
    ladder, finals = file.section("ladder"), file.section("finals")
    ladder.allow(("games_per_hour", "disk"))
    finals.allow(("games_per_bot",))
    conditions, house = read_conditions(file), _read_house(file)
    names = [entry.name for entry in house]
    with file.at("anchor"):
        anchor = find_name(file.get("anchor", str) or names[0], names)
    with file.at("sandbox"):
        sandbox = (file.get("sandbox", str) or "required").lower()
        if sandbox not in _SANDBOX_MODES:
            raise unknown_choice("sandbox", sandbox, _SANDBOX_MODES)
    with file.at("deadline"):
        deadline = _read_deadline(file.raw("deadline"))
    with ladder.at("disk"):
        disk = read_size("disk", "5GB" if ladder.raw("disk") is None else ladder.raw("disk"))
    pace = ladder.number("games_per_hour", 0, 100_000_000)
    return ContestSettings(
        name=file.get("name", str) or path.absolute().parent.name,
        conditions=replace(conditions, seats=conditions.setup().seats),
        deadline=deadline,
        house=house,
        anchor=anchor,
        sandbox=sandbox,
        submissions_per_day=file.number("submissions_per_day", 1, 1000) or 20,
        games_per_hour=3600 if pace is None else pace,
        ladder_disk=disk,
        finals_games_per_bot=finals.number("games_per_bot", 1, MOST_GAMES_PER_BOT) or 1000,
    )


def _read_house(file: Section) -> tuple[Entry, ...]:
    house = read_bots(file.section("house"))
    if not 1 <= len(house) <= MOST_HOUSE_BOTS:
        with file.at("house"):
            raise BadInput(
                f"A contest needs 1 to {MOST_HOUSE_BOTS} house bots. "
                'List them under [house], as in heuristic = "heuristic".'
            )
    return tuple(replace(entry, house=True, owner=None) for entry in house)


def _read_deadline(written: object) -> datetime:
    if isinstance(written, str):
        with suppress(ValueError):
            written = datetime.fromisoformat(written.strip().upper())
    if isinstance(written, datetime) and written.tzinfo is not None:
        return written
    if isinstance(written, date):
        clock = f"{written:%H:%M:%S}" if isinstance(written, datetime) else "18:00:00"
        raise BadInput(
            "The deadline needs a time and its offset from UTC, so that it is one moment for everyone. "
            f"Write it as in deadline = {written:%Y-%m-%d}T{clock}+01:00, or end it with Z for UTC."
        )
    found = "The deadline is missing" if written is None else f"{str(written)[:40]!r} is not a deadline"
    raise BadInput(f"{found}. Write it as in deadline = 2030-01-31T18:00:00+01:00, above any [table].")
