"""The accounts of people: team members and organizers, with their passwords and API tokens."""

from __future__ import annotations

import sqlite3
import time
from dataclasses import dataclass

from doubloon_common.errors import BadInput
from doubloon_server.tokens import hash_token, new_token
from doubloon_tournaments.contest.actions import COMMAND_LINE, log_action
from doubloon_tournaments.contest.entrants import checked_visible_name, visible_form
from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.contest.folder import ContestDatabase, decode_row
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.games import escape_surrogates
from doubloon_tournaments.store.store import now

LINK_DAYS = 3
"""How long a link for choosing a password works, if it is not used."""
LINK_PATH = "/password/{secret}"

_SELECT = """SELECT id, name, created_at, entrant AS entrant_id, organizer,
                    token_hash IS NOT NULL AS has_token FROM people"""


@dataclass(frozen=True)
class Person:
    """Someone who can sign in. Only their team and the organizers see their name."""

    id: int
    name: str
    created_at: str
    entrant_id: int | None
    organizer: bool
    has_token: bool


def _person(row: sqlite3.Row) -> Person:
    return Person(**decode_row(row, organizer=bool, has_token=bool))


def _find(database: ContestDatabase, column: str, value: object) -> Person | None:
    row = database.execute(f"{_SELECT} WHERE {column} = ?", (value,)).fetchone()
    return _person(row) if row else None


def people(database: ContestDatabase) -> list[Person]:
    """Returns everyone, in the order in which their accounts were made."""
    return [_person(row) for row in database.execute(f"{_SELECT} ORDER BY id")]


def members(database: ContestDatabase, entrant_id: int) -> list[Person]:
    """Returns the people in one team."""
    rows = database.execute(f"{_SELECT} WHERE entrant = ? ORDER BY id", (entrant_id,))
    return [_person(row) for row in rows]


def person_with_id(database: ContestDatabase, person_id: int | None) -> Person | None:
    """Returns the person, or None if there is no such account."""
    return _find(database, "id", person_id)


def person_named(database: ContestDatabase, name: str) -> Person | None:
    """Returns the person whose name matches, whatever its case and spacing, or None."""
    return _find(database, "normalized_name", visible_form(escape_surrogates(name)))


def person_with_token(database: ContestDatabase, token: str) -> Person | None:
    """Returns the person whose own API token this is, or None."""
    return _find(database, "token_hash", hash_token(token.strip().lower()))


def add_person(
    database: ContestDatabase, name: str, password_hash: str | None, *, organizer: bool = False
) -> Person:
    """Makes an account that is in no team. Raises BadInput if the name is invalid or taken."""
    name = checked_visible_name(name)
    with transaction(database):
        if person_named(database, name) or visible_form(name) == COMMAND_LINE:
            raise BadInput(f"There is already an account called {name}. If it is yours, sign in instead.")
        query = """INSERT INTO people (name, normalized_name, created_at, password_hash, organizer)
                    VALUES (?,?,?,?,?)"""
        added = database.execute(query, (name, visible_form(name), now(), password_hash, organizer))
        return _person(database.execute(f"{_SELECT} WHERE id = ?", (added.lastrowid,)).fetchone())


def delete_person(database: ContestDatabase, person: Person) -> None:
    """Deletes an account with its sessions, token and link. The person's team and its bots remain."""
    with transaction(database):
        _revoke_access(database, person)
        forget_join_code(database, person.entrant_id)
        database.execute("DELETE FROM people WHERE id = ?", (person.id,))


def forget_join_code(database: ContestDatabase, entrant_id: int | None) -> None:
    """Revokes a team's join code, so that a former member cannot come back with it."""
    database.execute("UPDATE entrants SET join_code = NULL WHERE id = ?", (entrant_id,))


def make_organizer(database: ContestDatabase, name: str, who: str) -> tuple[Person, str]:
    """Makes an organizer's account unless it exists. Returns it, and the path of a link for its password.

    An account that signed itself up is never promoted, since a stranger may have taken the name.
    """
    with transaction(database):
        person = person_named(database, name)
        if person is None:
            person = add_person(database, name, None, organizer=True)
            log_action(database, who, f"Made {person.name} an organizer.")
        elif person.organizer:
            log_action(database, who, f"Made a password link for {person.name}.")
        else:
            raise BadInput(f"Someone has signed up as {person.name}. Choose another name for the organizer.")
        return person, new_password_link(database, person)


def remove_organizer(database: ContestDatabase, name: str, who: str) -> Person:
    """Deletes an organizer's account, and returns it. Raises BadInput if there is no such organizer."""
    with transaction(database):
        person = person_named(database, name)
        if person is None or not person.organizer:
            names = ", ".join(other.name for other in people(database) if other.organizer) or "none"
            raise BadInput(f"No organizer is called {name!r}. The organizers are: {names}.")
        delete_person(database, person)
        log_action(database, who, f"Removed the organizer {person.name}.")
        return person


def password_hash_of(database: ContestDatabase, person: Person) -> str | None:
    """Returns the stored hash of the person's password, or None if there is none."""
    row = database.execute("SELECT password_hash FROM people WHERE id = ?", (person.id,)).fetchone()
    return row["password_hash"] if row else None


def set_password(database: ContestDatabase, person: Person, password_hash: str) -> None:
    """Stores a new password, and revokes the person's sessions, token and password link."""
    with transaction(database):
        _revoke_access(database, person)
        database.execute("UPDATE people SET password_hash = ? WHERE id = ?", (password_hash, person.id))


def _revoke_access(database: ContestDatabase, person: Person) -> None:
    database.execute("DELETE FROM sessions WHERE person = ?", (person.id,))
    database.execute("DELETE FROM password_links WHERE person = ?", (person.id,))
    database.execute("UPDATE people SET token_hash = NULL WHERE id = ?", (person.id,))


def new_password_link(database: ContestDatabase, person: Person) -> str:
    """Returns the path of a page on which the person can choose a password once. It revokes earlier links."""
    secret = new_token()
    query = "INSERT OR REPLACE INTO password_links (person, secret_hash, expires) VALUES (?,?,?)"
    database.execute(query, (person.id, hash_token(secret), time.time() + LINK_DAYS * 86_400))
    return LINK_PATH.format(secret=secret)


def person_with_link(database: ContestDatabase, secret: str) -> Person:
    """Returns the person whom a password link is for. Raises NotFound if the link no longer works."""
    query = f"{_SELECT} JOIN password_links ON person = id WHERE secret_hash = ? AND expires > ?"
    row = database.execute(query, (hash_token(secret), time.time())).fetchone()
    if row is None:
        raise NotFound(
            f"This link has been used, is more than {LINK_DAYS} days old, or was not copied in full. "
            "If you have chosen a password, sign in with it. Otherwise ask the organizer for a new link."
        )
    return _person(row)


def new_personal_token(database: ContestDatabase, person: Person) -> str:
    """Returns a new API token for the person, which revokes their old one. Only its hash is stored."""
    token = new_token()
    database.execute("UPDATE people SET token_hash = ? WHERE id = ?", (hash_token(token), person.id))
    return token
