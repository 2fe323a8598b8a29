import pytest
from playwright.sync_api import expect

from doubloon_tournaments.contest import entrants, people
from doubloon_tournaments.contest.actions import COMMAND_LINE
from tests.browser import chromium, watched_page
from tests.commands import TIMEOUT
from tests.tournaments.contest.browsers import PASSWORD, Browser, set_top_level
from tests.tournaments.contest.contests import accepted_without_check, change_settings, make_contest, serving


@pytest.mark.slow
def test_an_organizer_runs_a_contest_from_the_first_team_to_the_reveal(tmp_path):
    contest = make_contest(tmp_path / "cup", games_per_hour=0, games_per_bot="2\nhold = true")
    set_top_level(contest.folder, registration="approve")
    with contest.database() as database:
        _, link = people.make_organizer(database, "grace", COMMAND_LINE)

    def go_to(tab):
        page.get_by_role("navigation", name="Organizer").get_by_role("link", name=tab).click()

    def press(button):
        page.get_by_role("button", name=button).press("Enter")

    def sees(text):
        expect(page.locator("main")).to_contain_text(text, timeout=TIMEOUT * 1000)

    with (
        serving(contest.folder, nginx=True) as server,
        chromium() as browser,
        watched_page(browser, server.url) as page,
    ):
        ada = Browser(server)
        ada.sign_up("ada", team="<i>Rude</i>")
        page.goto(server.url + link)
        page.locator("input[type=password]").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Approve or delete 1 new team").click()
        press("Tick those that wait")
        press("Approve the ticked teams")
        sees("Approved <i>Rude</i>.")

        page.get_by_label("The names of the teams").fill("Oslo\nSpam")
        page.get_by_role("button", name="Invite").dblclick()
        assert server.request("/api/v1/me", page.locator(".secrets code").first.inner_text()).status == 200
        page.get_by_label("Tick Spam").check()
        press("Delete the ticked teams")
        press("Delete for good")
        sees("Deleted Spam.")

        page.get_by_role("link", name="<i>Rude</i>").click()
        page.get_by_label("New name").fill("Bergen")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="ada", exact=True).click()
        press("Make a reset link")
        reset = page.locator(".secrets code").inner_text().removeprefix(server.url)
        assert ada.post(reset, password="another long password").status == 303

        go_to("News")
        page.get_by_label("Title").fill("Prizes")
        page.get_by_label("Text, in Markdown").fill("There is **cake**.")
        press("Post")
        sees('Posted the announcement "Prizes".')
        assert "<strong>cake</strong>" in server.request("/news").text

        with contest.database() as database:
            for team in entrants.entrants(database):
                accepted_without_check(contest, database, team)
        go_to("Audit")
        press("Run the audit")
        sees("The same code: Bergen, Oslo")

        change_settings(contest.folder, deadline="2001-01-01T00:00:00Z")
        go_to("Finals")
        page.get_by_label("Entries can never be opened again").check()
        press("Run the finals")
        page.get_by_role("link", name="see the result").click()
        sees("Bergen")
        assert "Bergen" not in server.request("/finals/").text
        go_to("Finals")
        page.get_by_label("The result becomes public").check()
        press("Reveal the finals")
        go_to("Log")
        expect(page.locator(".entry").first).to_contain_text("Revealed the finals. By grace")
        assert "Bergen" in server.request("/finals/").text
