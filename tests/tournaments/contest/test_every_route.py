"""Tries every route of the application as a visitor, an entrant, a rival and an organizer.

The entrant's bot has played one ladder league, in which it printed one secret and faulted with another.
"""

import re
from contextlib import contextmanager
from datetime import UTC, datetime
from urllib.parse import urlencode

import pytest
from fastapi import routing

from doubloon_server.progress import RunObserver
from doubloon_server.tokens import hash_token
from doubloon_tournaments import Results
from doubloon_tournaments.audit.run import run_audit
from doubloon_tournaments.contest import finals, news, people, sessions, submissions
from doubloon_tournaments.contest.actions import recent_actions
from doubloon_tournaments.contest.audit_field import contest_field
from doubloon_tournaments.contest.finals_report import refresh_report
from doubloon_tournaments.contest.versions import admit_house_bots
from doubloon_tournaments.contest.web.app import make_app
from doubloon_tournaments.league import replays
from tests.commands import write
from tests.tournaments.contest.browsers import text_of
from tests.tournaments.contest.contests import (
    accepted_without_check,
    admitter_for,
    change_settings,
    invited,
    make_contest,
    play_next,
    serving,
    zipped,
)

NAME = '<b>Rude</b> "=🏴'
BOT = {
    "top": "# PRIVATE-SOURCE\nprint('PRIVATE-LOG')\nbids = []",
    "bid": "bids.append(1)\nif len(bids) == 2: raise ValueError('PRIVATE-FAULT')",
}
ROLES = "visitor", "entrant", "rival", "organizer"
SIGN_IN = "to the sign-in page"

# Each of these has one answer for each of the roles. The organizer is in no team.
PUBLIC = 200, 200, 200, 200
ABSENT = 404, 404, 404, 404
TEAM_PAGE = SIGN_IN, 200, 200, 303
OWN_PAGE = SIGN_IN, 200, 404, 303
TEAM_API = 401, 200, 200, 403
OWN_API = 401, 200, 404, 403
ADMIN_PAGE = SIGN_IN, 403, 403, 200
ADMIN_FORM = 401, 403, 403, 303

EXPECTED = {
    "GET /": PUBLIC,
    "GET /assets/{name}": PUBLIC,
    "GET /docs/{name}": PUBLIC,
    "GET /entrants/{name:path}": PUBLIC,
    "GET /finals/{name:path}": PUBLIC,
    "GET /leagues": PUBLIC,
    "GET /leagues/{league}": PUBLIC,
    "GET /leagues/{league}/games/{game}": PUBLIC,
    "GET /news": PUBLIC,
    "GET /pages/{name}": PUBLIC,
    "GET /rules": PUBLIC,
    "GET /start": PUBLIC,
    "GET /start/{name}": PUBLIC,
    "GET /watch": ABSENT,
    "GET /watch/{game}": ABSENT,
    "GET /metrics": (401, 403, 403, 200),
    # Accounts
    "GET /sign-in": PUBLIC,
    "POST /sign-in": (401, 401, 401, 401),
    "POST /sign-out": (303, 303, 303, 303),
    "GET /sign-up": PUBLIC,
    "POST /sign-up": (400, 400, 400, 400),
    "GET /password/{secret}": ABSENT,
    "POST /password/{secret}": ABSENT,
    "GET /account": (SIGN_IN, 200, 200, 200),
    "POST /account/password": (401, 403, 403, 403),
    "POST /account/sessions/end": (401, 303, 303, 303),
    "POST /account/team": (401, 400, 400, 403),
    "POST /account/team/code": (401, 303, 303, 403),
    "POST /account/team/leave": (401, 403, 403, 400),
    "POST /account/token": (401, 200, 200, 200),
    # An entrant's pages
    "GET /me": TEAM_PAGE,
    "GET /me/finals": (SIGN_IN, 404, 404, 303),
    "GET /me/finals/games/{game}": (SIGN_IN, 404, 404, 303),
    "GET /me/leagues/{league}": OWN_PAGE,
    "GET /me/leagues/{league}/games/{game}": OWN_PAGE,
    "POST /me/submissions": (401, 303, 303, 403),
    "GET /me/submissions/{submission}": OWN_PAGE,
    "POST /me/versions/{version}/activate": (401, 303, 404, 403),
    # The API
    "GET /api/v1/contest": PUBLIC,
    "GET /api/v1/docs": PUBLIC,
    "GET /api/v1/health": PUBLIC,
    "GET /api/v1/leagues": PUBLIC,
    "GET /api/v1/leagues/{league}": PUBLIC,
    "GET /api/v1/leagues/{league}/games.sqlite": PUBLIC,
    "GET /api/v1/leagues/{league}/games/{game}": PUBLIC,
    "GET /api/v1/openapi.json": PUBLIC,
    "GET /api/v1/standings": PUBLIC,
    "GET /api/v1/toolchains": PUBLIC,
    "GET /api/v1/me": TEAM_API,
    "GET /api/v1/me/finals": (401, 404, 404, 403),
    "GET /api/v1/me/leagues": TEAM_API,
    "GET /api/v1/me/leagues/{league}": OWN_API,
    "POST /api/v1/me/versions/{version}/activate": OWN_API,
    "POST /api/v1/submissions": (401, 202, 202, 403),
    "GET /api/v1/submissions/{submission}": OWN_API,
    # The organizers' pages
    "GET /admin": ADMIN_PAGE,
    "GET /admin/audit": ADMIN_PAGE,
    "POST /admin/audit": ADMIN_FORM,
    "GET /admin/faults": ADMIN_PAGE,
    "GET /admin/finals": ADMIN_PAGE,
    "POST /admin/finals": (401, 403, 403, 400),
    "GET /admin/finals/bots/{bot}": (SIGN_IN, 403, 403, 404),
    "GET /admin/finals/result": (SIGN_IN, 403, 403, 404),
    "GET /admin/log": ADMIN_PAGE,
    "GET /admin/news": ADMIN_PAGE,
    "POST /admin/news": ADMIN_FORM,
    "GET /admin/news/{announcement}": ADMIN_PAGE,
    "POST /admin/news/{announcement}": ADMIN_FORM,
    "GET /admin/people": ADMIN_PAGE,
    "GET /admin/people/{person}": ADMIN_PAGE,
    "POST /admin/people/{person}": (401, 403, 403, 200),
    "GET /admin/submissions": ADMIN_PAGE,
    "GET /admin/submissions/{submission}": ADMIN_PAGE,
    "GET /admin/teams": ADMIN_PAGE,
    "POST /admin/teams": (401, 403, 403, 200),
    "GET /admin/teams/{team}": ADMIN_PAGE,
    "POST /admin/teams/{team}": ADMIN_FORM,
    "GET /admin/teams/{team}/leagues/{league}": ADMIN_PAGE,
}
WHILE_HELD = {"GET /admin/finals/bots/{bot}": ADMIN_PAGE, "GET /admin/finals/result": ADMIN_PAGE}
ONCE_REVEALED = WHILE_HELD | {
    "GET /watch": PUBLIC,
    "GET /watch/{game}": PUBLIC,
    "GET /me/finals": OWN_PAGE,
    "GET /me/finals/games/{game}": OWN_PAGE,
    "GET /api/v1/me/finals": OWN_API,
}

