"""A version is an entrant and a content hash. One of each entrant's is active: it is the one that plays."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from doubloon_rules.errors import BadInput
from doubloon_tournaments.admission import Gate
from doubloon_tournaments.contest.entrants import Entrant, check_may_change, entrants
from doubloon_tournaments.contest.errors import Missing
from doubloon_tournaments.contest.folder import Books, Contest, decoded
from doubloon_tournaments.entries import Entry
from doubloon_tournaments.launch.shelf import alone, discard, ready_folder
from doubloon_tournaments.names import folded
from doubloon_tournaments.runner.news import Pool
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.store import now


@dataclass(frozen=True)
class Version:
    version: int
    hash: str
    created_at: str
    active: bool
    benched: str | None
    games: int
    elo: float | None
    elo_low: float | None
    elo_high: float | None
    faults: dict[str, int]


def versions_of(books: Books, entrant: Entrant) -> list[Version]:
    """Newest first."""
    rows = books.execute(
        """SELECT number AS version, hash, created_at, versions.id IS active AS active, benched, games,
                  elo, elo_low, elo_high, faults
           FROM versions JOIN entrants ON entrants.id = entrant WHERE entrant = ? ORDER BY number DESC""",
        (entrant.id,),
    )
    return [Version(**decoded(row, active=bool, faults=json.loads)) for row in rows]


def enter_version(books: Books, entrant: int, bot_hash: str, params: dict[str, Any]) -> int:
    """Call in a transaction. Code that was entered before is the version that it was, with its rating."""
    key = {"entrant": entrant, "hash": bot_hash, "params": json.dumps(params, sort_keys=True)}
    books.execute(
        """INSERT INTO versions (entrant, number, hash, params, created_at)
           SELECT :entrant, count(*) + 1, :hash, :params, :now FROM versions WHERE entrant = :entrant
           ON CONFLICT (entrant, hash, params) DO UPDATE SET benched = NULL""",
        key | {"now": now()},
    )
    query = "SELECT id FROM versions WHERE entrant = :entrant AND hash = :hash AND params = :params"
    return int(books.execute(query, key).fetchone()[0])


def go_back(contest: Contest, books: Books, entrant: Entrant, number: int) -> None:
    """This choice also wins over any submission that is still waiting for its verdict."""
    with transaction(books):
        query = "SELECT id FROM versions WHERE entrant = ? AND number = ?"
        version = books.execute(query, (entrant.id, number)).fetchone()
        if version is None:
            raise Missing(f"You have no version {number}.")
        check_may_change(contest, books, entrant, contest.is_open(books))
        books.execute(
            "UPDATE entrants SET active = ?, chosen_after = (SELECT max(id) FROM submissions) WHERE id = ?",
            (version["id"], entrant.id),
        )


def admit_house(books: Books, house: Sequence[Entry], gate: Gate, pool: Pool) -> None:
    """Makes these the house bots that play. One whose code or parameters have changed is a new version."""
    check_house_names(books, house)
    applicants = gate.admit(house, pool)
    with transaction(books):
        books.execute("UPDATE entrants SET active = NULL WHERE house")
        for applicant in applicants:
            bot = applicant.bot
            if bot.failure or bot.hash is None:
                raise BadInput(f"The house bot {bot.name} cannot play. {applicant.trouble}")
            books.execute(
                "INSERT OR IGNORE INTO entrants (name, house, invited_at) VALUES (?,1,?)", (bot.name, now())
            )
            [entrant] = books.execute("SELECT id FROM entrants WHERE name = ?", (bot.name,)).fetchone()
            version = enter_version(books, entrant, bot.hash, bot.params)
            books.execute("UPDATE entrants SET active = ? WHERE id = ?", (version, entrant))


def check_house_names(books: Books, house: Sequence[Entry]) -> None:
    taken = {folded(entrant.name) for entrant in entrants(books)}
    for entry in house:
        if folded(entry.name) in taken:
            raise BadInput(f"The house bot {entry.name} has the name of an entrant. Rename it under [house].")


def drop_idle_builds(contest: Contest, books: Books, entrant: int) -> None:
    """Packages can be far larger than the bot. The frozen copy stays, and is built again if it is wanted."""
    needed = """
        SELECT 1 FROM versions JOIN entrants ON active = versions.id WHERE hash = :hash
        UNION ALL SELECT 1 FROM submissions WHERE status = 'waiting' AND hash = :hash
        UNION ALL SELECT 1 FROM leagues CROSS JOIN lineups ON league = leagues.id
            CROSS JOIN versions ON versions.id = version WHERE published IS NULL AND hash = :hash"""

    def is_idle(bot_hash: str) -> bool:
        return not books.execute(needed, {"hash": bot_hash}).fetchall()

    query = "SELECT DISTINCT hash FROM submissions WHERE entrant = ? AND hash IS NOT NULL"
    for [bot_hash] in books.execute(query, (entrant,)).fetchall():
        build = ready_folder(contest.shelf, bot_hash)
        # Asked before the lock too, so as never to wait for a build that is under way.
        if build.exists() and is_idle(bot_hash):
            with alone(contest.shelf, bot_hash):
                if is_idle(bot_hash):
                    (build / "ready").unlink(missing_ok=True)
                    discard(build)
