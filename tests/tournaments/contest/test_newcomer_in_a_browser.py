"""One contest as a newcomer and a spectator see it, from an empty ladder to the revealed finals."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from doubloon_server.progress import RunObserver
from doubloon_tournaments.contest import finals_report
from doubloon_tournaments.contest.finals import run_finals
from tests.browser import chromium, watched_page
from tests.commands import TIMEOUT, write
from tests.tournaments.contest.contests import change_settings, make_contest, serving


@pytest.mark.slow
def test_a_newcomer_with_only_a_browser_is_rated_and_a_spectator_sees_who_won(tmp_path, pool):
    contest = make_contest(tmp_path / "cup", games_per_hour=1, games_per_bot="2\nhold = true")
    change_settings(contest.folder, seats='2\nregistration = "open"')

    def click(name, role="link"):
        page.get_by_role(role, name=name).first.click()

    def sees(text):
        expect(page.locator("main")).to_contain_text(text, timeout=TIMEOUT * 1000)

    with serving(contest.folder) as server, chromium() as browser, watched_page(browser, server.url) as page:
        page.goto(server.url)
        sees("Nobody is rated yet")
        assert page.locator(".ticks").count() == 0
        click("Rules")
        expect(page.locator(".deck svg")).to_have_count(9)

        click("Start")
        with page.expect_download() as download:
            click("Download the example")
        talks = (
            download.value.path().read_text().replace("return cards[-1]", "return print('HI') or cards[-1]")
        )
        click("Sign up")
        page.locator("[name=name]").fill("ada")
        page.locator("[name=password]").fill("three random words")
        page.locator("[name=password]").press("Enter")
        click("Your bot")
        field = page.get_by_label("Choose a .py file")
        field.set_input_files(write(tmp_path / "large.py", "#" * 2_000_000))
        assert "larger than the limit" in field.evaluate("field => field.validationMessage")
        field.set_input_files(write(tmp_path / "talks.py", talks))
        double_tap = "button => { button.click(); return button.disabled }"
        assert page.get_by_role("button", name="Submit").evaluate(double_tap)
        sees("It is version 1, your active one.")
        server.wait_until(lambda: server.row("ada")["elo"])
        click("Follow its rating")
        sees("Rating over time")

        click("Your bot")
        click("Your log")
        click("Game 2")
        move = page.locator("#log a").last
        move.click()
        expect(page.locator("#log .now")).to_have_text(f"{move.text_content()} HI")
        expect(page.locator("#link")).to_contain_text(move.text_content())
        for seat in "01":
            page.locator("#viewpoint").select_option(seat)
            sees(f"--seat {seat} --bot")

        # The page of a submission that waits, after signing out in another tab.
        page.clock.install()
        page.route("**/me/submissions/1", still_waiting, times=1)
        page.goto(f"{server.url}/me/submissions/1")
        page.context.request.post(f"{server.url}/sign-out")
        page.clock.fast_forward(2000)
        page.wait_for_url("**/sign-in?next=/me/submissions/1")

        page.goto(server.url)
        sees("Entries are open")
        change_settings(contest.folder, deadline=(datetime.now(UTC) - timedelta(seconds=1)).isoformat())
        run_finals(contest, pool, RunObserver())
        page.clock.fast_forward(15_000)
        sees("Entries are closed")
        assert page.locator(".medal, .winners").count() == 0
        with contest.database() as database:
            finals_report.reveal(contest, database)
        page.clock.fast_forward(15_000)
        expect(page.locator(".winners")).to_contain_text("Winner of the finals ada")

        click("Watch the games")
        click("Game 1")
        expect(page.get_by_label("Hide the result")).to_be_checked()
        expect(page.locator("#seatings")).to_be_hidden()


def still_waiting(route):
    """Has the page ask again, as it does until the check is over."""
    response = route.fetch()
    route.fulfill(response=response, body=response.text().replace('data-seconds=""', 'data-seconds="2"'))