PATHS = {
    "/assets/{name}": "/assets/base.css",
    "/docs/{name}": "/docs/sdk",
    "/entrants/{name:path}": "/entrants/random",
    "/finals/{name:path}": "/finals/",
    "/pages/{name}": "/pages/prizes",
    "/start/{name}": "/start/bot.py",
}
"""The address to ask for. In every other route, each parameter is 1."""
BODIES = {
    "/api/v1/submissions": zipped({"notes.txt": "No bot."}),
    "/me/submissions": zipped({"notes.txt": "No bot."}),
    "/admin/finals": "action=run&sure=on",
    "/admin/news": "title=Prizes",
    "/admin/news/{announcement}": "action=edit&title=Welcome",
    "/admin/people/{person}": "action=link",
    "/admin/teams": "action=invite&names=newcomer",
    "/admin/teams/{team}": "action=extend&until=3000-01-01T12:00",
}


class Site:
    """A served contest, and a person for each role. The entrant and its person both have the id 1."""

    def __init__(self, server, database, accounts):
        self.server, self.contest, self.database, self._accounts = server, server.contest, database, accounts

    def credential(self, role):
        """Returns a new session and token, and puts the person in their team, whatever a route has undone."""
        if role == "visitor":
            return None
        person, team = self._accounts[role]
        secret = sessions.start_session(self.database, sessions.Caller(person, None), "A test")
        query = "UPDATE people SET token_hash = ?, entrant = ? WHERE id = ?"
        self.database.execute(query, (hash_token(secret), team, person.id))
        return secret

    def get(self, path, role="organizer"):
        return self.server.request(path, self.credential(role))

    def post(self, path, **fields):
        return self.server.request(path, self.credential("organizer"), method="POST", body=urlencode(fields))

    def state(self):
        tables = "contest", "entrants", "people", "submissions", "announcements", "actions", "password_links"
        return [list(map(tuple, self.database.execute(f"SELECT * FROM {table}"))) for table in tables]

    def try_route(self, route, expected):
        """Asserts each role's answer, and that no secret or markup escapes."""
        method, pattern = route.split()
        path = path_for(pattern)
        for role, answer in zip(ROLES, expected, strict=True):
            credential, before = self.credential(role), self.state()
            response = self.server.request(
                path, credential, method=method, body=BODIES.get(pattern) if method == "POST" else None
            )
            assert answer_of(response) == answer, f"{route} for the {role}: {response.text[-1500:]}"
            if response.status >= 400:
                assert self.state() == before, f"{route} refused the {role}, but changed something."
            if method == "GET" and role == "rival" and answer != 200:
                assert answer_of(self.server.request(path, credential, method="HEAD")) == answer
            assert b"PRIVATE-SOURCE" not in response.body
            assert role in ("entrant", "organizer") or b"PRIVATE-" not in response.body
            assert "default-src 'self'" in response.headers["Content-Security-Policy"]
            if response.headers.get_content_type() == "text/html":
                assert "<b>Rude" not in response.text


