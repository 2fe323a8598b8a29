"""The "Your bot" pages, on which an entrant uploads bots, reads their verdicts and chooses a version."""

from __future__ import annotations

from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest import finals_report, submissions
from doubloon_tournaments.contest.deadlines import deadline_of, is_open_for
from doubloon_tournaments.contest.entrants import Entrant
from doubloon_tournaments.contest.errors import Unauthorized
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.contest.settings import format_deadline
from doubloon_tournaments.contest.web import api
from doubloon_tournaments.contest.web.dependencies import Before, Number, PageEntrant, ThisContest
from doubloon_tournaments.contest.web.layout import base_url, page
from doubloon_tournaments.contest.web.refusals import show_form_error
from doubloon_tournaments.contest.web.uploads import PACKAGING_ALLOWANCE

router = APIRouter(include_in_schema=False)


@router.get("/me")
def your_bot(contest: ThisContest, entrant: PageEntrant, request: Request, before: Before = None) -> Response:
    """Shows the entrant's upload form, versions, submissions and leagues."""
    return _your_bot_page(contest, entrant, request, before)


def _your_bot_page(
    contest: Contest,
    entrant: Entrant,
    request: Request,
    before: int | None = None,
    status: int = 200,
    message: str | None = None,
) -> Response:
    with contest.database() as database:
        return page(
            contest,
            "your-bot.html",
            status,
            message=message,
            team=entrant,
            account=api.account(contest, entrant),
            file_names=submissions.file_names(database, entrant),
            max_bytes=contest.settings.conditions.limits.size,
            packaging_allowance=PACKAGING_ALLOWANCE,
            own_deadline=format_deadline(deadline_of(contest, database, entrant.id)),
            may_choose=is_open_for(contest, database, entrant.id) and not entrant.disqualified,
            played_finals=finals_report.is_public(contest, database)
            and finals_report.finalist_name(database, entrant),
            leagues=api.own_leagues(contest, entrant, before),
            address=base_url(request),
        )


@router.post("/me/submissions")
async def upload(contest: ThisContest, request: Request, entrant: PageEntrant) -> Response:
    """Receives a bot from the upload form, and redirects to its submission."""
    try:
        submission = await request.app.state.uploads.receive(request, entrant, from_browser=True)
    except Unauthorized:
        raise
    except BadInput as error:
        return await show_form_error(error, partial(_your_bot_page, contest, entrant, request))
    return RedirectResponse(f"/me/submissions/{submission.id}", 303)


@router.get("/me/submissions/{submission}")
def verdict(contest: ThisContest, entrant: PageEntrant, submission: Number) -> Response:
    """Shows one of the entrant's submissions with its verdict and its files."""
    found = api.verdict(contest, entrant, submission)
    with contest.database() as database:
        file_name = submissions.file_names(database, entrant).get(found.id)
    files = submissions.files_of(contest, found)
    return page(
        contest, "submission.html", submission=found, file_name=file_name, files=files, team=entrant.name
    )


@router.post("/me/versions/{version}/activate")
def activate(contest: ThisContest, entrant: PageEntrant, version: Number) -> Response:
    """Makes a version the entrant's active one."""
    api.activate(contest, entrant, version)
    return RedirectResponse("/me", 303)
