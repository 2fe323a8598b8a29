"""Brings the names in a contest's results folders up to date, so that no replay or download has an old one.

The contest's database has the current names. Each function here can be called again after a crash.
"""

from __future__ import annotations

from collections.abc import Mapping

from doubloon_tournaments.config.names import normalized_name, unique_name
from doubloon_tournaments.contest.folder import Contest, ContestDatabase
from doubloon_tournaments.report.download import DOWNLOAD
from doubloon_tournaments.store import Store


def former_names(database: ContestDatabase, entrant: int) -> list[str]:
    """Returns the names that the entrant had before, the latest first."""
    rows = database.execute("SELECT name FROM former_names WHERE entrant = ? ORDER BY rowid DESC", (entrant,))
    return [name for [name] in rows]


def update_ladder_names(database: ContestDatabase, league: int, store: Store) -> None:
    """Updates one ladder league. An entrant can have thousands, so this is done when each is next read."""
    names = dict(database.execute("SELECT bot, name FROM lineups WHERE league = ?", (league,)))
    for change in _changes(database, store, names):
        store.rename_bot(*change)


def update_finals_names(contest: Contest, database: ContestDatabase, store: Store) -> None:
    """Updates the finals. If a name changed, their report is not served until it has been written again."""
    renamed = database.execute(
        """SELECT entrant, finalists.name, entrants.name FROM finalists JOIN entrants ON id = entrant
           WHERE finalists.name != entrants.name"""
    ).fetchall()
    ids = {bot.name: bot.id for bot in store.bots()}
    names, finalists = {}, []
    for entrant, old, new in renamed:
        # An entrant can be renamed again while the finals are starting, so its bot may have any of its names.
        bot = next((ids[name] for name in (old, new, *former_names(database, entrant)) if name in ids), None)
        # The finals can have bots that the contest does not know, such as a second copy of a house bot.
        name = unique_name(new, [other for other in ids if ids[other] != bot])
        if name != old:
            finalists.append((name, entrant))
        if bot is not None:
            names[bot] = name
    for change in _changes(database, store, names):
        (contest.report / DOWNLOAD).unlink(missing_ok=True)
        store.rename_bot(*change)
    database.executemany("UPDATE finalists SET name = ? WHERE entrant = ?", finalists)


def _changes(
    database: ContestDatabase, store: Store, names: Mapping[int, str]
) -> list[tuple[int, str, str | None]]:
    """Returns the id, name and owner of each bot that is stored under another name, or a former owner."""
    query = "SELECT former_names.name, entrants.name FROM former_names JOIN entrants ON id = entrant"
    current = {normalized_name(former): name for former, name in database.execute(query)}
    changes = []
    for bot in store.bots():
        name = names.get(bot.id, bot.name)
        owner = bot.owner and current.get(normalized_name(bot.owner), bot.owner)
        if (name, owner) != (bot.name, bot.owner):
            changes.append((bot.id, name, owner))
    return changes
