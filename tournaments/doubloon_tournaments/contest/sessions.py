"""Finds out who makes a request, from an API token or a browser's session, and starts and ends sessions."""

from __future__ import annotations

import secrets
import time
from dataclasses import dataclass, replace

from doubloon_server.tokens import hash_token
from doubloon_tournaments.contest.entrants import Entrant, authenticate, entrant_with_id
from doubloon_tournaments.contest.errors import Unauthorized
from doubloon_tournaments.contest.folder import ContestDatabase
from doubloon_tournaments.contest.people import Person, person_with_id, person_with_token
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.store import now

SESSION_SECONDS = 30 * 86_400
MAX_SESSIONS = 100
"""How many sessions one caller can have. A further one ends the oldest."""

_OF_CALLER = "person IS ? AND entrant IS ?"


@dataclass(frozen=True)
class Caller:
    """Who makes a request: a person, who may be in no team, or else someone with a team's own token."""

    person: Person | None
    entrant: Entrant | None
    session_id: int | None = None

    @property
    def key(self) -> tuple[int | None, int | None]:
        """The ids that a session is stored under: the person's, or else the entrant's."""
        if self.person:
            return self.person.id, None
        return None, self.entrant.id if self.entrant else None


@dataclass(frozen=True)
class Session:
    """One browser that is signed in."""

    id: int
    browser: str
    created_at: str


def caller_for(database: ContestDatabase, person: Person) -> Caller:
    """Returns the person together with their team."""
    return Caller(person, entrant_with_id(database, person.entrant_id))


def caller_with_token(database: ContestDatabase, token: str | None) -> Caller:
    """Returns the owner of a person's or a team's token. Raises Unauthorized if it is missing or unknown."""
    person = person_with_token(database, token or "")
    return caller_for(database, person) if person else Caller(None, authenticate(database, token))


def caller_with_session(database: ContestDatabase, secret: str) -> Caller | None:
    """Returns who is signed in with this secret, or None if the session has ended or never existed."""
    query = "SELECT id, person, entrant FROM sessions WHERE secret_hash = ? AND expires > ?"
    row = database.execute(query, (hash_token(secret), time.time())).fetchone()
    if row is None:
        return None
    if person := person_with_id(database, row["person"]):
        return replace(caller_for(database, person), session_id=row["id"])
    entrant = entrant_with_id(database, row["entrant"])
    return Caller(None, entrant, row["id"]) if entrant else None


def caller_with_secret(database: ContestDatabase, secret: str) -> Caller | None:
    """Returns the owner of a session's secret or of a token, or None. It starts no session."""
    try:
        return caller_with_session(database, secret) or caller_with_token(database, secret)
    except Unauthorized:
        return None


def start_session(database: ContestDatabase, caller: Caller, browser: str) -> str:
    """Starts a session, and returns the secret for its cookie. Only a hash of the secret is stored."""
    secret = secrets.token_hex(32)
    with transaction(database):
        database.execute(
            """INSERT INTO sessions (secret_hash, person, entrant, browser, created_at, expires)
               VALUES (?,?,?,?,?,?)""",
            (hash_token(secret), *caller.key, browser, now(), time.time() + SESSION_SECONDS),
        )
        surplus = f"SELECT id FROM sessions WHERE {_OF_CALLER} ORDER BY id DESC LIMIT -1 OFFSET ?"
        query = f"DELETE FROM sessions WHERE id IN ({surplus}) OR expires < ?"
        database.execute(query, (*caller.key, MAX_SESSIONS, time.time()))
    return secret


def sessions_of(database: ContestDatabase, caller: Caller) -> list[Session]:
    """Returns the caller's sessions, the newest first."""
    query = f"SELECT id, browser, created_at FROM sessions WHERE {_OF_CALLER} AND expires > ?"
    return [
        Session(*row) for row in database.execute(f"{query} ORDER BY id DESC", (*caller.key, time.time()))
    ]


def end_session(database: ContestDatabase, secret: str) -> None:
    """Ends the session with this secret, if there is one."""
    database.execute("DELETE FROM sessions WHERE secret_hash = ?", (hash_token(secret),))


def end_other_sessions(database: ContestDatabase, caller: Caller) -> None:
    """Signs the caller out of every browser but the one that makes the request."""
    query = f"DELETE FROM sessions WHERE {_OF_CALLER} AND id IS NOT ?"
    database.execute(query, (*caller.key, caller.session_id))
