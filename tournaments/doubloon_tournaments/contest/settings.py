"""Reads contest.toml, and generates the one that `doubloon contest init` writes."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from pathlib import Path
from string import Template

from doubloon_common.errors import BadInput
from doubloon_rules.registry import Setup
from doubloon_tournaments.config.conditions import Conditions, read_conditions
from doubloon_tournaments.config.limits import read_size
from doubloon_tournaments.config.names import find_name
from doubloon_tournaments.config.stages import DEFAULT_GAMES_PER_BOT, MAX_GAMES_PER_BOT, Stage, read_stages
from doubloon_tournaments.files.toml import Section
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.league.plan import read_bots

SETTINGS_FILE = "contest.toml"
MAX_HOUSE_BOTS = 20
MAX_TEAM_SIZE = 50
_KEYS = (
    *("name", "game", "seats", "deadline", "submissions_per_day", "anchor", "sandbox"),
    *("registration", "registration_code", "team_size", "contact"),
    *("ladder", "finals", "rules", "limits", "house"),
)
_MISPLACED_KEYS = {
    "stages": "stages belong to the finals. Write [[finals.stages]]",
    "games_per_bot": "games_per_bot belongs under [finals]. Move it there",
    "hold": "hold belongs under [finals]. Move it there",
    "bots": "your own bots are house bots. List them under [house]",
}
"""Advice for keys at the top of the file, most of which a league file has there."""


@dataclass(frozen=True)
class ContestSettings:
    """The checked contents of contest.toml, with defaults filled in. `ladder_disk` is in bytes."""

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
    finals_stages: tuple[Stage, ...]
    finals_hold: bool
    """Whether the result of the finals stays private until it is revealed."""
    registration: str
    """Who may create a team: invite, code, approve or open."""
    registration_code: str | None
    team_size: int
    contact: str | None

    @property
    def setup(self) -> Setup:
        """The game, table size and rules of every game in the contest."""
        return self.conditions.setup()


def format_deadline(deadline: datetime) -> str:
    """Formats a deadline in the organizer's UTC offset, whatever the host's or reader's time zone."""
    offset = f"{deadline:%z}"
    time = f"{deadline:%H:%M:%S}".removesuffix(":00")
    return f"{deadline:%Y-%m-%d} {time} {offset[:3]}:{offset[3:5]}"


def starter_file(name: str, game: str) -> str:
    """Returns the text of a new contest.toml, with a deadline four weeks from now."""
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
    """Returns the settings in a contest.toml. Raises BadInput, with the line, if it has a mistake."""
    file = Section.read(path, "contest file")
    for key, advice in _MISPLACED_KEYS.items():
        if file.raw(key) is not None:
            raise file.error(key, f"In a contest, {advice}.")
    file.check_keys(_KEYS)
    ladder, finals = file.section("ladder"), file.section("finals")
    ladder.check_keys(("games_per_hour", "disk"))
    finals.check_keys(("games_per_bot", "hold", "stages"))
    stages = read_stages(finals)
    conditions, house = read_conditions(file), _read_house(file)
    names = [entry.name for entry in house]
    with file.at("anchor"):
        anchor = find_name(file.get("anchor", str) or names[0], names)
    sandbox = file.choice("sandbox", ("required", "off"), "required")
    with file.at("deadline"):
        deadline = _read_deadline(file.raw("deadline"))
    with ladder.at("disk"):
        disk = read_size("disk", "5GB" if ladder.raw("disk") is None else ladder.raw("disk"))
    games_per_hour = ladder.number("games_per_hour", 0, 100_000_000)
    registration = file.choice("registration", ("invite", "code", "approve", "open"), "invite")
    registration_code = file.get("registration_code", str) or None
    if registration == "code" and not registration_code:
        advice = 'Add the code that you will share, as in registration_code = "three random words".'
        raise file.error("registration", f"Registration by code needs a code. {advice}")
    return ContestSettings(
        name=file.get("name", str) or path.absolute().parent.name,
        conditions=replace(conditions, seats=conditions.setup().seats),
        deadline=deadline,
        house=house,
        anchor=anchor,
        sandbox=sandbox,
        submissions_per_day=file.number("submissions_per_day", 1, 1000) or 20,
        games_per_hour=3600 if games_per_hour is None else games_per_hour,
        ladder_disk=disk,
        finals_games_per_bot=finals.number("games_per_bot", 1, MAX_GAMES_PER_BOT) or DEFAULT_GAMES_PER_BOT,
        finals_stages=stages,
        finals_hold=bool(finals.get("hold", bool)),
        registration=registration,
        registration_code=registration_code,
        team_size=file.number("team_size", 1, MAX_TEAM_SIZE) or 1,
        contact=file.get("contact", str) or None,
    )


def _read_house(file: Section) -> tuple[Entry, ...]:
    house = read_bots(file.section("house"))
    if not 1 <= len(house) <= MAX_HOUSE_BOTS:
        advice = 'List them under [house], as in heuristic = "heuristic".'
        raise file.error("house", f"A contest needs 1 to {MAX_HOUSE_BOTS} house bots. {advice}")
    return tuple(replace(entry, house=True, owner=None) for entry in house)


def _read_deadline(value: object) -> datetime:
    if isinstance(value, str):
        with suppress(ValueError):
            value = datetime.fromisoformat(value.strip().upper())
    if isinstance(value, datetime) and value.tzinfo is not None:
        return value
    if isinstance(value, date):
        time = f"{value:%H:%M:%S}" if isinstance(value, datetime) else "18:00:00"
        raise BadInput(
            "The deadline needs a time and its offset from UTC, so that it is the same for everyone. "
            f"Write it as in deadline = {value:%Y-%m-%d}T{time}+01:00, or end it with Z for UTC."
        )
    problem = "The deadline is missing" if value is None else f"{str(value)[:40]!r} is not a deadline"
    raise BadInput(f"{problem}. Write it as in deadline = 2030-01-31T18:00:00+01:00, above any [table].")
