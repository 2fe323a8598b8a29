import json

import pytest
from playwright.sync_api import expect

from doubloon_tournaments.contest import entrants
from tests.browser import chromium, watched_page
from tests.commands import TIMEOUT, write_bot
from tests.tournaments.contest.contests import make_contest, serving, zipped

NAME = "<i>ada</i> 🏴"


@pytest.mark.slow
def test_an_entrant_signs_in_uploads_goes_back_and_watches_a_game(tmp_path):
    contest = make_contest(tmp_path / "cup", games_per_hour=1)
    with contest.database() as database:
        token = entrants.invite(contest, database, NAME)[1]
    first = write_bot(tmp_path / "first.py", top="print('<b>ahoy</b>')")
    second = tmp_path / "second.zip"
    second.write_bytes(zipped({"mine/bot.py": write_bot(tmp_path / "second.py").read_text()}))

    def upload(file):
        page.get_by_role("navigation").get_by_role("link", name="Your bot").click()
        page.get_by_label("Choose a .py file").set_input_files(file)
        page.get_by_role("button", name="Submit").click()

    def sees(text):
        expect(page.locator("main")).to_contain_text(text, timeout=TIMEOUT * 1000)

    with (
        serving(contest.folder, nginx=True) as server,
        chromium() as browser,
        watched_page(browser, server.url) as page,
    ):
        page.goto(server.url)
        page.get_by_role("link", name="Submit a bot").click()
        page.get_by_label("Paste the token").fill(token)
        page.get_by_role("button", name="Use the token").click()
        expect(page.get_by_role("heading", level=1)).to_have_text(NAME)
        assert page.evaluate("document.cookie") == ""

        upload(first)
        sees("It is version 1, your active one.")
        sees("<b>ahoy</b>")
        server.wait_until(lambda: server.row(NAME)["games"])
        upload(second)
        sees("It is version 2, your active one.")
        page.goto(f"{server.url}/me")
        page.get_by_role("button", name="Use v1").click()
        sees("Use v2")
        assert server.row(NAME)["version"] == 1

        page.get_by_role("link", name="Your log").click()
        sees("<b>ahoy</b>")
        page.get_by_role("link", name="All its games").click()
        page.get_by_role("link", name="Watch a game").click()
        page.get_by_role("button", name="To the end").click()
        expect(page.locator("#sheet")).to_contain_text(f"{NAME} v1")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the game").click()
        assert json.loads(download.value.path().read_text())["format"] == "doubloon-game"

        page.goto(f"{server.url}/me")
        page.get_by_role("button", name="Sign out").click()
        sees("Entries are open")
        page.goto(f"{server.url}/me")
        sees("Paste the token")
