"""The outcome of the finals: the report that the server shows, the winners, and whether these are public."""

from __future__ import annotations

import json
from contextlib import AbstractContextManager
from dataclasses import dataclass

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest.actions import COMMAND_LINE, log_action
from doubloon_tournaments.contest.entrants import Entrant, entrant_with_id
from doubloon_tournaments.contest.folder import Contest, ContestDatabase
from doubloon_tournaments.contest.stored_names import update_finals_names
from doubloon_tournaments.launch.bot_store import exclusive_lock
from doubloon_tournaments.league import amend
from doubloon_tournaments.league.run import has_started, open_league
from doubloon_tournaments.report import DEFAULT_REPLAYS
from doubloon_tournaments.report.download import DOWNLOAD
from doubloon_tournaments.report.site import write_report
from doubloon_tournaments.results.standings import compute_standings
from doubloon_tournaments.store import Store
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.replays import REINSTATE
from doubloon_tournaments.store.store import now


@dataclass(frozen=True)
class Winner:
    """A bot that has the first rank in the finals."""

    name: str
    """The name that its entrant has now."""
    entrant: Entrant | None
    """None for a bot that `amend --add` entered, which belongs to no entrant."""


def has_final_report(contest: Contest) -> bool:
    """Returns whether the finals' report is complete. Only a complete report has the download of games."""
    return (contest.report / DOWNLOAD).is_file()


def is_held(contest: Contest, database: ContestDatabase) -> bool:
    """Returns whether the contest keeps the finals private, whether or not they have been played."""
    [revealed_at] = database.execute("SELECT revealed_at FROM contest").fetchone()
    return contest.settings.finals_hold and revealed_at is None


def is_public(contest: Contest, database: ContestDatabase) -> bool:
    """Returns whether the finals may be shown. Until then no page or route shows anything of them."""
    return has_final_report(contest) and not is_held(contest, database)


def reveal(contest: Contest, database: ContestDatabase, who: str = COMMAND_LINE) -> None:
    """Makes held finals public permanently. Raises BadInput unless they have ended and are held."""
    refresh_report(contest, database)
    if not has_final_report(contest):
        raise BadInput("The finals have not ended, so there is nothing to reveal. Play them first.")
    if not is_held(contest, database):
        raise BadInput("The finals are already public.")
    with transaction(database):
        database.execute("UPDATE contest SET revealed_at = ?", (now(),))
        log_action(database, who, "Revealed the finals.")


def winners(contest: Contest, database: ContestDatabase) -> list[Winner]:
    """Returns the winner, or several if they tie. The list is empty until the finals are public."""
    if not is_public(contest, database):
        return []
    [names] = database.execute("SELECT winners FROM contest").fetchone()
    ids = dict(database.execute("SELECT name, entrant FROM finalists").fetchall())
    found = [(name, entrant_with_id(database, ids.get(name))) for name in json.loads(names)]
    return [Winner(entrant.name if entrant else name, entrant) for name, entrant in found]


def finalist_name(database: ContestDatabase, entrant: Entrant) -> str | None:
    """Returns the name of the entrant's bot in the finals' results, or None if it is no finalist."""
    row = database.execute("SELECT name FROM finalists WHERE entrant = ?", (entrant.id,)).fetchone()
    return row["name"] if row else None


def outcome_lock(contest: Contest) -> AbstractContextManager[None]:
    """Holds the lock for amending the finals and writing their report. The lock is not reentrant."""
    return exclusive_lock(contest.bot_store, "outcome")


def refresh_report(contest: Contest, database: ContestDatabase) -> None:
    """Applies the contest's names and disqualifications to the finals, and writes their report once they end.

    A report that already has every amendment is left as it is.
    """
    if not has_started(contest.finals):
        return
    with outcome_lock(contest), open_league(contest.finals) as store:
        update_finals_names(contest, database, store)
        _apply_disqualifications(database, store)
        with store.reading():
            [reported] = database.execute("SELECT reported_amendments FROM contest").fetchone()
            amendments = len(store.amendments())
            is_current = reported == amendments and has_final_report(contest)
            if is_current or not store.finished:
                return
            write_report(store, contest.report, DEFAULT_REPLAYS)
            first = [row.bot for row in compute_standings(store).rows if row.rank == 1]
        query = "UPDATE contest SET reported_amendments = ?, winners = ?, finals_error = NULL"
        database.execute(query, (amendments, json.dumps(first)))


def _apply_disqualifications(database: ContestDatabase, store: Store) -> None:
    """Amends the finals for each disqualified finalist, unless the finals have reinstated it."""
    disqualified = store.disqualified()
    competing = {bot.name for bot in store.bots() if bot.id not in disqualified}
    reinstated = {one.bot for one in store.amendments() if one.action == REINSTATE}
    query = """SELECT finalists.name, disqualified FROM finalists JOIN entrants ON id = entrant
               WHERE disqualified IS NOT NULL"""
    for name, reason in database.execute(query).fetchall():
        if name in competing - reinstated:
            amend.disqualify(store.folder, name, reason)