def path_for(pattern):
    return PATHS.get(pattern) or re.sub(r"\{\w+\}", "1", pattern)


def answer_of(response):
    is_sent_to_sign_in = response.status == 303 and response.headers["Location"].startswith("/sign-in")
    return SIGN_IN if is_sent_to_sign_in else response.status


@contextmanager
def served_site(folder, pool, nginx=False):
    contest = make_contest(folder, games_per_bot="4\nhold = true")
    write(folder / "pages" / "prizes.md", "# Prizes")
    with contest.database() as database:
        database.execute("PRAGMA synchronous = OFF")
        team, rival = invited(contest, database, NAME), invited(contest, database, "rival")
        accounts = {
            "entrant": (people.add_person(database, "PRIVATE-PERSON", None), team.id),
            "rival": (people.add_person(database, "bo", None), rival.id),
            "organizer": (people.add_person(database, "grace", None, organizer=True), None),
        }
        admit_house_bots(database, contest.settings.house, admitter_for(contest), pool)
        accepted_without_check(contest, database, team, **BOT)
        database.execute("UPDATE submissions SET log = 'PRIVATE-CHECK'")
        submissions.receive(contest, rival, write(folder.parent / "bot.zip", "No zip."), datetime.now(UTC))
        news.post(database, "Welcome", "", "grace")
        play_next(contest, database, pool)
        change_settings(folder, games_per_hour=0)
        with serving(folder, nginx=nginx) as server:
            yield Site(server, database, accounts)


@pytest.fixture(scope="module")
def site(tmp_path_factory, pool):
    with served_site(tmp_path_factory.mktemp("every-route") / "cup", pool) as site:
        yield site


def test_every_route_of_the_application_has_an_expectation(contest):
    # Newer releases of FastAPI keep an included router as one route, which this function opens.
    routes = getattr(routing, "iter_route_contexts", list)(make_app(contest, lambda: True).routes)
    # A route without methods, such as a mounted application, shows up here under ANY.
    found = {f"{method} {route.path}" for route in routes for method in route.methods or ["ANY"]}
    found = {re.sub("^HEAD", "GET", route) for route in found}
    assert found == EXPECTED.keys(), "State in EXPECTED what each role gets from each route."


@pytest.mark.parametrize("route", EXPECTED)
def test_a_route_answers_each_role_as_expected(site, route):
    site.try_route(route, EXPECTED[route])


def test_an_organizer_reads_verdicts_and_faults(site):
    assert "PRIVATE-CHECK" in site.get("/admin/submissions/1").text
    assert 'href="/admin/teams/1/leagues/1"' in site.get("/admin/faults").text
    assert re.search("(?s)PRIVATE-FAULT.*PRIVATE-LOG", site.get("/admin/teams/1/leagues/1").text)
    assert site.get("/admin/teams/2/leagues/1").status == 404


def test_each_action_is_confirmed_and_logged_with_who_did_it(site):
    team = invited(site.contest, site.database, "cy").id
    site.database.execute("UPDATE entrants SET approved = 0 WHERE id = ?", (team,))
    person = people.add_person(site.database, "Cyrus", None).id
    here, ticked = f"/admin/teams/{team}", {f"team-{team}": "on"}
    for path, action, fields, sentence in [
        (here, "approve", {}, "Approved cy."),
        ("/admin/teams", "owner", ticked | {"owner": "Oslo"}, "Made Oslo the owner of cy."),
        (here, "owner", {}, "Removed the owner of cy."),
        (here, "extend", {"until": "3000-01-01T12:00"}, "the deadline of cy to 3000-01-01 12:00 +05:30."),
        (here, "end-extension", {}, "Ended the extension of cy."),
        (here, "disqualify", {"reason": "Copied."}, "Disqualified cy: Copied."),
        (here, "reinstate", {"reason": "It was not."}, "Reinstated cy: It was not."),
        (here, "rename", {"name": "di"}, "Renamed cy to di."),
        (here, "hide", {}, f"Hid the name di. The team is now called Team {team}."),
        ("/admin/teams", "delete", ticked, f"Deleted Team {team}."),
        (f"/admin/people/{person}", "delete", {}, "Deleted the account of Cyrus."),
    ]:
        response = site.post(path, action=action, **fields)
        [logged] = recent_actions(site.database, 1)
        assert (logged.who, logged.what.endswith(sentence)) == ("grace", True), logged
        assert text_of(site.get(response.headers["Location"]), 'role="status"') == logged.what


