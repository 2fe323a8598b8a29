"""Tests reports in real Chromium, from disk and from a server with a strict content security policy."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from doubloon_rules.playback import Playback
from doubloon_tournaments.report.site import write_report
from doubloon_tournaments.store import Store
from tests.browser import chromium, watched_page
from tests.tournaments.report.stores import EVERY_VARIANT, HOSTILE_NAMES, league

STEP_TO_THE_END = """() => {
    const slider = document.getElementById("slider"), moves = new Set();
    for (let step = 0; step < slider.max; step++) {
        document.getElementById("forward").click();
        moves.add(document.getElementById("link").textContent);
        const shown = document.querySelector(".viewer").textContent;
        if (/undefined|null|NaN|object/.test(shown)) throw Error(shown);
    }
    return moves.size;
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("reports")
    league(
        home / "king",
        "skull-king",
        8,
        EVERY_VARIANT | {"rounds": [1, 6]},
        names=HOSTILE_NAMES,
        faults={1: 20},
    )
    league(home / "ghost", "skull-king", 2, {"rounds": [2, 3]})
    league(home / "skull", "skull", 3)
    for folder in home.iterdir():
        with Store.open(folder) as store:
            write_report(store, None, 8)
    return home


@pytest.fixture
def page(browser, home):
    with watched_page(browser, home.as_uri()) as opened:
        yield opened


def visit(page, home, name, address):
    page.goto(f"{home.as_uri()}/{name}/report/{address}")


def stored(home, name, game=1):
    with Store.open(home / name) as store:
        return store.games.record(game)


def numbers(page, selector):
    return [int(text.replace("\N{MINUS SIGN}", "-")) for text in page.locator(selector).all_inner_texts()]


def hands(page):
    return page.locator(".seat").evaluate_all(
        "seats => seats.map(s => [...s.querySelectorAll('.card')].map(c => c.ariaLabel))"
    )


@pytest.mark.parametrize("name", ["king", "ghost", "skull"])
def test_stepping_through_a_game_ends_at_the_stored_scores(page, home, name):
    record = stored(home, name)
    visit(page, home, name, "games/1.html")
    assert page.evaluate(STEP_TO_THE_END) == len(record.moves)
    scores = [result.score for result in record.results]
    assert numbers(page, ".seat .score") == numbers(page, "#sheet tfoot td") == scores
    assert numbers(page, "#narration .chip") == [
        seat for seat, result in enumerate(record.results) if result.wins
    ]


def test_a_seat_is_shown_its_own_cards_and_no_others(page, home):
    playback = Playback(stored(home, "ghost"))
    first, second = ([str(card) for card in playback.table.game.view(seat).hand] for seat in (0, 1))
    visit(page, home, "ghost", "games/1.html#move=1")
    assert hands(page)[:2] == [first, second]
    assert "It is" in page.inner_text("#narration")
    page.select_option("#viewpoint", "1")
    assert hands(page) == [["face down"] * 2, second, ["face down"] * 2]
    assert "It is" not in page.inner_text("#narration")
    assert page.locator(".seat .badge").all_inner_texts() == ["sealed bid", "took 0"]


def test_a_skull_seat_cannot_see_into_other_stacks(page, home):
    visit(page, home, "skull", "games/1.html#move=3&seat=2")
    first, second, own = hands(page)
    assert first == second == ["face down"] * 4
    assert sorted(own) == ["flower", "flower", "flower", "skull"]


def test_the_keyboard_slider_and_address_move_through_a_game(page, home):
    visit(page, home, "ghost", "games/1.html#move=junk&seat=9")
    for key, move in ("ArrowRight", 1), ("Shift+ArrowRight", 6), ("End", 14), ("Home", 0), ("ArrowLeft", 0):
        page.keyboard.press(key)
        assert page.inner_text("#link") == f"Move {move} of 14"
    page.fill("#slider", "7")
    narration = page.inner_text("#narration")
    assert "takes the trick" in narration
    page.wait_for_url("**#move=4&step=1")
    page.reload()
    assert page.inner_text("#narration") == narration


def test_play_goes_on_until_it_is_paused(page, home):
    page.clock.install(time=0)
    visit(page, home, "ghost", "games/1.html")
    page.clock.pause_at(10_000)
    page.keyboard.press("Space")
    page.clock.run_for(4000)
    page.keyboard.press("Space")
    reached = page.input_value("#slider")
    page.clock.run_for(4000)
    assert int(page.input_value("#slider")) == int(reached) > 2


def test_another_seating_opens_at_the_same_round_with_the_same_cards(page, home):
    visit(page, home, "ghost", "games/1.html#round=2&seat=0")
    cards = hands(page)
    page.click("#seatings a")
    page.wait_for_url("**/2.html#*")
    assert hands(page) == cards


def test_hostile_names_stay_text_and_fit_a_phone(browser, home):
    with watched_page(browser, home.as_uri(), viewport={"width": 360, "height": 740}) as page:
        for address in "index.html", "bots/4.html", "games.html", "games/1.html#move=20":
            visit(page, home, "king", address)
            assert set(page.locator("main bdi").all_text_contents()) >= set(HOSTILE_NAMES)
            assert page.locator("main img").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
        assert page.inner_text("#narration .badge") == "timeout"


class StrictHandler(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Content-Security-Policy", "default-src 'self'; require-trusted-types-for 'script'")
        super().end_headers()


def test_a_report_works_under_any_path_of_a_strict_host(browser, home):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(StrictHandler, directory=home)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}/ghost/report/"
        try:
            with watched_page(browser, site) as page:
                page.goto(site)
                page.click(".standings tbody tr:last-child a")
                page.click("#worst a")
                page.wait_for_selector(".seat .card")
                assert page.input_value("#viewpoint") != ""
        finally:
            server.shutdown()
