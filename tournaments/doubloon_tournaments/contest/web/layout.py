"""What every page of a contest shares: the templates, the menu, the footer and the static files."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from fastapi import Request, Response
from fastapi.responses import HTMLResponse

from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.contest.settings import format_deadline
from doubloon_tournaments.contest.web.markdown import render_markdown
from doubloon_tournaments.report import pages as report_pages

LINKS = report_pages.Links(
    home="/",
    assets="/assets/",
    bot=lambda name: None,
    game=lambda game: None,
    menu=(("Standings", "/"), ("Games", "/leagues"), ("Finals", "/finals/"), ("Your bot", "/me")),
    more_styles=("contest.css",),
)
ASSETS = report_pages.ASSETS | {file.name: file for file in Path(__file__).with_name("assets").iterdir()}
_templates = report_pages.environment(Path(__file__).with_name("templates"))
_templates.filters["markdown"] = render_markdown


def page(
    contest: Contest, template: str, status: int = 200, links: report_pages.Links = LINKS, **values: Any
) -> Response:
    """Renders a template as a response, with the values that every page needs."""
    settings = contest.settings
    values.update(site=settings.name, setup=settings.setup, deadline=format_deadline(settings.deadline))
    return HTMLResponse(_templates.get_template(template).render(values, links=links), status)


def links_in(league: int, has_replays: bool = True) -> report_pages.Links:
    """Returns the links of a page about one ladder league."""
    return replace(LINKS, game=lambda game: f"/leagues/{league}/games/{game}" if has_replays else None)


def base_url(request: Request) -> str:
    """Returns the contest's address as the visitor reaches it, without a slash at the end."""
    return str(request.base_url).rstrip("/")
