"""The contest's HTML pages. They show the API's data, using the report's templates and styles."""

from __future__ import annotations

import re

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, RedirectResponse

from doubloon_tournaments.contest import finals_report, league_queries
from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.contest.standings import LadderRow
from doubloon_tournaments.contest.web import api
from doubloon_tournaments.contest.web.dependencies import Before, Number, PageEntrant, ThisContest
from doubloon_tournaments.contest.web.layout import ASSETS, base_url, links_in, page
from doubloon_tournaments.contest.web.reference import describe
from doubloon_tournaments.report.replays import replay_data
from doubloon_tournaments.results.standings import StandingsRow

_REPORT_PATH = re.compile(r"([a-z]{1,20}/)?[a-z0-9][a-z0-9.-]{0,80}")

router = APIRouter(include_in_schema=False)


def _has_final_report(contest: Contest) -> bool:
    with contest.database() as database:
        return finals_report.is_public(contest, database)


def _standings_row(row: LadderRow) -> StandingsRow:
    """Converts a row for the report's table. The owner would repeat the name, so the version replaces it."""
    shared = {key: value for key, value in vars(row).items() if key not in ("owner", "version")}
    return StandingsRow(**shared, owner=f"version {row.version}" if row.version else None)


@router.get("/")
def front_page(contest: ThisContest, request: Request) -> Response:
    """Shows the ladder's standings and the contest's rules."""
    about, ladder = api.about(contest), api.standings(contest)
    rows = [_standings_row(row) for row in ladder.standings]
    return page(contest, "ladder.html", about=about, ladder=ladder, rows=rows, address=base_url(request))


@router.get("/leagues")
def leagues(contest: ThisContest, before: Before = None) -> Response:
    """Lists the published ladder leagues."""
    return page(contest, "leagues.html", leagues=api.leagues(contest, before))


@router.get("/leagues/{league}")
def results(contest: ThisContest, league: Number) -> Response:
    """Shows one ladder league with its games."""
    found = api.results(contest, league)
    return page(contest, "league.html", links=links_in(league, found.has_replays), league=found)


@router.get("/leagues/{league}/games/{game}")
def replay(contest: ThisContest, league: Number, game: Number) -> Response:
    """Shows one ladder game in the replay viewer."""
    with league_queries.league_store(contest, league, game) as store:
        data = replay_data(store, game)
    return page(contest, "ladder-replay.html", links=links_in(league), league=league, replay=data)


@router.get("/finals/{name:path}")
def finals(contest: ThisContest, name: str) -> Response:
    """Serves the report that `doubloon contest finals` wrote, and nothing else from the finals' folder."""
    file = contest.report / (name or "index.html")
    if _REPORT_PATH.fullmatch(name or "index.html") and _has_final_report(contest) and file.is_file():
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


@router.get("/me")
def account(contest: ThisContest, entrant: PageEntrant, request: Request, before: Before = None) -> Response:
    """Shows the entrant's upload form, versions, submissions and leagues."""
    return page(
        contest,
        "account.html",
        account=api.account(contest, entrant),
        about=api.about(contest),
        may_choose=not entrant.disqualified,
        played_finals=entrant.version and _has_final_report(contest),
        leagues=api.own_leagues(contest, entrant, before),
        address=base_url(request),
    )


@router.post("/me/submissions")
async def upload(request: Request, entrant: PageEntrant) -> Response:
    """Receives a bot from the upload form, and redirects to its submission."""
    submission = await request.app.state.uploads.receive(request, entrant)
    return RedirectResponse(f"/me/submissions/{submission.id}", 303)


@router.get("/me/submissions/{submission}")
def verdict(contest: ThisContest, entrant: PageEntrant, submission: Number) -> Response:
    """Shows one of the entrant's submissions with its verdict."""
    return page(contest, "submission.html", submission=api.verdict(contest, entrant, submission))


@router.post("/me/versions/{version}/activate")
def activate(contest: ThisContest, entrant: PageEntrant, version: Number) -> Response:
    """Makes a version the entrant's active one."""
    api.activate(contest, entrant, version)
    return RedirectResponse("/me", 303)


@router.get("/me/leagues/{league}")
def own_record(contest: ThisContest, entrant: PageEntrant, league: Number) -> Response:
    """Shows the entrant's faults and log in one ladder league."""
    record = api.own_record(contest, entrant, league)
    return page(contest, "record.html", links=links_in(league), record=record)


@router.get("/me/finals")
def own_finals(contest: ThisContest, entrant: PageEntrant) -> Response:
    """Shows the entrant's faults and log in the finals."""
    return page(contest, "record.html", record=api.own_finals(contest, entrant))
