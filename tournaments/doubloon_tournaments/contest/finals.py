"""The finals: an ordinary league among the versions that were active when entries closed."""

from __future__ import annotations

import time
from dataclasses import replace
from itertools import cycle
from typing import TYPE_CHECKING

from doubloon_common.errors import BadInput
from doubloon_server.progress import RunObserver
from doubloon_tournaments.config.names import unique_name
from doubloon_tournaments.contest import entrants, ladder, submissions
from doubloon_tournaments.contest.folder import Contest, ContestDatabase
from doubloon_tournaments.contest.settings import SETTINGS_FILE, format_deadline
from doubloon_tournaments.contest.versions import check_house_names
from doubloon_tournaments.contest.worker import IDLE_SECONDS, ContestWorker
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.league import amend
from doubloon_tournaments.league.plan import LeaguePlan
from doubloon_tournaments.league.run import has_started, open_league, start_or_resume_league
from doubloon_tournaments.report import DEFAULT_REPLAYS
from doubloon_tournaments.report.site import write_report
from doubloon_tournaments.results.standings import Standings, compute_standings
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.replays import REINSTATE
from doubloon_tournaments.store.store import now

if TYPE_CHECKING:
    from doubloon_tournaments.cluster.pool import Cluster


def run_finals(
    contest: Contest, pool: Pool, observer: RunObserver, cluster: Cluster | None = None
) -> Standings:
    """Starts or resumes the finals, writes the report that the server shows, and returns the standings."""
    with contest.database() as database:
        plan = None
        if not has_started(contest.finals):
            _lock_in_finalists(contest, database, observer)
            plan = _plan(contest, database)
            for entrant in entrants.entrants(database):
                if not entrant.hash and not entrant.disqualified:
                    observer.warn(f"{entrant.name} has no bot that passed its check, and does not play.")
        contest.link_bot_store(contest.finals)
        start_or_resume_league(plan, contest.finals, pool, observer, cluster)
        return _publish(contest, database)


def disqualify(contest: Contest, name: str, reason: str) -> entrants.Entrant:
    """Disqualifies an entrant from the ladder, and from the finals even if they have started or ended."""
    with contest.database() as database:
        entrant = entrants.disqualify(database, name, reason)
        if has_started(contest.finals):
            _publish(contest, database, just_disqualified=entrant.name)
    return entrant


def _publish(contest: Contest, database: ContestDatabase, just_disqualified: str | None = None) -> Standings:
    """Applies disqualifications, writes the report if the finals are over, and returns the standings.

    A bot that was reinstated in the finals stays in them, unless it is the one `just_disqualified`.
    """
    with open_league(contest.finals) as store:
        competing = {bot.name for bot in store.bots() if bot.id not in store.disqualified()}
        reinstated = {one.bot for one in store.amendments() if one.action == REINSTATE} - {just_disqualified}
        for entrant in entrants.entrants(database):
            if entrant.disqualified and entrant.name in competing and entrant.name not in reinstated:
                amend.disqualify(contest.finals, entrant.name, entrant.disqualified)
        if store.finished:
            write_report(store, contest.report, DEFAULT_REPLAYS)
        return compute_standings(store)


def _lock_in_finalists(contest: Contest, database: ContestDatabase, observer: RunObserver) -> None:
    """Fixes which versions play the finals. Raises BadInput while entries are open.

    It first waits until every submission that arrived in time is checked, and until the ladder has finished
    and freed its cores. If no server is running, it does that work itself.
    """
    announced = False
    while True:
        with transaction(database):
            if contest.is_open(database):
                raise BadInput(
                    f"Entries are open until {format_deadline(contest.settings.deadline)}. "
                    f"To close them now, put the deadline in the past in {contest.folder / SETTINGS_FILE}."
                )
            has_work = submissions.waiting(database) or ladder.unfinished(database)
            if not (has_work or submissions.any_being_stored(contest)):
                # This raises if the finals cannot be played, so that entries can still be reopened.
                _plan(contest, database)
                database.execute("UPDATE contest SET pinned_at = coalesce(pinned_at, ?)", (now(),))
                return
        if not announced:
            observer.info("Waiting for the last submissions to be checked and the ladder to finish.")
            announced = True
        with contest.worker_lock() as no_server:
            if no_server:
                ContestWorker(contest, threads=0).finish()
        time.sleep(IDLE_SECONDS)


def _plan(contest: Contest, database: ContestDatabase) -> LeaguePlan:
    settings = contest.settings
    finalists = [
        Entry(entrant.name, entrant.hash, contest.bot_store, owner=entrant.name)
        for entrant in entrants.entrants(database)
        if entrant.hash and not entrant.disqualified
    ]
    if not finalists:
        raise BadInput("No entrant has a bot that passed its check. Move the deadline to open entries again.")
    check_house_names(database, settings.house)
    house, fillers = list(settings.house), cycle(settings.house)
    fewest = min([len(finalists), *(stage.keep for stage in settings.finals_stages if stage.keep)])
    while len(house) + fewest < settings.setup.seats:
        copy = next(fillers)
        house.append(replace(copy, name=unique_name(copy.name, [each.name for each in (*house, *finalists)])))
    return LeaguePlan(
        name=f"{settings.name}, finals",
        conditions=settings.conditions,
        entries=tuple(house),
        submissions=tuple(finalists),
        games_per_bot=settings.finals_games_per_bot,
        anchor=settings.anchor,
        sandbox=settings.sandbox,
        stages=settings.finals_stages,
    )
