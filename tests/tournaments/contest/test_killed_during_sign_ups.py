from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from itertools import count

import pytest

from doubloon_tournaments.contest import entrants, people
from tests.commands import wait_until
from tests.tournaments.contest.browsers import Browser, set_top_level
from tests.tournaments.contest.contests import make_contest, serving, zipped


@pytest.mark.slow
def test_a_kill_amid_sign_ups_and_uploads_loses_nothing_acknowledged_and_leaves_nothing_half_made(tmp_path):
    contest = make_contest(tmp_path / "cup", games_per_hour=0)
    set_top_level(contest.folder, registration="open")
    numbers, cookies, uploads = count(), {}, {}

    def enter_until_killed(server):
        with suppress(OSError, HTTPException):
            while True:
                browser, name = Browser(server, address="192.0.2.1"), f"person {next(numbers)}"
                assert browser.sign_up(name).status == 303
                cookies[name] = browser.cookie
                token = browser.new_token()
                uploads[token] = server.upload(token, zipped({"notes.txt": name})).json["id"]

    for enough in 4, 12:
        with ThreadPoolExecutor(4) as threads, serving(contest.folder) as server:
            running = [threads.submit(enter_until_killed, server) for _ in range(4)]
            wait_until(lambda enough=enough: len(uploads) >= enough)
            server.process.kill()
        for thread in running:
            thread.result()

    with serving(contest.folder) as server:
        assert all(Browser(server, cookie, "192.0.2.1").is_signed_in for cookie in cookies.values())
        assert Browser(server).sign_in(next(reversed(cookies))).status == 303
        for token, submission in uploads.items():
            assert server.request(f"/api/v1/submissions/{submission}", token).status == 200
    with contest.database() as database:
        memberships = {person.name: person.entrant_id for person in people.people(database)}
        assert memberships == {team.name: team.id for team in entrants.entrants(database)}
        assert database.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
