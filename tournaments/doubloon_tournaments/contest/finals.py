"""The finals: an ordinary league among the versions that were active when entries closed."""

from __future__ import annotations

import time
from dataclasses import replace
from itertools import cycle
from typing import TYPE_CHECKING

from doubloon_rules.errors import BadInput
from doubloon_tournaments.contest import entrants, ladder, submissions
from doubloon_tournaments.contest.folder import Books, Contest
from doubloon_tournaments.contest.steward import IDLE_SECONDS, Steward
from doubloon_tournaments.contest.terms import FILE, show_deadline
from doubloon_tournaments.contest.versions import check_house_names
from doubloon_tournaments.entries import Entry
from doubloon_tournaments.league import amend
from doubloon_tournaments.league.holding import has_started, hold_league, open_league
from doubloon_tournaments.league.plan import LeaguePlan
from doubloon_tournaments.names import free_name
from doubloon_tournaments.report import USUAL_REPLAYS
from doubloon_tournaments.report.site import write_report
from doubloon_tournaments.results.standings import Standings, compute_standings
from doubloon_tournaments.runner.news import Pool
from doubloon_tournaments.runner.onlooker import Onlooker
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.store import now

if TYPE_CHECKING:
    from doubloon_tournaments.cluster.pool import Cluster


def hold_finals(
    contest: Contest, pool: Pool, onlooker: Onlooker, cluster: Cluster | None = None
) -> Standings:
    """Starts or resumes them, and writes the report that the server shows."""
    with contest.books() as books:
        plan = None
        if not has_started(contest.finals):
            _pin(contest, books, onlooker)
            plan = _plan(contest, books)
            for entrant in entrants.entrants(books):
                if not entrant.hash and not entrant.disqualified:
                    onlooker.warned(f"{entrant.name} has no bot that passed its check, and does not play.")
        contest.lend_shelf(contest.finals)
        hold_league(plan, contest.finals, pool, onlooker, cluster)
        return _announce(contest, books)


def disqualify(contest: Contest, name: str, reason: str) -> entrants.Entrant:
    """From the ladder, and from the finals at whatever stage they are."""
    with contest.books() as books:
        entrant = entrants.disqualify(books, name, reason)
        if has_started(contest.finals):
            _announce(contest, books)
    return entrant


def _announce(contest: Contest, books: Books) -> Standings:
    with open_league(contest.finals) as store:
        seated = {bot.name for bot in store.bots() if bot.id not in store.disqualified()}
        for entrant in entrants.entrants(books):
            if entrant.disqualified and entrant.name in seated:
                amend.disqualify(contest.finals, entrant.name, entrant.disqualified)
        if store.finished:
            write_report(store, contest.report, USUAL_REPLAYS)
        return compute_standings(store)


def _pin(contest: Contest, books: Books, onlooker: Onlooker) -> None:
    """What came in time is checked first, and the ladder leaves the cores to the finals."""
    told = False
    while True:
        with transaction(books):
            if contest.is_open(books):
                raise BadInput(
                    f"Entries are open until {show_deadline(contest.terms.deadline)}. To close them now, "
                    f"put the deadline in the past in {contest.folder / FILE}."
                )
            if not (
                submissions.any_being_stored(contest)
                or submissions.waiting(books)
                or ladder.unfinished(books)
            ):
                _plan(contest, books)
                books.execute("UPDATE contest SET pinned_at = coalesce(pinned_at, ?)", (now(),))
                return
        if not told:
            onlooker.told("First, the last submissions are checked and the ladder's last leagues finished.")
            told = True
        with contest.stewardship() as no_server:
            if no_server:
                Steward(contest, lanes=0).finish()
        time.sleep(IDLE_SECONDS)


def _plan(contest: Contest, books: Books) -> LeaguePlan:
    terms = contest.terms
    finalists = [
        Entry(entrant.name, entrant.hash, contest.shelf, owner=entrant.name)
        for entrant in entrants.entrants(books)
        if entrant.hash and not entrant.disqualified
    ]
    if not finalists:
        raise BadInput("No entrant has a bot that passed its check. Move the deadline to open entries again.")
    check_house_names(books, terms.house)
    house, spare = list(terms.house), cycle(terms.house)
    while len(house) + len(finalists) < terms.setup.seats:
        twin = next(spare)
        house.append(replace(twin, name=free_name(twin.name, [each.name for each in (*house, *finalists)])))
    return LeaguePlan(
        name=f"{terms.name}, finals",
        conditions=terms.conditions,
        entries=tuple(house),
        submissions=tuple(finalists),
        games_per_bot=terms.finals_games_per_bot,
        anchor=terms.anchor,
        sandbox=terms.sandbox,
    )
