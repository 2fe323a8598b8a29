"""The finals: an ordinary league among the versions that were active when entries closed."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import cycle
from typing import TYPE_CHECKING

from doubloon_common.errors import BadInput
from doubloon_common.stop import Stopped, StopToken
from doubloon_server.progress import RunObserver
from doubloon_tournaments.config.names import unique_name
from doubloon_tournaments.contest import entrants, ladder, submissions
from doubloon_tournaments.contest.actions import COMMAND_LINE, log_action
from doubloon_tournaments.contest.deadlines import last_extension
from doubloon_tournaments.contest.finals_report import (
    finalist_name,
    has_final_report,
    is_held,
    outcome_lock,
    refresh_report,
)
from doubloon_tournaments.contest.folder import Contest, ContestDatabase
from doubloon_tournaments.contest.settings import SETTINGS_FILE, format_deadline
from doubloon_tournaments.contest.versions import check_house_names
from doubloon_tournaments.contest.worker import IDLE_SECONDS, ContestWorker
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.league import amend
from doubloon_tournaments.league.plan import LeaguePlan
from doubloon_tournaments.league.replays import reinstate_without_playing
from doubloon_tournaments.league.run import has_started, open_league, start_or_resume_league
from doubloon_tournaments.results.standings import Standings, compute_standings
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.store import now

if TYPE_CHECKING:
    from doubloon_tournaments.cluster.pool import Cluster

_REQUEST = "UPDATE contest SET finals_requests = finals_requests + 1, finals_error = NULL"


class Phase(StrEnum):
    """How far the finals have come."""

    NOT_BEGUN = "not_begun"
    WAITING = "waiting"
    """The server will play them once the last extension, check and ladder league have ended."""
    PLAYING = "playing"
    """The server is playing them."""
    UNFINISHED = "unfinished"
    """Games are missing, and the server is not playing them. A command may be."""
    HELD = "held"
    PUBLIC = "public"


@dataclass(frozen=True)
class FinalsState:
    """The progress of the finals, which only organizers see."""

    phase: Phase
    games: int
    planned_games: int
    """The games of the stages that have begun."""
    error: str | None
    """Why the server's last run of the finals stopped early."""


def finals_state(contest: Contest, database: ContestDatabase) -> FinalsState:
    """Returns the progress of the finals. It gives away no result."""
    requests, error = database.execute("SELECT finals_requests, finals_error FROM contest").fetchone()
    if not contest.finalists_are_fixed(database):
        return FinalsState(Phase.WAITING if requests else Phase.NOT_BEGUN, 0, 0, error)
    with open_league(contest.finals) as store, store.reading():
        scheduled = [segment.games for segment in store.segments() if segment.schedule]
        games, planned = sum(map(store.games.count, scheduled)), sum(map(len, scheduled))
        if store.finished and has_final_report(contest):
            phase = Phase.HELD if is_held(contest, database) else Phase.PUBLIC
        else:
            phase = Phase.PLAYING if requests else Phase.UNFINISHED
    return FinalsState(phase, games, planned, error)


def request_finals(contest: Contest, database: ContestDatabase, who: str = COMMAND_LINE) -> None:
    """Asks the server to play or resume the finals, and returns at once. `finals_state` follows them.

    Raises BadInput if entries are open, or if the finals cannot be played. The server waits for extensions.
    """
    with transaction(database):
        _check_closed(contest, database)
        if finals_state(contest, database).phase in (Phase.HELD, Phase.PUBLIC):
            raise BadInput("The finals have already been played.")
        may_get_finalists = submissions.waiting(database) or last_extension(contest, database)
        if not (has_started(contest.finals) or may_get_finalists):
            _plan(contest, database)
        database.execute(_REQUEST)
        log_action(database, who, "Asked the server to play the finals.")


def run_finals(
    contest: Contest, pool: Pool, observer: RunObserver, cluster: Cluster | None = None
) -> Standings:
    """Starts or resumes the finals, writes the report that the server shows, and returns the standings."""
    with contest.database() as database:
        plan = None
        if not has_started(contest.finals):
            plan = _lock_in_finalists(contest, database, observer, pool.stop_token)
            for entrant in entrants.entrants(database):
                if entrant.approved and not entrant.hash and not entrant.disqualified:
                    observer.warn(f"{entrant.name} has no bot that passed its check, and does not play.")
        contest.link_bot_store(contest.finals)
        start_or_resume_league(plan, contest.finals, pool, observer, cluster)
        refresh_report(contest, database)
    with open_league(contest.finals) as store:
        return compute_standings(store)


