"""Versions. A version is an entrant's bot with one content hash. Only the entrant's active version plays."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_tournaments.config.names import normalized_name
from doubloon_tournaments.contest.deadlines import is_open_for
from doubloon_tournaments.contest.entrants import Entrant, check_may_change, entrants
from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.contest.folder import Contest, ContestDatabase, decode_row
from doubloon_tournaments.contest.profiles import Profile
from doubloon_tournaments.launch.bot_store import build_folder, exclusive_lock, remove_tree
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.runner.admission import Admitter
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.store import now


@dataclass(frozen=True)
class Version:
    """One of an entrant's versions, with its results on the ladder."""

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


def versions_of(database: ContestDatabase, entrant: Entrant | Profile) -> list[Version]:
    """Returns the entrant's versions, newest first."""
    rows = database.execute(
        """SELECT number AS version, hash, created_at, versions.id IS active AS active, benched, games,
                  elo, elo_low, elo_high, faults
           FROM versions JOIN entrants ON entrants.id = entrant WHERE entrant = ? ORDER BY number DESC""",
        (entrant.id,),
    )
    return [Version(**decode_row(row, active=bool, faults=json.loads)) for row in rows]


def enter_version(database: ContestDatabase, entrant: int, bot_hash: str, params: dict[str, Any]) -> int:
    """Returns the id of the version with this code, adding it if it is new. Call this in a transaction.

    Code that was submitted before keeps its version and rating, and is no longer benched.
    """
    key = {"entrant": entrant, "hash": bot_hash, "params": json.dumps(params, sort_keys=True)}
    database.execute(
        """INSERT INTO versions (entrant, number, hash, params, created_at)
           SELECT :entrant, count(*) + 1, :hash, :params, :now FROM versions WHERE entrant = :entrant
           ON CONFLICT (entrant, hash, params) DO UPDATE SET benched = NULL""",
        key | {"now": now()},
    )
    query = "SELECT id FROM versions WHERE entrant = :entrant AND hash = :hash AND params = :params"
    return int(database.execute(query, key).fetchone()[0])


def activate_version(contest: Contest, database: ContestDatabase, entrant: Entrant, number: int) -> None:
    """Makes a version the active one. No submission that is already waiting for its check will replace it."""
    with transaction(database):
        query = "SELECT id FROM versions WHERE entrant = ? AND number = ?"
        version = database.execute(query, (entrant.id, number)).fetchone()
        if version is None:
            raise NotFound(f"You have no version {number}.")
        check_may_change(contest, database, entrant, is_open_for(contest, database, entrant.id))
        query = """UPDATE entrants SET active = ?, chosen_after = (SELECT max(id) FROM submissions)
                   WHERE id = ?"""
        database.execute(query, (version["id"], entrant.id))


def admit_house_bots(
    database: ContestDatabase, house: Sequence[Entry], admitter: Admitter, pool: Pool
) -> None:
    """Builds these house bots and activates them. Changed code or parameters make a new version."""
    check_house_names(database, house)
    admissions = admitter.admit(house, pool)
    with transaction(database):
        database.execute("UPDATE entrants SET active = NULL WHERE house")
        for admission in admissions:
            bot = admission.bot
            if bot.failure or bot.hash is None:
                raise BadInput(f"The house bot {bot.name} cannot play. {admission.failure_details}")
            query = "INSERT OR IGNORE INTO entrants (name, house, invited_at) VALUES (?,1,?)"
            database.execute(query, (bot.name, now()))
            [entrant] = database.execute("SELECT id FROM entrants WHERE name = ?", (bot.name,)).fetchone()
            version = enter_version(database, entrant, bot.hash, bot.params)
            database.execute("UPDATE entrants SET active = ? WHERE id = ?", (version, entrant))


def check_house_names(database: ContestDatabase, house: Sequence[Entry]) -> None:
    """Raises BadInput if a house bot has the name of an entrant."""
    taken = {normalized_name(entrant.name) for entrant in entrants(database)}
    for entry in house:
        if normalized_name(entry.name) in taken:
            raise BadInput(f"The house bot {entry.name} has the name of an entrant. Rename it under [house].")


def remove_unused_builds(contest: Contest, database: ContestDatabase, entrant: int) -> None:
    """Deletes the entrant's builds that nothing uses, since installed packages can be far larger than a bot.

    The frozen copy stays, and is built again when it is needed.
    """
    needed = """
        SELECT 1 FROM versions JOIN entrants ON active = versions.id WHERE hash = :hash
        UNION ALL SELECT 1 FROM submissions WHERE status = 'waiting' AND hash = :hash
        UNION ALL SELECT 1 FROM leagues CROSS JOIN lineups ON league = leagues.id
            CROSS JOIN versions ON versions.id = version WHERE published IS NULL AND hash = :hash"""

    def is_unused(bot_hash: str) -> bool:
        return not database.execute(needed, {"hash": bot_hash}).fetchall()

    query = "SELECT DISTINCT hash FROM submissions WHERE entrant = ? AND hash IS NOT NULL"
    for [bot_hash] in database.execute(query, (entrant,)).fetchall():
        build = build_folder(contest.bot_store, bot_hash)
        # Check before taking the lock too, so as never to wait for a build that is in progress.
        if build.exists() and is_unused(bot_hash):
            with exclusive_lock(contest.bot_store, bot_hash):
                if is_unused(bot_hash):
                    (build / "ready").unlink(missing_ok=True)
                    remove_tree(build)
