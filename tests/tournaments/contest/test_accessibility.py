"""Checks the pages of a contest, behind nginx, with axe, at a phone's width and by keyboard."""

import re

import pytest
from playwright.sync_api import expect

from doubloon_server.progress import RunObserver
from doubloon_tournaments.contest import finals
from doubloon_tournaments.contest.web.cookies import cookie_name
from tests.accessibility import accessibility_problems, follow, tab_to
from tests.browser import chromium, watched_page
from tests.tournaments.contest.browsers import set_top_level
from tests.tournaments.contest.contests import change_settings
from tests.tournaments.contest.test_every_route import EXPECTED, PATHS, ROLES, served_site

pytestmark = [pytest.mark.slow, pytest.mark.node]

NOT_PAGES = re.compile(r"/api/v1/(?!docs)|/assets/|/start/|/metrics")


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def site(tmp_path_factory, pool):
    with served_site(tmp_path_factory.mktemp("accessibility") / "cup", pool, nginx=True) as site:
        set_top_level(site.contest.folder, registration="open", team_size=2)
        yield site


def pages_of(expectations):
    """Yields the path of each page, with the first role that may see it."""
    for route, answers in expectations.items():
        method, pattern = route.split()
        if method == "GET" and 200 in answers and not NOT_PAGES.match(pattern):
            yield PATHS.get(pattern) or re.sub(r"\{\w+\}", "1", pattern), ROLES[answers.index(200)]


def assert_accessible(browser, site, pages):
    problems, url = [], site.server.url
    with watched_page(browser, url) as page:
        for path, role in pages:
            page.context.clear_cookies()
            if session := site.credential(role):
                page.context.add_cookies([{"name": cookie_name(site.contest), "value": session, "url": url}])
            assert page.goto(url + path).url == url + path
            problems += accessibility_problems(page)
    assert not problems, "\n".join(problems)


def test_every_page_of_an_open_contest_is_accessible(browser, site):
    assert_accessible(browser, site, pages_of(EXPECTED))


@pytest.fixture(scope="module")
def revealed(site, pool):
    change_settings(site.contest.folder, deadline="2001-01-01T00:00:00Z")
    finals.run_finals(site.contest, pool, RunObserver())
    assert site.post("/admin/finals", action="reveal", sure="on").status == 303
    site.server.wait_until(lambda: site.get("/finals/index.html").status == 200)
    return site


def test_the_pages_that_the_finals_add_are_accessible(browser, revealed):
    public = [(path, "visitor") for path in ("/", "/watch", "/finals/", "/finals/bots/0.html")]
    assert_accessible(browser, revealed, [*public, ("/admin/finals/result", "organizer")])


def test_a_spectator_watches_the_finals_and_looks_up_a_game_by_keyboard(browser, revealed):
    with watched_page(browser, revealed.server.url) as page:
        page.goto(revealed.server.url)
        follow(page, page.get_by_role("link", name="Watch the games"))
        follow(page, page.get_by_role("link", name="Game 1", exact=True))
        expect(page.get_by_label("Hide the result")).to_be_checked()
        page.keyboard.press("End")
        expect(page.locator("#middle")).to_have_text("Game over")

        follow(page, page.get_by_role("link", name="Finals", exact=True))
        follow(page, page.get_by_role("link", name="Games", exact=True))
        tab_to(page, page.get_by_label("Game number"))
        page.keyboard.type("2")
        expect(page.get_by_role("status")).to_have_text("1 game matches.")
        follow(page, page.get_by_role("link", name="Game 2", exact=True))
        expect(page.get_by_role("heading", level=1)).to_contain_text("Game 2")
