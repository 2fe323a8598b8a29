"""The pages for following a contest. They show the API's data, using the report's templates and styles."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from math import ceil

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from doubloon_tournaments.contest import finals_report
from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.contest.news import announcements
from doubloon_tournaments.contest.organizer_pages import FRONT_PAGE, markdown_pages
from doubloon_tournaments.contest.web import api
from doubloon_tournaments.contest.web.dependencies import Before, Number, ThisContest
from doubloon_tournaments.contest.web.layout import ASSETS, base_url, links_in, organizer_article, page
from doubloon_tournaments.contest.web.reference import describe

REFRESH_SECONDS = 15
NEWS_ON_FRONT_PAGE = 2
_REPORT_PATH = re.compile(r"([a-z]{1,20}/)?[a-z0-9][a-z0-9.-]{0,80}")

router = APIRouter(include_in_schema=False)


def _finals_are_public(contest: Contest) -> bool:
    with contest.database() as database:
        return finals_report.is_public(contest, database)


@router.get("/")
def front_page(contest: ThisContest, request: Request) -> Response:
    """Shows the winner if there is one, what the organizer has written, and the ladder's standings."""
    about, welcome = api.about(contest), markdown_pages(contest).get(FRONT_PAGE)
    # A page that is open in a browser refreshes as soon as the deadline has passed.
    seconds_left = (contest.settings.deadline - datetime.now(UTC)).total_seconds()
    refresh_seconds = min(REFRESH_SECONDS, max(ceil(seconds_left), 1)) if about.open else REFRESH_SECONDS
    with contest.database() as database:
        return page(
            contest,
            "ladder.html",
            about=about,
            ladder=api.standings(contest),
            winners=finals_report.winners(contest, database),
            welcome=welcome and organizer_article(welcome, top_level=3),
            announcements=announcements(database, NEWS_ON_FRONT_PAGE),
            refresh_seconds=refresh_seconds,
            address=base_url(request),
        )


@router.get("/leagues")
def leagues(contest: ThisContest, before: Before = None) -> Response:
    """Lists the published ladder leagues."""
    return page(contest, "leagues.html", leagues=api.leagues(contest, before))


@router.get("/leagues/{league}")
def results(contest: ThisContest, league: Number) -> Response:
    """Shows one ladder league with its games."""
    found = api.results(contest, league)
    return page(contest, "league.html", links=links_in(found), league=found)


@router.get("/finals/{name:path}")
def finals(contest: ThisContest, name: str) -> Response:
    """Serves the report that `doubloon contest finals` wrote, and nothing else from the finals' folder."""
    file = contest.report / (name or "index.html")
    if _REPORT_PATH.fullmatch(name or "index.html") and _finals_are_public(contest) and file.is_file():
        return FileResponse(file)
    if name:
        raise NotFound("The report of the finals has no such page.")
    with contest.database() as database:
        begun, held = contest.finalists_are_fixed(database), finals_report.is_held(contest, database)
    return page(contest, "finals.html", about=api.about(contest), begun=begun, held=held)


@router.get("/assets/{name}")
def asset(name: str) -> Response:
    """Serves a style sheet, script or image."""
    if name not in ASSETS:
        raise NotFound("There is no such file.")
    return FileResponse(ASSETS[name], headers={"Cache-Control": "max-age=600"})


@router.get(f"{api.PREFIX}/docs")
def reference(contest: ThisContest, request: Request) -> Response:
    """Shows the API's documentation."""
    routes, schemas = describe(request.app.openapi())
    return page(contest, "api.html", routes=routes, schemas=schemas, address=base_url(request))
