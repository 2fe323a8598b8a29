"""The pages that tell a newcomer how to take part: the start, the rules, the docs and the organizer's own."""

from __future__ import annotations

from dataclasses import replace
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, RedirectResponse

from doubloon_tournaments.contest import organizer_pages
from doubloon_tournaments.contest.distribution import WHEEL_NAME, own_wheel
from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.contest.news import announcements
from doubloon_tournaments.contest.starters import FOLDER, Starter, offered_starters
from doubloon_tournaments.contest.web import api, docs
from doubloon_tournaments.contest.web.dependencies import ThisContest
from doubloon_tournaments.contest.web.layout import base_url, organizer_article, organizer_title, page
from doubloon_tournaments.presentation.registry import PRESENTATIONS

router = APIRouter(include_in_schema=False)


@router.get("/start")
def start(contest: ThisContest, request: Request, language: str = "python") -> Response:
    """Shows the steps from installing to a rated bot, with the starter in the chosen language."""
    return page(
        contest,
        "start.html",
        about=api.about(contest),
        settings=contest.settings,
        starter=_starter(contest, language),
        starters=offered_starters(contest).values(),
        toolchains=api.toolchains(contest).toolchains,
        wheel=WHEEL_NAME,
        address=base_url(request),
    )


@router.get("/start/{name}")
def download(contest: ThisContest, name: str) -> Response:
    """Serves the wheel, a starter as LANGUAGE.zip, or the Python starter's one necessary file."""
    if name == WHEEL_NAME:
        return _attachment(own_wheel(), name, "application/zip")
    if name.endswith(".whl"):
        raise NotFound(f"This contest now runs {WHEEL_NAME}. The Start page has the command to install it.")
    if name == "bot.py":
        return _attachment(_starter(contest, "python").code.encode(), name, "text/x-python")
    return _attachment(
        _starter(contest, name.removesuffix(".zip")).as_zip(), f"{FOLDER}.zip", "application/zip"
    )


def _starter(contest: Contest, language: str) -> Starter:
    starters = offered_starters(contest)
    if language not in starters:
        raise NotFound(f"This contest has no such starter. It has these: {', '.join(starters)}.")
    return starters[language]


def _attachment(content: bytes, name: str, media_type: str) -> Response:
    return Response(content, 200, {"Content-Disposition": f'attachment; filename="{name}"'}, media_type)


@router.get("/rules")
def rules(contest: ThisContest) -> Response:
    """Shows the game's rules as this contest plays it, with its clocks and faults."""
    settings = contest.settings
    guide = PRESENTATIONS[settings.setup.game].rules_guide(settings.setup)
    return page(
        contest,
        "rules.html",
        guide=guide,
        game=docs.game_rules(settings.setup, guide),
        faults=docs.faults_and_clocks(settings.conditions.limits),
        limits=settings.conditions.limits,
    )


@router.get("/docs/{name}")
def doc(contest: ThisContest, name: str) -> Response:
    """Shows a page of Doubloon's docs, such as the SDK's reference."""
    others = [(docs.doc(other).title, f"/docs/{other}") for other in docs.DOCS if other != name]
    return page(contest, "article.html", article=docs.doc(name), others=others)


@router.get("/pages/{name}")
def organizer_page(contest: ThisContest, name: str) -> Response:
    """Shows one of the organizer's pages, or serves a picture or PDF from their folder."""
    if file := organizer_pages.attachment(contest, name):
        return FileResponse(file, headers={"Cache-Control": "max-age=600"})
    # The pages link to each other by their files' names.
    stem, pages = name.removesuffix(".md"), organizer_pages.markdown_pages(contest)
    if stem not in pages:
        raise NotFound("The organizer has no such page.")
    if stem == organizer_pages.FRONT_PAGE or stem != name:
        return RedirectResponse("/" if stem == organizer_pages.FRONT_PAGE else f"/pages/{quote(stem)}", 303)
    article = replace(organizer_article(pages[name]), title=organizer_title(name, pages[name]))
    return page(contest, "article.html", article=article, others=())


@router.get("/news")
def news(contest: ThisContest) -> Response:
    """Lists the organizer's announcements."""
    with contest.database() as database:
        return page(contest, "news.html", announcements=announcements(database))
