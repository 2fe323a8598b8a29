"""What every page of a contest shares: the templates, the menu, the footer and the static files."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import HTMLResponse

from doubloon_tournaments.contest.failure_summary import failure_summary, for_entrant
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.contest.league_queries import League
from doubloon_tournaments.contest.organizer_pages import FRONT_PAGE, markdown_pages
from doubloon_tournaments.contest.settings import format_deadline
from doubloon_tournaments.contest.web.markdown import Article, highlighted, read_article, render_markdown
from doubloon_tournaments.report import pages as report_pages


def entrant_address(name: str) -> str:
    """Returns the address of an entrant's or a house bot's page."""
    return f"/entrants/{quote(name, safe='')}"


def _link_from_pages_folder(target: str) -> str:
    """Makes a relative link start from /pages/, since index.md and the news are shown at other addresses."""
    return target if re.match(r"[/#]|[\w+.-]+:", target) else f"/pages/{target}"


LINKS = report_pages.Links(
    home="/",
    assets="/assets/",
    bot=entrant_address,
    game=lambda game: None,
    menu=(
        ("Standings", "/"),
        ("Start", "/start"),
        ("Rules", "/rules"),
        ("Games", "/leagues"),
        ("Finals", "/finals/"),
        ("Your bot", "/me"),
    ),
    more_styles=("contest.css", "prose.css"),
)
ASSETS = report_pages.ASSETS | {file.name: file for file in Path(__file__).with_name("assets").iterdir()}
_templates = report_pages.environment(Path(__file__).with_name("templates"))
_templates.filters.update(
    markdown=partial(render_markdown, resolve_link=_link_from_pages_folder), highlighted=highlighted
)
_templates.filters.update(failure_summary=failure_summary, for_entrant=for_entrant)


def page(
    contest: Contest, template: str, status: int = 200, links: report_pages.Links = LINKS, **values: Any
) -> Response:
    """Renders a template as a response, with the values that every page needs."""
    settings = contest.settings
    values.update(site=settings.name, setup=settings.setup, deadline=format_deadline(settings.deadline))
    values.update(contact=settings.contact, organizer_menu=_organizer_menu(contest))
    return HTMLResponse(_templates.get_template(template).render(values, links=links), status)


def _organizer_menu(contest: Contest) -> list[tuple[str, str]]:
    pages = ((name, text) for name, text in markdown_pages(contest).items() if name != FRONT_PAGE)
    return [(organizer_title(name, text), f"/pages/{quote(name)}") for name, text in pages]


def organizer_title(name: str, text: str) -> str:
    """Returns the title of one of the organizer's pages. Without a heading, it is called after its file."""
    return organizer_article(text).title or re.sub("[-_]", " ", name).capitalize()


@lru_cache(maxsize=256)
def organizer_article(text: str, top_level: int = 2) -> Article:
    """Renders one of the organizer's pages."""
    return read_article(text, _link_from_pages_folder, top_level=top_level)


def links_in(league: League) -> report_pages.Links:
    """Returns the links of a page about one ladder league, in which bots have names such as "ada v2"."""
    owners = {bot.bot: bot.owner or bot.bot for bot in league.bots}
    return replace(
        LINKS,
        bot=lambda name: entrant_address(owners.get(name, name)),
        game=lambda game: f"/leagues/{league.id}/games/{game}" if league.has_replays else None,
    )


def base_url(request: Request) -> str:
    """Returns the contest's address as the visitor reaches it, without a slash at the end."""
    return str(request.base_url).rstrip("/")
