"""A contest's entrants: their names, tokens and disqualification."""

from __future__ import annotations

import sqlite3
from dataclasses import dataclass
from typing import Any

from doubloon_common.errors import BadInput, unknown_choice
from doubloon_server.tokens import hash_token, new_token
from doubloon_tournaments.config.names import checked_name, normalized_name
from doubloon_tournaments.contest.errors import Forbidden, Unauthorized
from doubloon_tournaments.contest.folder import Contest, ContestDatabase, decode_row
from doubloon_tournaments.contest.settings import MAX_HOUSE_BOTS, format_deadline
from doubloon_tournaments.league.amend import checked_reason
from doubloon_tournaments.schedule import MAX_BOTS
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.games import escape_surrogates
from doubloon_tournaments.store.store import now

MAX_ENTRANTS = MAX_BOTS - MAX_HOUSE_BOTS
"""The finals are one league, which must have room for every entrant and house bot."""

_JSON_FIELDS = ("name", "invited_at", "version", "hash", "disqualified", "submissions")
_SELECT = """
    SELECT entrants.id, name, invited_at, number AS version, hash, disqualified,
           (SELECT count(*) FROM submissions WHERE entrant = entrants.id) AS submissions,
           owner, deadline, hidden, approved
    FROM entrants LEFT JOIN versions ON versions.id = active WHERE NOT house AND deleted_at IS NULL"""


@dataclass(frozen=True)
class Entrant:
    """A team, of one person or more, that was invited or signed up. House bots are not entrants."""

    id: int
    name: str
    invited_at: str
    version: int | None
    """The number of the active version, or None if no submission has passed."""
    hash: str | None
    disqualified: str | None
    """The reason for the disqualification, or None."""
    submissions: int
    owner: str | None
    deadline: str | None
    """The entrant's own deadline in ISO 8601, if it was given an extension."""
    hidden: bool
    approved: bool

    def as_json(self) -> dict[str, Any]:
        """Returns the fields that `--json` prints."""
        return {key: getattr(self, key) for key in _JSON_FIELDS}


def _entrant(row: sqlite3.Row) -> Entrant:
    return Entrant(**decode_row(row, hidden=bool, approved=bool))


def entrants(database: ContestDatabase) -> list[Entrant]:
    """Returns all entrants, in the order in which they were added. Deleted ones are left out."""
    return [_entrant(row) for row in database.execute(f"{_SELECT} ORDER BY entrants.id")]


def entrant_named(database: ContestDatabase, name: str) -> Entrant:
    """Returns the entrant whose normalized name matches. Raises BadInput if there is none."""
    everyone = entrants(database)
    for entrant in everyone:
        if normalized_name(entrant.name) == normalized_name(name):
            return entrant
    raise unknown_choice("entrant", name, [entrant.name for entrant in everyone])


def entrant_with_id(database: ContestDatabase, entrant_id: int | None) -> Entrant | None:
    """Returns the entrant, or None if it does not exist or was deleted."""
    row = database.execute(f"{_SELECT} AND entrants.id = ?", (entrant_id,)).fetchone()
    return _entrant(row) if row else None


def authenticate(database: ContestDatabase, token: str | None) -> Entrant:
    """Returns the entrant who owns the token. Raises Unauthorized if it is missing or unknown."""
    if not token:
        raise Unauthorized("This needs the token that the organizer gave you.")
    row = database.execute(f"{_SELECT} AND token_hash = ?", (hash_token(token.strip().lower()),)).fetchone()
    if row is None:
        raise Unauthorized("That token is not known here. If yours is lost, the organizer can replace it.")
    return _entrant(row)


def token_hash(database: ContestDatabase, entrant: Entrant) -> bytes:
    """Returns the stored hash of the entrant's current token."""
    row = database.execute("SELECT token_hash FROM entrants WHERE id = ?", (entrant.id,)).fetchone()
    return bytes(row["token_hash"])


def invite(contest: Contest, database: ContestDatabase, name: str) -> tuple[str, str]:
    """Adds an entrant, and returns its name and token. Only a hash of the token is stored."""
    name, token = checked_name(name), new_token()
    with transaction(database):
        house = [entry.name for entry in contest.settings.house]
        taken = [*database.execute("SELECT name, house FROM entrants"), *((other, True) for other in house)]
        for other, is_house in taken:
            if normalized_name(other) == normalized_name(name):
                hint = "" if is_house else ", or replace a lost token with `doubloon contest token`"
                kind = "a house bot" if is_house else "an entrant"
                raise BadInput(f"There is already {kind} called {other}. Choose another name{hint}.")
        if sum(not is_house for _, is_house in taken) >= MAX_ENTRANTS:
            raise BadInput(f"A contest takes at most {MAX_ENTRANTS} entrants.")
        query = "INSERT INTO entrants (name, house, token_hash, invited_at) VALUES (?,0,?,?)"
        database.execute(query, (name, hash_token(token), now()))
    return name, token


def replace_token(database: ContestDatabase, name: str) -> tuple[str, str]:
    """Gives the entrant a new token, which revokes the old one. Returns its name and the token."""
    entrant, token = entrant_named(database, name), new_token()
    database.execute("UPDATE entrants SET token_hash = ? WHERE id = ?", (hash_token(token), entrant.id))
    return entrant.name, token


def disqualify(database: ContestDatabase, name: str, reason: str) -> Entrant:
    """Marks the entrant as disqualified, and returns it. `finals.disqualify` also amends the finals."""
    reason = checked_reason(reason)
    with transaction(database):
        entrant = entrant_named(database, name)
        if entrant.disqualified:
            raise BadInput(f"{entrant.name} is already disqualified.")
        query = "UPDATE entrants SET disqualified = ?, disqualified_at = ? WHERE id = ?"
        database.execute(query, (escape_surrogates(reason), now(), entrant.id))
        return entrant_named(database, name)


def check_may_change(contest: Contest, database: ContestDatabase, entrant: Entrant, is_open: bool) -> None:
    """Raises Forbidden unless the entrant may still change which bot plays."""
    query = "SELECT disqualified, active FROM entrants WHERE id = ?"
    reason, active = database.execute(query, (entrant.id,)).fetchone()
    if reason:
        raise Forbidden(f"You are disqualified. {reason}")
    if not is_open:
        deadline = format_deadline(contest.settings.deadline)
        plays = "You have no active version." if active is None else "The finals play your active version."
        raise Forbidden(f"Entries are closed (deadline: {deadline}). {plays}")
