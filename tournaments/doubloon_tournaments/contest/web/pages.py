"""The pages. They show what the API gives, in the report's templates and styles."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse
from starlette.concurrency import run_in_threadpool

from doubloon_tournaments.contest import archive
from doubloon_tournaments.contest.entrants import holder_of
from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.contest.settings import show_deadline
from doubloon_tournaments.contest.standings import LadderRow
from doubloon_tournaments.contest.web import api
from doubloon_tournaments.contest.web.dependencies import Before, Number, ThisContest, Visitor, cookie_name
from doubloon_tournaments.contest.web.reference import describe
from doubloon_tournaments.contest.web.uploads import Uploads, metered
from doubloon_tournaments.report.download import DOWNLOAD
from doubloon_tournaments.report.pages import ASSETS, Links, environment
from doubloon_tournaments.report.replays import replay_data
from doubloon_tournaments.results.standings import StandingsRow

SIGNED_IN_SECONDS = 30 * 86_400
_LINKS = Links(
    home="/",
    assets="/assets/",
    bot=lambda name: None,
    game=lambda game: None,
    menu=(("Standings", "/"), ("Games", "/leagues"), ("Finals", "/finals/"), ("Your bot", "/me")),
    more_styles=("contest.css",),
)
_ASSETS = ASSETS | {file.name: file for file in Path(__file__).with_name("assets").iterdir()}
_IN_A_REPORT = re.compile(r"([a-z]{1,20}/)?[a-z0-9][a-z0-9.-]{0,80}")
_templates = environment(Path(__file__).with_name("templates"))

router = APIRouter(include_in_schema=False)


def page(
    contest: Contest, template: str, status: int = 200, links: Links = _LINKS, **values: Any
) -> Response:
    settings = contest.settings
    deadline = show_deadline(settings.deadline)
    text = _templates.get_template(template).render(
        site=settings.name, setup=settings.setup, deadline=deadline, links=links, **values
    )
    return HTMLResponse(text, status)


def _links_in(league: int, has_replays: bool = True) -> Links:
    return replace(_LINKS, game=lambda game: f"/leagues/{league}/games/{game}" if has_replays else None)


def _address(request: Request) -> str:
    return str(request.base_url).rstrip("/")


def _has_final_report(contest: Contest) -> bool:
    """The organizer can write one there in mid-run, but only that of finished finals has the download."""
    return (contest.report / DOWNLOAD).is_file()


def _as_row(rung: LadderRow) -> StandingsRow:
    """The table has a line for a bot's owner, which here would only repeat its name."""
    shared = {key: value for key, value in vars(rung).items() if key not in ("owner", "version")}
    return StandingsRow(**shared, owner=f"version {rung.version}" if rung.version else None)


@router.get("/")
def front(contest: ThisContest, request: Request) -> Response:
    about, ladder = api.about(contest), api.standings(contest)
    rows = [_as_row(rung) for rung in ladder.standings]
    return page(contest, "ladder.html", about=about, ladder=ladder, rows=rows, address=_address(request))


@router.get("/leagues")
def leagues(contest: ThisContest, before: Before = None) -> Response:
    return page(contest, "leagues.html", leagues=api.leagues(contest, before))


@router.get("/leagues/{league}")
def results(contest: ThisContest, league: Number) -> Response:
    found = api.results(contest, league)
    return page(contest, "league.html", links=_links_in(league, found.has_replays), league=found)


@router.get("/leagues/{league}/games/{game}")
def replay(contest: ThisContest, league: Number, game: Number) -> Response:
    with contest.database() as database, archive.league_store(contest, database, league, game) as store:
        film = replay_data(store, game)
    return page(contest, "ladder-replay.html", links=_links_in(league), league=league, replay=film)


@router.get("/finals/{name:path}")
def finals(contest: ThisContest, name: str) -> Response:
    """The report that `doubloon contest finals` wrote. Nothing else of the finals' folder is served."""
    file = contest.report / (name or "index.html")
    if _IN_A_REPORT.fullmatch(name or "index.html") and _has_final_report(contest) and file.is_file():
        return FileResponse(file)
    if name:
        raise NotFound("The report of the finals has no such page.")
    with contest.database() as database:
        return page(contest, "finals.html", about=api.about(contest), begun=contest.is_pinned(database))


@router.get("/assets/{name}")
def asset(name: str) -> Response:
    if name not in _ASSETS:
        raise NotFound("There is no such file.")
    return FileResponse(_ASSETS[name], headers={"Cache-Control": "max-age=600"})


@router.get(f"{api.PREFIX}/docs")
def reference(contest: ThisContest, request: Request) -> Response:
    routes, shapes = describe(request.app.openapi())
    return page(contest, "api.html", routes=routes, shapes=shapes, address=_address(request))


@router.get("/sign-in")
def ask_for_token(contest: ThisContest) -> Response:
    return page(contest, "sign-in.html", message=None)


@router.post("/sign-in")
async def sign_in(contest: ThisContest, request: Request) -> Response:
    body = await metered(request, 1000, "That is too long for a token.").body()
    token = parse_qs(body.decode(errors="replace")).get("token", [""])[0].strip()

    def check() -> None:
        with contest.database() as database:
            holder_of(database, token)

    await run_in_threadpool(check)
    response = RedirectResponse("/me", 303)
    secure = request.url.scheme == "https"
    response.set_cookie(
        cookie_name(contest), token, SIGNED_IN_SECONDS, secure=secure, httponly=True, samesite="lax"
    )
    return response


@router.post("/sign-out")
def sign_out(contest: ThisContest) -> Response:
    response = RedirectResponse("/", 303)
    response.delete_cookie(cookie_name(contest), httponly=True)
    return response


@router.get("/me")
def account(contest: ThisContest, entrant: Visitor, request: Request, before: Before = None) -> Response:
    return page(
        contest,
        "account.html",
        account=api.account(contest, entrant),
        about=api.about(contest),
        may_choose=not entrant.disqualified,
        played_finals=entrant.version and _has_final_report(contest),
        leagues=api.own_leagues(contest, entrant, before),
        address=_address(request),
    )


@router.post("/me/submissions")
async def upload(request: Request, entrant: Visitor) -> Response:
    uploads: Uploads = request.app.state.uploads
    submission = await uploads.take(request, entrant)
    return RedirectResponse(f"/me/submissions/{submission.id}", 303)


@router.get("/me/submissions/{submission}")
def verdict(contest: ThisContest, entrant: Visitor, submission: Number) -> Response:
    return page(contest, "submission.html", submission=api.verdict(contest, entrant, submission))


@router.post("/me/versions/{version}/activate")
def activate(contest: ThisContest, entrant: Visitor, version: Number) -> Response:
    api.activate(contest, entrant, version)
    return RedirectResponse("/me", 303)


@router.get("/me/leagues/{league}")
def own_record(contest: ThisContest, entrant: Visitor, league: Number) -> Response:
    record = api.own_record(contest, entrant, league)
    return page(contest, "record.html", links=_links_in(league), record=record)


@router.get("/me/finals")
def own_finals(contest: ThisContest, entrant: Visitor) -> Response:
    return page(contest, "record.html", record=api.own_finals(contest, entrant))
