"""A contest's entrants: their names, tokens and disqualification."""

from __future__ import annotations

import sqlite3
import unicodedata
from dataclasses import dataclass
from typing import Any

from doubloon_common.errors import BadInput, unknown_choice
from doubloon_server.tokens import hash_token, new_token
from doubloon_tournaments.config.names import checked_name, normalized_name
from doubloon_tournaments.contest.deadlines import deadline_of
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
        raise Unauthorized("This needs a token: the one that the organizer gave you, or one from /account.")
    row = database.execute(f"{_SELECT} AND token_hash = ?", (hash_token(token.strip().lower()),)).fetchone()
    if row is None:
        raise Unauthorized("That token is not known here. Make a new one at /account, or ask the organizer.")
    return _entrant(row)


def visible_form(name: str) -> str:
    """Returns the normalized name without its invisible characters, with which one could copy a name."""
    return normalized_name("".join(char for char in name if unicodedata.category(char) != "Cf"))


def checked_visible_name(name: str) -> str:
    """Returns the name, stripped of spaces. Raises BadInput if a page could not show it or link to it."""
    name = checked_name(name)
    # A browser reads dots alone as a step in the path of a link.
    if not visible_form(name).strip(". "):
        raise BadInput(f"{name!r} cannot be a name: use at least one visible character that is not a dot.")
    return name


def checked_free_name(
    contest: Contest, database: ContestDatabase, name: str, renamed: Entrant | None = None
) -> str:
    """Returns the name, stripped of spaces. Raises BadInput unless it is valid and was never given out.

    An entrant that is being `renamed` may take one of its own names again.
    """
    name = checked_visible_name(name)
    query = """SELECT name, CASE WHEN house THEN 'a house bot' ELSE 'an entrant' END,
                      deleted_at IS NULL AND NOT hidden FROM entrants WHERE id IS NOT :own
               UNION ALL SELECT name, 'an entrant', FALSE FROM former_names WHERE entrant IS NOT :own"""
    house = [(entry.name, "a house bot", True) for entry in contest.settings.house]
    wanted = visible_form(name)
    for other, kind, is_shown in *database.execute(query, {"own": renamed and renamed.id}), *house:
        if visible_form(other) == wanted:
            problem = f"There is already {kind} called {other}" if is_shown else "That name has been used"
            raise BadInput(f"{problem}. Choose another name.")
    return name


def add_entrant(contest: Contest, database: ContestDatabase, name: str, *, approved: bool = True) -> Entrant:
    """Adds an entrant that has neither a token nor members. Raises BadInput if the contest is full."""
    with transaction(database):
        name = checked_free_name(contest, database, name)
        [count] = database.execute(f"SELECT count(*) FROM ({_SELECT})").fetchone()
        if count >= MAX_ENTRANTS:
            raise BadInput(f"The contest is full: it takes at most {MAX_ENTRANTS} entrants.")
        query = "INSERT INTO entrants (name, house, invited_at, approved) VALUES (?,0,?,?)"
        added = database.execute(query, (name, now(), approved))
        return _entrant(database.execute(f"{_SELECT} AND entrants.id = ?", (added.lastrowid,)).fetchone())


def invite(contest: Contest, database: ContestDatabase, name: str) -> tuple[str, str]:
    """Adds an entrant, and returns its name and token. Only a hash of the token is stored."""
    with transaction(database):
        return _issue_token(database, add_entrant(contest, database, name))


def replace_token(database: ContestDatabase, name: str) -> tuple[str, str]:
    """Gives the entrant a new token, and returns its name and the token.

    That revokes the old token, the sessions started with it, the join code and the members' own tokens.
    """
    with transaction(database):
        entrant = entrant_named(database, name)
        database.execute("DELETE FROM sessions WHERE entrant = ?", (entrant.id,))
        database.execute("UPDATE people SET token_hash = NULL WHERE entrant = ?", (entrant.id,))
        return _issue_token(database, entrant)


def _issue_token(database: ContestDatabase, entrant: Entrant) -> tuple[str, str]:
    token = new_token()
    query = "UPDATE entrants SET token_hash = ?, join_code = NULL WHERE id = ?"
    database.execute(query, (hash_token(token), entrant.id))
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
    query = "SELECT disqualified, active, approved, deleted_at FROM entrants WHERE id = ?"
    reason, active, approved, deleted_at = database.execute(query, (entrant.id,)).fetchone()
    if deleted_at:
        raise Forbidden("The organizer has deleted your team.")
    if reason:
        raise Forbidden(f"You are disqualified. {reason}")
    if not is_open:
        deadline = format_deadline(deadline_of(contest, database, entrant.id))
        plays = "You have no active version." if active is None else "The finals play your active version."
        raise Forbidden(f"Entries are closed (deadline: {deadline}). {plays}")
    if not approved:
        raise Forbidden("Your team can submit once the organizer has approved it.")
