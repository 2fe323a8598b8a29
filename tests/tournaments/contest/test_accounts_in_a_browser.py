import pytest
from playwright.sync_api import expect

from tests.browser import chromium, watched_page
from tests.commands import write_bot
from tests.tournaments.contest.browsers import PASSWORD, set_top_level
from tests.tournaments.contest.contests import make_contest, serving


def type_and_send(page, first_label, *values):
    """Fills in consecutive fields and sends their form, with the keyboard alone."""
    page.get_by_label(first_label).focus()
    for value in values[:-1]:
        page.keyboard.insert_text(value)
        page.keyboard.press("Tab")
    page.keyboard.insert_text(values[-1])
    with page.expect_navigation():
        page.keyboard.press("Enter")


@pytest.mark.slow
def test_two_people_form_a_team_and_one_is_signed_out_before_an_upload(tmp_path):
    contest = make_contest(tmp_path / "cup", games_per_hour=0)
    set_top_level(contest.folder, registration="code", registration_code="blue ship", team_size=2)
    with (
        serving(contest.folder, nginx=True) as server,
        chromium() as browser,
        watched_page(browser, server.url) as ada,
    ):
        ada.goto(f"{server.url}/account")
        ada.get_by_role("main").get_by_role("link", name="sign up").click()
        type_and_send(ada, "Your name", "ada", PASSWORD, "Oslo", "Blue Ship")
        expect(ada).to_have_url(f"{server.url}/account")
        link = ada.get_by_text("/sign-up?join=").inner_text()
        ada.get_by_role("button", name="Make a new token").click()
        assert server.request("/api/v1/me", ada.locator("#new-token").inner_text()).json["name"] == "Oslo"

        # This page is not watched, since a browser logs a refused form as an error.
        bob = browser.new_page()
        bob.goto(link)
        type_and_send(bob, "Your name", "bob", PASSWORD)
        expect(bob.get_by_role("heading", level=1)).to_have_text("Oslo")
        bob.context.clear_cookies()
        bob.get_by_label("Choose a .py file").set_input_files(write_bot(tmp_path / "bot.py"))
        bob.get_by_role("button", name="Submit", exact=True).click()
        expect(bob.get_by_role("alert")).to_contain_text("your upload was not received")
        type_and_send(bob, "Your name", "bob", PASSWORD)
        expect(bob).to_have_url(f"{server.url}/me")
