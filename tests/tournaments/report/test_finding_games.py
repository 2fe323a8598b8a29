"""Looks games up in real Chromium, in a report on disk whose lists have many parts."""

import pytest
from playwright.sync_api import expect

from doubloon_tournaments.report import game_lists
from doubloon_tournaments.report.site import write_report
from doubloon_tournaments.store import Store
from tests.browser import chromium, watched_page
from tests.tournaments.report.stores import league

GAMES = 60


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finding") / "league"
    faults = dict.fromkeys(range(2, GAMES, 2), 1)
    league(folder, "skull-king", 3, {"rounds": [1]}, names=list("abcd"), games_per_bot=45, faults=faults)
    with Store.open(folder) as store, pytest.MonkeyPatch.context() as patch:
        patch.setattr(game_lists, "GAMES_PER_PART", 7)
        write_report(store, None, 3)
    return folder


@pytest.fixture(scope="module")
def games(results):
    with Store.open(results) as store:
        return list(store.games.read())


@pytest.fixture(scope="module")
def page(results):
    with chromium() as browser, watched_page(browser, results.as_uri()) as opened:
        yield opened


def assert_lists(page, games):
    assert games
    expect(page.locator("#found .seating > div > :first-child")).to_have_text(
        [f"Game {one.id}" for one in games]
    )


def test_every_game_is_listed_a_page_at_a_time(page, results, games):
    page.goto(f"{results.as_uri()}/report/games.html")
    assert_lists(page, games[:50])
    page.get_by_role("button", name="Show more").press("Enter")
    assert_lists(page, games)
    expect(page.locator("#found .seating").nth(50)).to_be_focused()
    assert page.is_hidden("#more")


def test_a_game_without_a_replay_is_found_by_number_with_its_result_and_a_command(page, results, games):
    game = next(one for one in games[20::2] if not (results / f"report/games/{one.id}.html").exists())
    page.goto(f"{results.as_uri()}/report/games.html?game={game.id}")
    assert_lists(page, [game])
    assert page.locator("script[src^=lists]").count() == 1
    assert page.locator("#found li .name").all_inner_texts() == [seat.bot for seat in game.seats]
    scores = [str(seat.score).replace("-", "\N{MINUS SIGN}") for seat in game.seats]
    assert page.locator("#found li b").all_inner_texts() == scores
    assert page.inner_text("#found code") == f"doubloon replay games.sqlite {game.id}"
    for typed, answer in ("9999", "No game"), ("<b>", "only digits"), (" 7 ", "1 game matches"):
        page.get_by_label("Game number").fill(typed)
        expect(page.get_by_role("status")).to_contain_text(answer)


def test_a_bots_page_leads_to_all_its_faults_and_all_its_games(page, results, games):
    faulted = [game for game in games if any(seat.bot == "b" and seat.fault for seat in game.seats)]
    assert len(faulted) > 5
    page.goto(f"{results.as_uri()}/report/bots/1.html")
    page.get_by_role("link", name=f"{len(faulted)} timeout").click()
    assert_lists(page, faulted)
    page.get_by_label("Fault").select_option("")
    page.reload()
    assert_lists(page, [game for game in games if any(seat.bot == "b" for seat in game.seats)])


def test_a_fault_that_has_a_replay_opens_at_its_move(page, results):
    page.goto(f"{results.as_uri()}/report/games.html?fault=any")
    page.click("#found a[href^='games/']")
    expect(page.locator("#narration")).to_contain_text("forfeits")
