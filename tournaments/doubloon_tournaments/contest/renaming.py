"""Renames entrants. A name is hidden by renaming too, so code that shows names need not check for hiding."""

from __future__ import annotations

from doubloon_common.errors import BadInput
from doubloon_tournaments.config.names import normalized_name, unique_name
from doubloon_tournaments.contest.actions import log_action
from doubloon_tournaments.contest.entrants import Entrant, checked_free_name, visible_form
from doubloon_tournaments.contest.finals_report import refresh_report
from doubloon_tournaments.contest.folder import Contest, ContestDatabase
from doubloon_tournaments.store.database import transaction


def rename(contest: Contest, database: ContestDatabase, entrant: Entrant, name: str, who: str) -> None:
    """Gives the entrant a name that no other has ever had, in its past games too."""
    with transaction(database):
        name = checked_free_name(contest, database, name, entrant)
        if name == entrant.name:
            raise BadInput(f"The team is already called {name}. Type another name.")
        _store_name(database, entrant, name, hidden=False)
        log_action(database, who, f"Renamed {entrant.name} to {name}.")
    refresh_report(contest, database)


def hide_name(contest: Contest, database: ContestDatabase, entrant: Entrant, who: str) -> None:
    """Replaces the entrant's name by a neutral one. Renaming it back shows the name again."""
    if entrant.hidden:
        raise BadInput(f"The name of {entrant.name} is already hidden.")
    with transaction(database):
        name = give_neutral_name(contest, database, entrant)
        log_action(database, who, f"Hid the name {entrant.name}. The team is now called {name}.")
    refresh_report(contest, database)


def give_neutral_name(contest: Contest, database: ContestDatabase, entrant: Entrant) -> str:
    """Renames the entrant to "Team" and its id, and returns that name. Call this in a transaction."""
    query = """SELECT name FROM entrants WHERE id != :own
               UNION ALL SELECT name FROM former_names WHERE entrant != :own"""
    taken = [name for [name] in database.execute(query, {"own": entrant.id})]
    taken += [entry.name for entry in contest.settings.house]
    name = unique_name(f"Team {entrant.id}", [visible_form(other) for other in taken])
    _store_name(database, entrant, name, hidden=True)
    return name


def _store_name(database: ContestDatabase, entrant: Entrant, name: str, *, hidden: bool) -> None:
    # The old name is read again, since another organizer may have just changed it.
    [old] = database.execute("SELECT name FROM entrants WHERE id = ?", (entrant.id,)).fetchone()
    database.execute("INSERT OR REPLACE INTO former_names (name, entrant) VALUES (?,?)", (old, entrant.id))
    database.execute("DELETE FROM former_names WHERE name = ?", (name,))
    database.execute("UPDATE entrants SET name = ?, hidden = ? WHERE id = ?", (name, hidden, entrant.id))
    database.execute(
        """UPDATE lineups SET name = :name || ' v' || (SELECT number FROM versions WHERE id = version)
           WHERE version IN (SELECT id FROM versions WHERE entrant = :entrant)""",
        {"name": name, "entrant": entrant.id},
    )
    # A house bot can have a name such as "ada v1", and no two bots at a table may share one.
    database.execute(
        """UPDATE lineups SET name = name || '-2' WHERE version IN (SELECT id FROM versions WHERE entrant = ?)
           AND (SELECT count(*) FROM lineups AS other
                WHERE other.league = lineups.league AND other.name = lineups.name) > 1""",
        (entrant.id,),
    )
    for other, owner in database.execute("SELECT id, owner FROM entrants WHERE owner NOT NULL").fetchall():
        if normalized_name(owner) == normalized_name(old):
            database.execute("UPDATE entrants SET owner = ? WHERE id = ?", (name, other))
