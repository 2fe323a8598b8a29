"""The organizers' pages about what the bots did: submissions, faults and the audit."""

from __future__ import annotations

from pathlib import Path

from fastapi import APIRouter, Response

from doubloon_tournaments.contest import admin_queries, league_queries
from doubloon_tournaments.contest.background_audit import BackgroundAudit
from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.contest.submissions import own_submission
from doubloon_tournaments.contest.web.admin.context import Admin, team_with_id
from doubloon_tournaments.contest.web.dependencies import Before, Number

router = APIRouter(prefix="/admin", include_in_schema=False)


@router.get("/submissions")
def submissions(admin: Admin, before: Before = None) -> Response:
    """Lists every team's submissions, the newest first."""
    with admin.contest.database() as database:
        rows = admin_queries.recent_submissions(database, before)
    return admin.page("submissions.html", submissions=rows, page_size=admin_queries.PAGE_SIZE)


@router.get("/submissions/{submission}")
def submission(admin: Admin, submission: Number) -> Response:
    """Shows a submission's verdict and log, as its team sees them."""
    with admin.contest.database() as database:
        team = team_with_id(database, admin_queries.submitter_of(database, submission))
        return admin.page("submission.html", team=team, submission=own_submission(database, team, submission))


@router.get("/faults")
def faults(admin: Admin, before: Before = None) -> Response:
    """Lists the ladder's faults, by league and bot."""
    with admin.contest.database() as database:
        rows = admin_queries.recent_faults(database, before)
    has_more = len({row.league for row in rows}) == admin_queries.PAGE_SIZE
    return admin.page("faults.html", faults=rows, has_more=has_more)


@router.get("/teams/{team}/leagues/{league}")
def record(admin: Admin, team: Number, league: Number) -> Response:
    """Shows the messages of a team's faults in one ladder league, and what its bot printed."""
    with admin.contest.database() as database:
        found = team_with_id(database, team)
        if all(bot.owner != found.name for bot in league_queries.published_league(database, league).bots):
            raise NotFound(f"{found.name} did not play in ladder league {league}.")
    return admin.page("record.html", record=league_queries.own_record(admin.contest, found, league))


@router.get("/audit")
def audit(admin: Admin) -> Response:
    """Shows the latest audit, and the button that starts one."""
    audits: BackgroundAudit = admin.request.app.state.audits
    return admin.page("audit.html", run=audits.latest, league_of=_league_of)


def _league_of(results: str) -> int | None:
    """Returns the ladder league whose results folder this is, or None for the finals."""
    name = Path(results).name
    return int(name) if name.isdigit() else None


@router.post("/audit")
def start_audit(admin: Admin) -> Response:
    """Starts an audit."""
    with admin.handling({}) as database:
        admin.request.app.state.audits.start(database, admin.who)
        return admin.done(database)
    return audit(admin)
