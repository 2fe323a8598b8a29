"""Who takes part: their names and tokens."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from doubloon_rules.errors import BadInput, unknown
from doubloon_server.tokens import draw_token, fingerprint
from doubloon_tournaments.contest.errors import Barred, Stranger
from doubloon_tournaments.contest.folder import Books, Contest
from doubloon_tournaments.contest.terms import MOST_HOUSE_BOTS, show_deadline
from doubloon_tournaments.league.amend import checked_reason
from doubloon_tournaments.names import checked_name, folded
from doubloon_tournaments.schedule import MOST_BOTS
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.games import storable
from doubloon_tournaments.store.store import now

MOST_ENTRANTS = MOST_BOTS - MOST_HOUSE_BOTS
"""The finals are one league."""

_SELECT = """
    SELECT entrants.id, name, invited_at, number, hash, disqualified,
           (SELECT count(*) FROM submissions WHERE entrant = entrants.id)
    FROM entrants LEFT JOIN versions ON versions.id = active WHERE NOT house"""


@dataclass(frozen=True)
class Entrant:
    id: int
    name: str
    invited_at: str
    version: int | None
    """The number of the active one."""
    hash: str | None
    disqualified: str | None
    """The reason."""
    submissions: int

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "id"}


def entrants(books: Books) -> list[Entrant]:
    return [Entrant(*row) for row in books.execute(f"{_SELECT} ORDER BY entrants.id")]


def entrant_named(books: Books, spelt: str) -> Entrant:
    everyone = entrants(books)
    for entrant in everyone:
        if folded(entrant.name) == folded(spelt):
            return entrant
    raise unknown("entrant", spelt, [entrant.name for entrant in everyone])


def holder_of(books: Books, token: str | None) -> Entrant:
    if not token:
        raise Stranger("This needs the token that the organizer gave you.")
    row = books.execute(f"{_SELECT} AND token_hash = ?", (fingerprint(token.strip().lower()),)).fetchone()
    if row is None:
        raise Stranger("That token is not known here. If yours is lost, the organizer can replace it.")
    return Entrant(*row)


def token_hash(books: Books, entrant: Entrant) -> bytes:
    return bytes(books.execute("SELECT token_hash FROM entrants WHERE id = ?", (entrant.id,)).fetchone()[0])


def invite(contest: Contest, books: Books, name: str) -> tuple[str, str]:
    """Returns the name and the token. Only a hash of the token is kept."""
    name, token = checked_name(name), draw_token()
    with transaction(books):
        house = [entry.name for entry in contest.terms.house]
        taken = [*books.execute("SELECT name, house FROM entrants"), *((other, True) for other in house)]
        for other, is_house in taken:
            if folded(other) == folded(name):
                cure = "" if is_house else ", or replace a lost token with `doubloon contest token`"
                kind = "a house bot" if is_house else "an entrant"
                raise BadInput(f"There is already {kind} called {other}. Choose another name{cure}.")
        if sum(not is_house for _, is_house in taken) >= MOST_ENTRANTS:
            raise BadInput(f"A contest takes at most {MOST_ENTRANTS} entrants.")
        books.execute(
            "INSERT INTO entrants (name, house, token_hash, invited_at) VALUES (?,0,?,?)",
            (name, fingerprint(token), now()),
        )
    return name, token


def replace_token(books: Books, name: str) -> tuple[str, str]:
    entrant, token = entrant_named(books, name), draw_token()
    books.execute("UPDATE entrants SET token_hash = ? WHERE id = ?", (fingerprint(token), entrant.id))
    return entrant.name, token


def disqualify(books: Books, name: str, reason: str) -> Entrant:
    reason = checked_reason(reason)
    with transaction(books):
        entrant = entrant_named(books, name)
        if entrant.disqualified:
            raise BadInput(f"{entrant.name} is already disqualified.")
        query = "UPDATE entrants SET disqualified = ?, disqualified_at = ? WHERE id = ?"
        books.execute(query, (storable(reason), now(), entrant.id))
        return entrant_named(books, name)


def check_may_change(contest: Contest, books: Books, entrant: Entrant, is_open: bool) -> None:
    """Raises unless the entrant may still change which bot plays."""
    reason, active = books.execute(
        "SELECT disqualified, active FROM entrants WHERE id = ?", (entrant.id,)
    ).fetchone()
    if reason:
        raise Barred(f"You are disqualified. {reason}")
    if not is_open:
        deadline = show_deadline(contest.terms.deadline)
        plays = "You have no active version." if active is None else "The finals play your active version."
        raise Barred(f"Entries are closed (deadline: {deadline}). {plays}")
