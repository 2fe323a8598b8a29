"""How people sign up, and create, join and leave teams, under the contest's `registration` setting."""

from __future__ import annotations

import re
import secrets
from dataclasses import dataclass

from doubloon_common.errors import BadInput
from doubloon_common.formatting import format_count
from doubloon_server.tokens import hash_token
from doubloon_tournaments.config.names import normalized_name
from doubloon_tournaments.contest import people
from doubloon_tournaments.contest.entrants import Entrant, add_entrant, entrant_with_id
from doubloon_tournaments.contest.errors import Forbidden, WrongCode
from doubloon_tournaments.contest.folder import Contest, ContestDatabase
from doubloon_tournaments.contest.people import Person
from doubloon_tournaments.contest.sessions import Caller
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.store import now

# A code may be read aloud or from a slide, so it has no characters that look alike.
_CODE_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"
_CODE_LENGTH = 12


@dataclass(frozen=True)
class TeamChoice:
    """What a person typed in order to create a team, or else to join one."""

    team_name: str = ""
    registration_code: str = ""
    join_code: str = ""
    """A team's join code, or the token that the team was invited with."""


def why_no_new_teams(contest: Contest, database: ContestDatabase) -> str | None:
    """Returns the reason why people cannot create a team, or None if they can."""
    if contest.settings.registration == "invite":
        return "Teams enter this contest by invitation from the organizer."
    return None if contest.is_open(database) else "Entries are closed, so no new team can be created."


def sign_up(
    contest: Contest, database: ContestDatabase, name: str, password_hash: str, choice: TeamChoice
) -> Caller:
    """Makes an account together with its place in a team. If either is refused, neither is stored."""
    with transaction(database):
        # The codes come first, so that a stranger cannot find out who has an account.
        team = _team_to_join(contest, database, choice)
        return _enter(contest, database, people.add_person(database, name, password_hash), team, choice)


def enter_team(contest: Contest, database: ContestDatabase, person: Person, choice: TeamChoice) -> Caller:
    """Creates or joins a team for someone who has an account already, and is in no team."""
    with transaction(database):
        if current := _team_of(database, person):
            raise BadInput(f"You are in {current.name} already. Leave that team first.")
        return _enter(contest, database, person, _team_to_join(contest, database, choice), choice)


def leave_team(database: ContestDatabase, person: Person) -> None:
    """Takes the person out of their team. A team that nobody could reach afterwards is deleted."""
    with transaction(database):
        team = _team_of(database, person)
        if team is None:
            raise BadInput("You are in no team.")
        if reason := why_cannot_leave(database, team):
            raise Forbidden(reason)
        database.execute("UPDATE people SET entrant = NULL WHERE id = ?", (person.id,))
        people.forget_join_code(database, team.id)
        if not people.members(database, team.id):
            query = "UPDATE entrants SET deleted_at = ? WHERE id = ? AND token_hash IS NULL"
            database.execute(query, (now(), team.id))


def why_cannot_leave(database: ContestDatabase, team: Entrant) -> str | None:
    """Returns the reason why a member cannot leave the team, or None if they can."""
    if team.disqualified:
        return "You cannot leave a team that is disqualified."
    # Otherwise one person could put bots on the ladder under many names.
    if team.submissions and len(people.members(database, team.id)) == 1:
        return "The last member cannot leave a team that has submitted a bot. The organizer can delete it."
    return None


def join_code(database: ContestDatabase, team: Entrant) -> str:
    """Returns the team's join code, in groups of four characters. It draws one if the team has none."""
    query = "SELECT join_code FROM entrants WHERE id = ?"
    if database.execute(query, (team.id,)).fetchone()[0] is None:
        drawn = "".join(secrets.choice(_CODE_ALPHABET) for _ in range(_CODE_LENGTH))
        database.execute(
            "UPDATE entrants SET join_code = coalesce(join_code, ?) WHERE id = ?", (drawn, team.id)
        )
    return "-".join(re.findall("....", database.execute(query, (team.id,)).fetchone()[0] or ""))


def _team_of(database: ContestDatabase, person: Person) -> Entrant | None:
    current = people.person_with_id(database, person.id)
    return entrant_with_id(database, current.entrant_id) if current else None


def _team_to_join(contest: Contest, database: ContestDatabase, choice: TeamChoice) -> Entrant | None:
    """Returns the team that the choice names, or None for a new one. Raises unless that is allowed."""
    settings = contest.settings
    if not choice.join_code.strip():
        if reason := why_no_new_teams(contest, database):
            raise Forbidden(f"{reason} To join a team, give its join code or token.")
        codes = choice.registration_code, settings.registration_code or ""
        given, expected = (hash_token(normalized_name(code)) for code in codes)
        if settings.registration == "code" and not secrets.compare_digest(given, expected):
            raise WrongCode("A new team needs this contest's registration code. Ask the organizer for it.")
        return None
    if choice.team_name.strip():
        raise BadInput("Give a name for a new team, or the code of a team to join, but not both.")
    code = re.sub(r"[\W_]", "", choice.join_code.lower())
    query = "SELECT id FROM entrants WHERE join_code = ? OR token_hash = ?"
    row = database.execute(query, (code, hash_token(code))).fetchone()
    team = entrant_with_id(database, row["id"]) if row else None
    if team is None:
        raise WrongCode("No team has that join code or token. A member sees the code on their account page.")
    if team.disqualified:
        raise Forbidden("That team is disqualified, so nobody can join it.")
    if len(people.members(database, team.id)) >= settings.team_size:
        raise Forbidden(
            f"That team is full: a team has at most {format_count(settings.team_size, 'member')}."
        )
    return team


def _enter(
    contest: Contest, database: ContestDatabase, person: Person, team: Entrant | None, choice: TeamChoice
) -> Caller:
    if team is None:
        approved = contest.settings.registration != "approve"
        team = add_entrant(contest, database, choice.team_name.strip() or person.name, approved=approved)
    database.execute("UPDATE people SET entrant = ? WHERE id = ?", (team.id, person.id))
    return Caller(people.person_with_id(database, person.id), team)
