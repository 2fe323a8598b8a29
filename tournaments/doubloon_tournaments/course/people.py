"""A course's folder: its submissions, and the private file that maps people to aliases."""

from __future__ import annotations

import secrets
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_tournaments.course.roster import COURSE_COLUMNS, Person, Roster, read_roster
from doubloon_tournaments.results.export import write_csv

PEOPLE_FILE = "people.csv"
SUBMISSIONS = "submissions"
_ADJECTIVES = """
    agile airy balmy bouncy brisk bronze breezy calm cheery chilly clever cosmic crisp dapper daring dotted
    eager fancy fizzy foggy gentle gleaming hearty humble jaunty jolly lively lofty lunar mellow mighty nimble
    plucky polar proud quiet rapid salty shiny snappy speedy stately sturdy tidal vivid"""
_NOUNS = """
    anchor atoll barrel beacon biscuit bowsprit buoy cabin canoe capstan cargo compass cutlass dinghy dolphin
    frigate galleon gangway hammock island kayak lagoon lantern lobster mango monsoon narwhal octopus oyster
    paddle pelican puffin rigging rudder schooner seagull sextant sloop spyglass squid tugboat turtle voyage
    walrus wharf"""


@dataclass(frozen=True)
class Team:
    """The people who share one bot, or one person who works alone."""

    alias: str
    members: Sequence[Person]
    late: bool = False
    upload: int = 0
    """The `order` of the latest upload that has been imported."""

    def __str__(self) -> str:
        return " and ".join(map(str, self.members))


@dataclass(frozen=True)
class Course:
    """The contents of a course's people.csv."""

    folder: Path
    roster: Roster
    teams: Sequence[Team]

    def submission(self, team: Team) -> Path:
        """Returns the folder of the team's bot, which exists only if the team sent one."""
        return self.folder / SUBMISSIONS / team.alias

    def rows(self) -> list[tuple[Person, Team]]:
        """Returns each person with their team, in the roster's order."""
        teams = {person.key: team for team in self.teams for person in team.members}
        return [(person, teams[person.key]) for person in self.roster.people]

    def save(self) -> None:
        """Writes people.csv."""
        rows = [(*self.roster.row(one), team.alias, team.late, team.upload) for one, team in self.rows()]
        write_private_csv([(*self.roster.titles, *COURSE_COLUMNS), *rows], self.folder / PEOPLE_FILE)


def write_private_csv(rows: Iterable[Sequence[object]], path: Path) -> None:
    """Replaces a CSV file atomically with one that only its owner may read."""
    partial = path.with_name(f".{path.name}.partial")
    partial.touch(0o600)
    with partial.open("w", encoding="utf-8", newline="") as file:
        write_csv(rows, file)
    partial.replace(path)


def read_course(folder: Path) -> Course:
    """Returns the course that `import` wrote to this folder. Raises BadInput if there is none."""
    path = folder / PEOPLE_FILE
    if not path.is_file():
        raise BadInput(f"{folder} has no {PEOPLE_FILE}. Give the folder that `doubloon import` wrote.")
    roster = read_roster(path, all_columns=True)
    members: dict[str, list[Person]] = {}
    for person in roster.people:
        alias, late, upload = (person.cells.get(column, "") for column in COURSE_COLUMNS)
        numbers = late in ("0", "1") and upload.isdecimal() and len(upload) <= 20
        if not (numbers and alias.replace("-", "").isalnum() and len(alias) <= 40):
            raise BadInput(
                f"In {path}, {person} needs an alias of letters, digits and hyphens, 0 or 1 under late, and "
                "a whole number under upload. Correct the row, or restore the file from a copy."
            )
        members.setdefault(alias, []).append(person)
    teams = [
        Team(alias, people, any(one.cells["late"] == "1" for one in people), int(people[0].cells["upload"]))
        for alias, people in members.items()
    ]
    return Course(folder, roster, teams)


def form_teams(roster: Roster, earlier: Sequence[Team]) -> list[Team]:
    """Returns the roster's teams. Each keeps an alias that one of its members had, or else gets a new one."""
    groups: dict[tuple[str, str], list[Person]] = {}
    for person in roster.people:
        groups.setdefault((person.team, "" if person.team else person.key), []).append(person)
    known = {person.key: team for team in earlier for person in team.members}
    fresh = _new_aliases({team.alias for team in earlier})
    teams: dict[str, Team] = {}
    # If a team was split, its alias and its bot stay with the larger part.
    for members in sorted(groups.values(), key=len, reverse=True):
        former = [known[one.key] for one in members if one.key in known and known[one.key].alias not in teams]
        team = (
            replace(max(former, key=former.count), members=members) if former else Team(next(fresh), members)
        )
        teams[team.alias] = team
    return list(teams.values())


def _new_aliases(taken: Collection[str]) -> Iterator[str]:
    """Yields aliases that are not taken, in a random order."""
    aliases = [f"{adjective}-{noun}" for adjective in _ADJECTIVES.split() for noun in _NOUNS.split()]
    secrets.SystemRandom().shuffle(aliases)
    return (alias for alias in aliases if alias not in taken)