def disqualify(contest: Contest, name: str, reason: str, who: str = COMMAND_LINE) -> entrants.Entrant:
    """Disqualifies an entrant from the ladder, and from the finals even if they have started or ended."""
    with contest.database() as database:
        with outcome_lock(contest):
            with transaction(database):
                entrant = entrants.disqualify(database, name, reason)
                log_action(database, who, f"Disqualified {entrant.name}: {entrant.disqualified}")
            bot, is_disqualified = _bot_in_finals(contest, database, entrant)
            if bot and not is_disqualified:
                amend.disqualify(contest.finals, bot, entrant.disqualified or reason)
        refresh_report(contest, database)
    return entrant


def reinstate(contest: Contest, name: str, reason: str, who: str = COMMAND_LINE) -> entrants.Entrant:
    """Undoes a disqualification, on the ladder and in the finals, which publish the reason.

    The server is asked to play the games of the finals that the entrant missed. An entrant that was left out
    when the finals began does not join them. Raises BadInput, and changes nothing, while the finals are being
    played, or if one of their cuts was made without the entrant.
    """
    reason = amend.checked_reason(reason)
    with contest.database() as database:
        with outcome_lock(contest):
            entrant = entrants.entrant_named(database, name)
            bot, is_disqualified = _bot_in_finals(contest, database, entrant)
            if not entrant.disqualified and not is_disqualified:
                raise BadInput(f"{entrant.name} is not disqualified.")
            if is_disqualified and finals_state(contest, database).phase == Phase.PLAYING:
                raise BadInput(f"The finals are being played. Reinstate {entrant.name} when they have ended.")
            missed = bot and is_disqualified and reinstate_without_playing(contest.finals, bot, reason)
            with transaction(database):
                query = "UPDATE entrants SET disqualified = NULL, disqualified_at = NULL WHERE id = ?"
                database.execute(query, (entrant.id,))
                log_action(database, who, f"Reinstated {entrant.name}: {reason}")
                if missed:
                    database.execute(_REQUEST)
        refresh_report(contest, database)
    return replace(entrant, disqualified=None)


def _bot_in_finals(
    contest: Contest, database: ContestDatabase, entrant: entrants.Entrant
) -> tuple[str | None, bool]:
    """Returns the name of the entrant's bot in the finals or None, and whether it is disqualified there."""
    name = finalist_name(database, entrant)
    with open_league(contest.finals) as store:
        bot = next((bot for bot in store.bots() if bot.name == name and not bot.house), None)
        return (bot.name, bot.id in store.disqualified()) if bot else (None, False)


def _check_closed(contest: Contest, database: ContestDatabase) -> None:
    if contest.is_open(database):
        raise BadInput(
            f"Entries are open until {format_deadline(contest.settings.deadline)}. "
            f"To close them now, put the deadline in the past in {contest.folder / SETTINGS_FILE}."
        )


def _lock_in_finalists(
    contest: Contest, database: ContestDatabase, observer: RunObserver, stop: StopToken
) -> LeaguePlan:
    """Fixes which versions play the finals, and returns their plan. Raises BadInput while entries are open.

    It first waits until every submission that arrived in time is checked, and until the ladder has finished
    and freed its cores. If no server is running, it does that work itself.
    """
    announced = False
    while not stop.is_set():
        with transaction(database):
            _check_closed(contest, database)
            if extension := last_extension(contest, database):
                raise BadInput(
                    f"The finals wait for {extension[1]}, whose deadline is {format_deadline(extension[0])}. "
                    "Start them after that, or end the extension under /admin."
                )
            has_work = submissions.waiting(database) or ladder.unfinished(database)
            if not (has_work or submissions.any_being_stored(contest)):
                database.execute("UPDATE contest SET pinned_at = coalesce(pinned_at, ?)", (now(),))
                rows = [(entrant.id, entrant.name) for entrant in _finalists(database)]
                database.executemany("INSERT OR IGNORE INTO finalists (entrant, name) VALUES (?,?)", rows)
                # If the finals cannot be played, this undoes the above, so that entries can be reopened.
                return _plan(contest, database)
        if not announced:
            observer.info("Waiting for the last submissions to be checked and the ladder to finish.")
            announced = True
        with contest.worker_lock() as no_server:
            if no_server:
                ContestWorker(contest, threads=0).finish()
        stop.wait(IDLE_SECONDS)
    raise Stopped


def _finalists(database: ContestDatabase) -> list[entrants.Entrant]:
    return [entrant for entrant in entrants.entrants(database) if entrant.hash and not entrant.disqualified]


def _plan(contest: Contest, database: ContestDatabase) -> LeaguePlan:
    settings = contest.settings
    finalists = [
        Entry(name, str(entrant.hash), contest.bot_store, owner=entrant.owner or name)
        for entrant in _finalists(database)
        for name in [finalist_name(database, entrant) or entrant.name]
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
