"""What a released contest promises: its routes, their JSON fields, and that its folder goes on working.

Under formats/ is a contest of each format, which uses every key of contest.toml, with the entrant ada's token
and what the API answered then. From format 2 on it also has the secrets of a member of that team.
None is ever edited: a new format gets a migration, and a folder of its own.
"""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urljoin

import pytest

from doubloon_common.errors import BadInput
from doubloon_server.progress import RunObserver
from doubloon_tournaments import Results
from doubloon_tournaments.contest.finals import run_finals
from doubloon_tournaments.contest.finals_report import reveal
from doubloon_tournaments.contest.folder import CONTEST_FORMAT, Contest
from doubloon_tournaments.contest.web import (
    account_pages,
    api,
    bot_pages,
    entrant_pages,
    guide_pages,
    pages,
    replay_pages,
    sign_in_pages,
)
from tests.tournaments.contest.browsers import Browser
from tests.tournaments.contest.contests import change_settings, serving, zipped

STORED_FORMATS = Path(__file__).with_name("formats")
REMOVED_HINT = (
    "Entrants' scripts and links depend on these, so none may be removed or renamed. Add a new one."
)
UNLISTED_HINT = "Once released these must work for ever. If that is intended, list them in this file."


def nested(parent, names):
    return {parent, *(f"{parent}.{name}" for name in names)}


def fields(names):
    return set(names.split())


RATING = fields("elo elo_low elo_high")
FAULT = nested("fault", fields("kind move"))
SUBMISSION = fields("id received_at hash status version active reason warnings")
ACCOUNT = (
    fields("name submissions_left cannot_submit")
    | nested("versions", fields("version hash created_at active benched games faults") | RATING)
    | nested("submissions", SUBMISSION)
)
LEAGUE = fields("id published_at games has_replays") | nested(
    "bots", fields("bot owner version hash house mean_place faults")
)
LEAGUES = {"next_before"} | nested("leagues", LEAGUE)
RECORD = fields("league bot") | nested("faults", fields("game move kind message"))
RECORD |= nested("log", fields("game move text"))
ROW = fields("rank bot owner hash version house status reason games wins mean_score think_ms faults") | RATING
LIMITS = fields("move_time time_bank startup_time memory build_time size games_per_sitting")
FIELDS = {
    "GET /health": fields("status waiting_submissions"),
    "GET /contest": fields("name game seats rules deadline open submissions_per_day commitment committed_at")
    | nested("limits", LIMITS),
    "GET /toolchains": nested("toolchains", fields("program version")),
    "GET /standings": fields("name game seats games decisions finished anchor updated_at")
    | nested("standings", ROW),
    "GET /leagues": LEAGUES,
    "GET /leagues/{league}": LEAGUE
    | nested("results", fields("id deal") | nested("seats", fields("bot score place") | FAULT)),
    "GET /leagues/{league}/games/{game}": nested("seats", fields("bot seed score place") | FAULT)
    | fields("format version event id game rules rules_version move_time time_bank shuffles moves"),
    "GET /me": ACCOUNT,
    "GET /me/leagues": LEAGUES,
    "GET /me/leagues/{league}": RECORD,
    "GET /submissions/{submission}": SUBMISSION | {"log"},
    "POST /submissions": SUBMISSION | {"log"},
    "POST /me/versions/{version}/activate": ACCOUNT,
    "GET /me/finals": RECORD,
}
OTHER_ROUTES = {
    "GET /api/v1/leagues/{league}/games.sqlite",
    "GET /api/v1/docs",
    "GET /",
    "GET /leagues",
    "GET /leagues/{league}",
    "GET /leagues/{league}/games/{game}",
    "GET /finals/{name:path}",
    "GET /assets/{name}",
    "GET /sign-in",
    "POST /sign-in",
    "POST /sign-out",
    "GET /sign-up",
    "POST /sign-up",
    "GET /password/{secret}",
    "POST /password/{secret}",
    "GET /account",
    "POST /account/token",
    "POST /account/password",
    "POST /account/sessions/end",
    "POST /account/team",
    "POST /account/team/leave",
    "POST /account/team/code",
    "GET /me",
    "POST /me/submissions",
    "GET /me/submissions/{submission}",
    "POST /me/versions/{version}/activate",
    "GET /me/leagues/{league}",
    "GET /me/leagues/{league}/games/{game}",
    "GET /me/finals",
    "GET /me/finals/games/{game}",
    "GET /start",
    "GET /start/{name}",
    "GET /rules",
    "GET /docs/{name}",
    "GET /pages/{name}",
    "GET /news",
    "GET /entrants/{name:path}",
    "GET /watch",
    "GET /watch/{game}",
}
KEYED_BY_DATA = {"faults", "rules", "shuffles"}


def fields_in(value):
    if isinstance(value, list):
        return set().union(*map(fields_in, value))
    found = set()
    for key, inner in value.items() if isinstance(value, dict) else ():
        found |= nested(key, () if key in KEYED_BY_DATA and isinstance(inner, dict) else fields_in(inner))
    return found


def assert_exactly(found, promised):
    assert not promised - found, REMOVED_HINT
    assert not found - promised, UNLISTED_HINT


def assert_unchanged(now, then, place):
    """Asserts that `now` has every value that `then` had. Fields may have been added since."""
    if isinstance(then, dict):
        for key in then:
            assert key in now, f"{place} has lost {key}. {REMOVED_HINT}"
            assert_unchanged(now[key], then[key], f"{place} {key}")
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_unchanged(*pair, place)
    else:
        assert now == (pytest.approx(then, abs=0.01) if isinstance(then, float) else then), place