@pytest.mark.parametrize(
    ("path", "fields", "message"),
    [
        ("/admin/teams", {"action": "invite", "names": "KEPT\r\nRival"}, "already an entrant called rival"),
        ("/admin/teams", {"action": "owner", "owner": "KEPT"}, "Tick at least one team"),
        ("/admin/teams/2", {"action": "rename", "name": "KEPT\t!"}, "cannot be a name"),
        ("/admin/teams/2", {"action": "disqualify", "reason": "KEPT" * 251}, "Give a reason of 1 to"),
        ("/admin/teams/2", {"action": "extend", "until": "KEPT"}, "Give a date and a time"),
        ("/admin/teams/2", {"action": "promote", "name": "KEPT"}, "no such action"),
        ("/admin/news", {"title": " ", "body": "KEPT" + "語" * 9000}, "needs a title"),
    ],
)
def test_a_refused_form_says_why_and_keeps_what_was_typed(site, path, fields, message):
    response = site.post(path, **fields)
    assert (response.status, "KEPT" in response.text) == (400, True)
    assert message in text_of(response)


@pytest.mark.slow
def test_the_routes_after_the_finals_and_a_name_that_is_hidden_then(tmp_path, pool):
    def public_texts():
        patterns = [route.removeprefix("GET ") for route in EXPECTED if route.startswith("GET")]
        # These few show no entrant, and are slow since they run every compiler or render the docs.
        patterns = [one for one in patterns if not re.match("/start|/docs|/api/v1/toolchains", one)]
        return {pattern: site.get(path_for(pattern), "rival").text for pattern in patterns}

    def try_routes_of_the_finals(changes):
        for route in (*ONCE_REVEALED, "GET /finals/{name:path}"):
            site.try_route(route, (EXPECTED | changes)[route])

    def with_the_name(texts):
        return {place for place, text in texts.items() if "Rude" in text}

    def report():
        files = (file for file in site.contest.report.rglob("*") if file.is_file())
        return {file.name: file.read_bytes().decode(errors="replace") for file in files}

    with served_site(tmp_path / "cup", pool) as site:
        assert site.post("/admin/teams/1", action="rename", name="Ruder").status == 303
        # Nobody has opened the ladder's league since, so it still has the former name.
        assert run_audit(contest_field(site.contest)).games == 10
        folder = site.contest.finals
        change_settings(site.contest.folder, deadline="2001-01-01T00:00:00Z")
        finals.run_finals(site.contest, pool, RunObserver())
        # This amendment keeps the standings from before it, which name the bots too.
        replays.replay(folder, "replay-games", "1", "A protest.", pool, RunObserver())
        refresh_report(site.contest, site.database)
        try_routes_of_the_finals(WHILE_HELD)
        result = site.get("/admin/finals/result").text
        assert "the chance of being the strongest" in result
        [log] = re.findall(r'href="(/admin/finals/bots/\d)" title="Ruder"', result)
        assert "PRIVATE-FAULT" in site.get(log).text
        assert site.post("/admin/finals", action="reveal").status == 400
        assert site.post("/admin/finals", action="reveal", sure="on").status == 303
        try_routes_of_the_finals(ONCE_REVEALED)
        assert with_the_name(public_texts()) > {"/api/v1/leagues/{league}/games.sqlite", "/watch/{game}"}
        assert with_the_name(report()) > {"games.sqlite", "index.html"}

        assert site.post("/admin/teams/1", action="hide").status == 303
        assert with_the_name(public_texts() | report()) == set()
        assert "Team 1" in site.get("/finals/", "visitor").text
        assert "PRIVATE-LOG" in site.get("/api/v1/me/finals", "entrant").text
        (tmp_path / "league.sqlite").write_bytes(site.get("/api/v1/leagues/1/games.sqlite").body)
        for results in folder, site.contest.report / "games.sqlite", tmp_path / "league.sqlite":
            assert Results(results).verify() is None

        assert site.post("/admin/teams/1", action="disqualify", reason="Copied.").status == 303
        statuses = {row["bot"]: row["status"] for row in Results(folder).standings()["standings"]}
        assert statuses["Team 1"] == "disqualified"
