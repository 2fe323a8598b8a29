"""A version is an entrant and a content hash. One of each entrant's is active: it is the one that plays."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_tournaments.config.names import normalized_name
from doubloon_tournaments.contest.entrants import Entrant, check_may_change, entrants
from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.contest.folder import Contest, ContestDatabase, decoded
from doubloon_tournaments.launch.bot_store import exclusive_lock, ready_folder, remove_tree
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.runner.admission import Admitter
from doubloon_tournaments.runner.jobs import Pool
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


def versions_of(database: ContestDatabase, entrant: Entrant) -> list[Version]:
    """Newest first."""
    rows = database.execute(
        """SELECT number AS version, hash, created_at, versions.id IS active AS active, benched, games,
                  elo, elo_low, elo_high, faults
           FROM versions JOIN entrants ON entrants.id = entrant WHERE entrant = ? ORDER BY number DESC""",
        (entrant.id,),
    )
    return [Version(**decoded(row, active=bool, faults=json.loads)) for row in rows]


def enter_version(database: ContestDatabase, entrant: int, bot_hash: str, params: dict[str, Any]) -> int:
    """Call in a transaction. Code that was entered before is the version that it was, with its rating."""
    key = {"entrant": entrant, "hash": bot_hash, "params": json.dumps(params, sort_keys=True)}
    database.execute(
        """INSERT INTO versions (entrant, number, hash, params, created_at)
           SELECT :entrant, count(*) + 1, :hash, :params, :now FROM versions WHERE entrant = :entrant
           ON CONFLICT (entrant, hash, params) DO UPDATE SET benched = NULL""",
        key | {"now": now()},
    )
    query = "SELECT id FROM versions WHERE entrant = :entrant AND hash = :hash AND params = :params"
    return int(database.execute(query, key).fetchone()[0])


def go_back(contest: Contest, database: ContestDatabase, entrant: Entrant, number: int) -> None:
    """This choice also wins over any submission that is still waiting for its verdict."""
    with transaction(database):
        query = "SELECT id FROM versions WHERE entrant = ? AND number = ?"
        version = database.execute(query, (entrant.id, number)).fetchone()
        if version is None:
            raise NotFound(f"You have no version {number}.")
        check_may_change(contest, database, entrant, contest.is_open(database))
        database.execute(
            "UPDATE entrants SET active = ?, chosen_after = (SELECT max(id) FROM submissions) WHERE id = ?",
            (version["id"], entrant.id),
        )


def admit_house(database: ContestDatabase, house: Sequence[Entry], admitter: Admitter, pool: Pool) -> None:
    """Makes these the house bots that play. One whose code or parameters have changed is a new version."""
    check_house_names(database, house)
    admissions = admitter.admit(house, pool)
    with transaction(database):
        database.execute("UPDATE entrants SET active = NULL WHERE house")
        for admission in admissions:
            bot = admission.bot
            if bot.failure or bot.hash is None:
                raise BadInput(f"The house bot {bot.name} cannot play. {admission.failure_details}")
            database.execute(
                "INSERT OR IGNORE INTO entrants (name, house, invited_at) VALUES (?,1,?)", (bot.name, now())
            )
            [entrant] = database.execute("SELECT id FROM entrants WHERE name = ?", (bot.name,)).fetchone()
            version = enter_version(database, entrant, bot.hash, bot.params)
            database.execute("UPDATE entrants SET active = ? WHERE id = ?", (version, entrant))


def check_house_names(database: ContestDatabase, house: Sequence[Entry]) -> None:
    taken = {normalized_name(entrant.name) for entrant in entrants(database)}
    for entry in house:
        if normalized_name(entry.name) in taken:
            raise BadInput(f"The house bot {entry.name} has the name of an entrant. Rename it under [house].")


def drop_idle_builds(contest: Contest, database: ContestDatabase, entrant: int) -> None:
    """Packages can be far larger than the bot. The frozen copy stays, and is built again if it is wanted."""
    needed = """
        SELECT 1 FROM versions JOIN entrants ON active = versions.id WHERE hash = :hash
        UNION ALL SELECT 1 FROM submissions WHERE status = 'waiting' AND hash = :hash
        UNION ALL SELECT 1 FROM leagues CROSS JOIN lineups ON league = leagues.id
            CROSS JOIN versions ON versions.id = version WHERE published IS NULL AND hash = :hash"""

    def is_idle(bot_hash: str) -> bool:
        return not database.execute(needed, {"hash": bot_hash}).fetchall()

    query = "SELECT DISTINCT hash FROM submissions WHERE entrant = ? AND hash IS NOT NULL"
    for [bot_hash] in database.execute(query, (entrant,)).fetchall():
        build = ready_folder(contest.bot_store, bot_hash)
        # Asked before the lock too, so as never to wait for a build that is under way.
        if build.exists() and is_idle(bot_hash):
            with exclusive_lock(contest.bot_store, bot_hash):
                if is_idle(bot_hash):
                    (build / "ready").unlink(missing_ok=True)
                    remove_tree(build)