@pytest.fixture(scope="module", params=range(1, CONTEST_FORMAT.format + 1))
def stored(request, tmp_path_factory, pool):
    """Serves a stored contest, uploads to it, closes it and runs its finals. Yields the responses."""
    folder, stored_format = tmp_path_factory.mktemp("stored") / "cup", STORED_FORMATS / str(request.param)
    shutil.unpack_archive(stored_format / "contest.zip", folder)
    then = json.loads((stored_format / "then.json").read_text())
    contest = Contest(folder)
    with contest.database() as database:
        # Clear the ratings, so that they must be refitted from the stored games.
        database.execute("UPDATE versions SET elo = NULL")

    def call(route):
        method, path = route.split()
        body = zipped({"notes.txt": "No bot."}) if route == "POST /submissions" else None
        path = re.sub(r"\{\w+\}", "1", path.replace("{league}", "2"))
        return server.request(f"/api/v1{path}", then["token"], method=method, body=body).json

    with serving(folder) as server:
        server.wait_until(lambda: server.row("ada")["elo"])
        now = {path: server.request(path, then["token"]).json for path in then["answers"]}
        answers = {route: call(route) for route in FIELDS}
        (folder / "download.sqlite").write_bytes(server.request("/api/v1/leagues/2/games.sqlite").body)
        old_front = server.request("/").text
        change_settings(folder, deadline="2001-01-01T00:00:00Z")
        finals = run_finals(contest, pool, RunObserver())
        if contest.settings.finals_hold:
            with contest.database() as database:
                reveal(contest, database)
        answers["GET /me/finals"] = call("GET /me/finals")
        yield SimpleNamespace(
            server=server,
            then=then["answers"],
            secrets=then,
            now=now,
            answers=answers,
            finals=finals,
            old_front=old_front,
        )


def test_the_routes_are_those_that_were_promised():
    parts = api, pages, guide_pages, entrant_pages, replay_pages, bot_pages, sign_in_pages, account_pages
    routes = [route for part in parts for route in part.router.routes]
    found = {f"{method} {route.path}" for route in routes for method in route.methods}
    assert_exactly(found, {route.replace(" ", " /api/v1") for route in FIELDS} | OTHER_ROUTES)


@pytest.mark.parametrize("route", FIELDS)
def test_a_route_has_the_fields_that_were_promised(stored, route):
    assert_exactly(fields_in(stored.answers[route]), FIELDS[route])


def test_a_stored_contest_answers_as_it_did(stored):
    assert_unchanged(stored.now, stored.then, "The answer to")
    assert Results(stored.server.contest.folder / "download.sqlite").verify() is None


def test_a_stored_contest_lets_in_whom_it_did(stored):
    server, secrets = stored.server, stored.secrets
    assert server.request("/me", secrets["token"]).status == 200
    if member := secrets.get("member"):
        assert server.request("/api/v1/me", member["token"]).json["name"] == "ada"
        assert Browser(server, member["cookie"]).join_code() == member["join_code"]
        assert Browser(server).sign_in(member["name"], member["password"]).status == 303
        assert server.request(secrets["password_link"]).status == 200


def test_a_stored_contest_plays_its_finals_with_its_own_bots_and_secret(stored):
    rows = {row.bot: row for row in stored.finals.rows}
    assert rows.keys() == {"ada", "cy", "plain"}
    assert rows["ada"].hash == stored.then["/api/v1/submissions/1"]["hash"]
    assert stored.finals.commitments[0].hash == stored.then["/api/v1/contest"]["commitment"]
    assert Results(stored.server.contest.finals).verify() is None


def test_only_an_open_contest_asks_people_to_take_part(stored):
    for invitation in "Take part", "doubloon submit", "Submit a":
        assert invitation in stored.old_front
        assert invitation not in stored.server.request("/").text


@pytest.mark.parametrize("page", ["/finals/", "/finals/bots/0.html", "/finals/games/1.html"])
def test_the_report_of_the_finals_leads_back_to_the_contest(stored, page):
    [link] = re.findall(r'href="([^"]*)">Contest<', stored.server.request(page).text)
    assert urljoin(page, link) == "/"


def test_a_migrated_contest_has_the_tables_of_a_new_one(database, tmp_path):
    def layout(database):
        return {
            name: [tuple(column) for column in database.execute(f"PRAGMA {kind}_xinfo({name})")]
            for kind, name in database.execute("SELECT type, name FROM sqlite_master").fetchall()
        }

    shutil.unpack_archive(STORED_FORMATS / "1" / "contest.zip", tmp_path / "old")
    with Contest(tmp_path / "old").database() as migrated:
        assert layout(migrated) == layout(database)


@pytest.mark.parametrize(("pinned_at", "names"), [(None, []), ("2030-01-01", ["ada", "bob", "cy"])])
def test_the_migration_records_the_names_in_finals_that_have_begun(tmp_path, pinned_at, names):
    shutil.unpack_archive(STORED_FORMATS / "1" / "contest.zip", tmp_path)
    with closing(sqlite3.connect(tmp_path / "contest.sqlite", isolation_level=None)) as released:
        released.execute("UPDATE contest SET pinned_at = ?", (pinned_at,))
    with Contest(tmp_path).database() as migrated:
        assert [name for [name] in migrated.execute("SELECT name FROM finalists ORDER BY name")] == names


def test_a_newer_format_is_refused(contest, database):
    database.execute("PRAGMA user_version = 99")
    with pytest.raises(BadInput, match="has format 99"):
        Contest(contest.folder)
