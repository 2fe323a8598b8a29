"""Tests reports in real Chromium, from disk and from a server with a strict content security policy."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from doubloon_rules.playback import Playback
from doubloon_tournaments.report.site import write_report
from doubloon_tournaments.store import Store
from tests.accessibility import PHONE, accessibility_problems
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

LOWEST_EDGE_OF_THE_TABLE = """() => {
    let lowest = 0;
    for (let step = 0; step < document.getElementById("slider").max; step++) {
        document.getElementById("forward").click();
        lowest = Math.max(lowest, document.querySelector(".felt").getBoundingClientRect().bottom);
    }
    return lowest;
}"""
LAST_LETTER_IS_SEEN = """names => names.map(name => {
    name.scrollIntoView({block: "center"});
    const texts = document.createTreeWalker(name, NodeFilter.SHOW_TEXT), range = new Range();
    const last = texts.lastChild();
    range.setStart(last, last.length - 1);
    range.setEnd(last, last.length);
    const {x, y, width, height} = range.getBoundingClientRect();
    return name.contains(document.elementFromPoint(x + width / 2, y + height / 2));
})"""
ROOM_BESIDE_A_LONG_SCORE = """cell => {
    cell.textContent = doubloon.figure(-220);
    const text = new Range();
    text.selectNodeContents(cell);
    return cell.getBoundingClientRect().width - text.getBoundingClientRect().width;
}"""
SIMILAR_NAMES = ["University of Oslo, Informatics A", "University of Oslo, Informatics B"]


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
    league(home / "skull", "skull", 3, names=[*SIMILAR_NAMES, "c"], faults={2: 4})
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


def test_a_click_on_a_round_counts_though_the_game_moves_on_during_it(page, home):
    page.clock.install(time=0)
    visit(page, home, "ghost", "games/1.html")
    page.clock.pause_at(10_000)
    page.click("#play")
    page.hover("#sheet tbody tr:last-child a")
    page.mouse.down()
    page.clock.run_for(2000)
    page.mouse.up()
    expect(page.locator("#link")).to_have_text("Move 6 of 14")
    page.keyboard.press("ArrowRight")
    page.click("#sheet tbody tr:last-child a")
    expect(page.locator("#link")).to_have_text("Move 6 of 14")


def test_space_plays_after_a_click_and_presses_a_button_that_was_reached_by_keyboard(page, home):
    page.clock.install(time=0)
    visit(page, home, "ghost", "games/1.html")
    page.clock.pause_at(10_000)
    for clicked in "#forward", "#hide-result":
        page.click(clicked)
        page.keyboard.press("Space")
        assert page.get_attribute("#play", "aria-pressed") == "true"
        page.keyboard.press("Space")
    assert page.is_checked("#hide-result")
    page.click("#forward")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert "Game over" in page.inner_text("#middle")


def test_a_new_address_is_not_overwritten_by_the_previous_move(page, home):
    # The page's timer is held back, and then runs between the change of address and its event.
    page.add_init_script("window.setTimeout = (callback) => { window.dueTimer = callback; }")
    visit(page, home, "ghost", "games/1.html#move=2")
    page.evaluate("() => { location.hash = '#move=9'; dueTimer(); }")
    expect(page.locator("#link")).to_have_text("Move 9 of 14")


def test_a_hidden_result_leaves_no_hint_of_how_or_when_the_game_ends(page, home):
    visit(page, home, "skull", "games/1.html#move=2&result=hidden")
    assert page.inner_text("#link") == "Move 2"
    assert page.locator("#sheet tbody tr:visible").count() == 1
    assert page.is_hidden("#slider")
    assert page.is_hidden("#seatings")
    page.keyboard.press("Shift+ArrowRight")
    assert page.locator("#sheet tbody tr:visible").count() == 2
    assert page.get_attribute("#link", "href").endswith("&result=hidden")
    page.uncheck("#hide-result")
    assert page.locator("#sheet tbody tr:visible").count() > 2
    assert page.is_visible("#slider")
    assert page.is_visible("#seatings")


@pytest.mark.slow
def test_eight_seats_fit_a_laptop_and_a_phone_at_every_move(page, home):
    page.set_viewport_size({"width": 1280, "height": 800})
    visit(page, home, "king", "games/1.html")
    assert page.evaluate(LOWEST_EDGE_OF_THE_TABLE) <= 800
    page.set_viewport_size({"width": 390, "height": 844})
    page.keyboard.press("Home")
    page.locator(".stage").evaluate("stage => stage.scrollIntoView()")
    assert page.evaluate(LOWEST_EDGE_OF_THE_TABLE) <= 844


def test_the_totals_of_eight_seats_do_not_run_together(page, home):
    page.set_viewport_size({"width": 1280, "height": 800})
    visit(page, home, "king", "games/1.html")
    assert page.locator("#sheet tfoot td").first.evaluate(ROOM_BESIDE_A_LONG_SCORE) >= 3


@pytest.mark.parametrize("address", ["games/1.html", "index.html", "bots/2.html", "games.html"])
def test_names_that_differ_only_at_the_end_can_be_told_apart_on_a_phone(page, home, address):
    page.set_viewport_size(PHONE)
    visit(page, home, "skull", address)
    names = page.locator("main bdi:visible", has_text="University")
    names.first.wait_for()
    assert set(names.evaluate_all(LAST_LETTER_IS_SEEN)) == {True}


def test_faults_stay_in_the_standings_on_a_phone(page, home):
    page.set_viewport_size(PHONE)
    visit(page, home, "skull", "index.html")
    assert page.inner_text(".standings").count("1 fault") == 1


def test_another_seating_opens_at_the_same_round_with_the_same_cards(page, home):
    visit(page, home, "ghost", "games/1.html#round=2&seat=0")
    cards = hands(page)
    page.click("#seatings a")
    page.wait_for_url("**/2.html#*")
    assert hands(page) == cards


def test_hostile_names_stay_text_and_fit_a_phone(browser, home):
    with watched_page(browser, home.as_uri(), viewport=PHONE) as page:
        for address in "index.html", "bots/4.html", "games.html", "replays.html", "games/1.html#move=20":
            visit(page, home, "king", address)
            page.wait_for_selector("main .name")
            assert set(page.locator("main bdi").all_text_contents()) >= set(HOSTILE_NAMES)
            assert page.locator("main img").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
        assert page.inner_text("#narration .badge") == "timeout"


@pytest.mark.slow
@pytest.mark.node
@pytest.mark.parametrize("address", ["index.html", "games.html?fault=any", "games/2.html#move=999"])
def test_a_report_with_faults_is_accessible_from_disk(page, home, address):
    visit(page, home, "skull", address)
    page.wait_for_selector("main .name")
    assert accessibility_problems(page) == []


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
                page.get_by_role("link", name="Games").click()
                expect(page.get_by_role("status")).to_contain_text("2 games match")
        finally:
            server.shutdown()
