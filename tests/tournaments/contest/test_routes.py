"""Tests against one real server, on which ada's bot has printed one secret and faulted with another."""

import json
import re
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from doubloon_common.addresses import Address
from doubloon_common.errors import BadInput
from doubloon_tournaments.cli.like import conditions_like
from doubloon_tournaments.contest import entrants
from doubloon_tournaments.contest.client import Client
from doubloon_tournaments.contest.web import api, bot_pages, pages, replay_pages
from doubloon_tournaments.contest.web.cookies import cookie_name
from doubloon_tournaments.contest.web.server import serve
from doubloon_tournaments.contest.web.uploads import MAX_UPLOADS_PER_MINUTE, PACKAGING_ALLOWANCE
from doubloon_tournaments.report.site import write_report
from doubloon_tournaments.store import Store
from tests.commands import doubloon, wait_until, write, write_bot
from tests.tournaments.contest.contests import (
    accepted_without_check,
    change_settings,
    make_contest,
    serving,
    zipped,
)

ADA = '<b>ada</b> "=🏴'
BOT = {
    "top": "# PRIVATE-SOURCE\nprint('PRIVATE-LOG <script>')\nbids = []",
    "bid": "bids.append(1)\nif len(bids) == 2: raise ValueError('PRIVATE-FAULT')",
}
ROUTES = [
    (method, re.sub(r"\{\w+\}", "1", route.path.replace("{name}", "base.css").replace("{name:path}", "")))
    for router in (api.router, pages.router, bot_pages.router, replay_pages.router)
    for route in router.routes
    for method in route.methods
    if not route.path.startswith("/watch")
]
PRIVATE = re.compile(r"(/api/v1)?/(me|submissions)\b")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    contest = make_contest(tmp_path_factory.mktemp("routes") / "cup", games_per_hour=1)
    with contest.database() as database:
        ada, rival = (entrants.invite(contest, database, name)[1] for name in (ADA, "rival"))
        accepted_without_check(contest, database, entrants.authenticate(database, ada), **BOT)
        database.execute("UPDATE submissions SET log = 'PRIVATE-CHECK'")
    with serving(contest.folder) as server:
        server.wait_until(lambda: server.row(ADA)["elo"])
        yield SimpleNamespace(server=server, request=server.request, ada=ada, rival=rival, contest=contest)


def newcomer(site, name):
    with site.contest.database() as database:
        return entrants.invite(site.contest, database, name)[1]


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_no_route_gives_a_stranger_or_a_rival_what_is_private(site, method, path):
    before = site.request("/api/v1/me", site.ada).json
    stranger, rival = site.request(path, method=method), site.request(path, site.rival, method=method)
    if not PRIVATE.match(path):
        assert stranger.status == 200
    elif path.startswith("/me") and method == "GET":
        location = "/sign-in" if path == "/me" else f"/sign-in?next={path}"
        assert (stranger.status, stranger.headers["Location"]) == (303, location)
    else:
        assert stranger.status == 401
    assert site.request(path, "0" * 32, method=method).status == stranger.status
    if PRIVATE.match(path) and "/1" in path:
        assert rival.status == 404
    for response in stranger, rival:
        assert response.status < 500
        assert b"PRIVATE-" not in response.body
        assert site.ada not in response.text
        assert "default-src 'self'" in response.headers["Content-Security-Policy"]
        if response.headers.get_content_type() == "text/html":
            assert "<b>ada" not in response.text
            assert not re.search(r"""(src|href)=["'](https?:)?//""", response.text)
    assert site.request("/api/v1/me", site.ada).json == before


def test_head_is_answered_as_get_is_but_with_no_body(site):
    # The requests share one connection, where a stray body would be read as the next response.
    with site.server.connect() as connection:

        def request(method, path, headers):
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            response.read()
            return response.status, *map(response.getheader, ("Content-Type", "Content-Length", "Location"))

        for path in ["/api/v1/openapi.json", *(path for method, path in ROUTES if method == "GET")]:
            for headers in {}, {"Authorization": f"Bearer {site.ada}"}:
                assert request("HEAD", path, headers) == request("GET", path, headers), path


@pytest.mark.parametrize("root", ["", "/api/v1"])
def test_the_author_is_shown_the_logs_and_faults(site, root):
    record = site.request(f"{root}/me/leagues/1", site.ada).text
    assert "PRIVATE-FAULT" in record
    assert ("PRIVATE-LOG <script>" if root else "PRIVATE-LOG &lt;script&gt;") in record
    assert "PRIVATE-CHECK" in site.request(f"{root or '/me'}/submissions/1", site.ada).text
    assert "/me/leagues/1" in site.request("/me", site.ada).text


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/finals/results.sqlite", 404),
        ("/finals/../results.sqlite", 404),
        ("/finals/%2e%2e/results.sqlite", 404),
        ("/assets/..%2fpages.py", 404),
        ("/leagues/2", 404),
        ("/api/v1/leagues/1/games/999", 404),
        (f"/api/v1/leagues/{10**30}", 400),
        ("/leagues?before=x", 400),
    ],
)
def test_a_wrong_address_is_refused(site, path, status):
    (site.contest.finals / "report").mkdir(exist_ok=True)
    assert site.request(path).status == status


def test_a_report_of_unfinished_finals_is_not_served(site):
    with Store.open(site.contest.finals) as store:
        assert write_report(store, None, 0).index == site.contest.report / "index.html"
    assert "played after the deadline" in site.request("/finals/").text
    assert site.request("/finals/games.html").status == 404
    assert "/me/finals" not in site.request("/me", site.ada).text


def test_only_the_report_that_the_contest_serves_links_back_to_it(site, tmp_path):
    with Store.open(site.contest.finals) as store:
        served, copy = (write_report(store, out, 0).index.read_text() for out in (None, tmp_path))
    assert 'href="../"' in served
    assert 'href="../"' not in copy


def test_a_contest_given_as_results_names_the_folder_of_its_finals(site):
    with pytest.raises(BadInput, match="is a contest") as refusal:
        Store.open(site.contest.folder)
    assert str(site.contest.finals) in str(refusal.value)


def test_the_command_that_a_page_gives_for_submitting_has_the_token(site):
    for page in "/", "/me":
        assert "my_bot --token TOKEN" in site.request(page, site.ada).text


def test_the_standings_count_the_ladders_games(site):
    standings = site.request("/api/v1/standings").json
    assert (standings["games"], standings["finished"]) == (10, False)
    assert 0 < standings["decisions"] <= 10 * 2 * 6
    row = site.server.row(ADA)
    assert (row["rank"], row["version"], list(row["faults"])) == (1, 1, ["exception"])
    assert site.server.row("random")["elo"] == 1500
    assert site.server.row("rival")["status"] == "unrated"


def test_the_apis_page_lists_every_route_of_its_document(site):
    page, document = site.request("/api/v1/docs").text, site.request("/api/v1/openapi.json").json
    assert document["paths"].keys() == {route.path for route in api.router.routes}
    assert all(path in page for path in document["paths"])
    assert "<script" not in page


def test_signing_in_sets_a_cookie_that_scripts_other_sites_and_the_api_cannot_use(site):
    def sign_in(headers=None):
        return site.request("/sign-in", method="POST", body=f"token=+{site.ada}+", headers=headers)

    cookie, *attributes = sign_in().headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=lax"} <= set(attributes)
    assert site.request("/me", headers={"Cookie": cookie}).status == 200
    assert site.request("/api/v1/me", headers={"Cookie": cookie}).status == 401
    assert "Secure" in sign_in({"X-Forwarded-Proto": "https"}).headers["Set-Cookie"]


@pytest.mark.parametrize("path", [path for method, path in ROUTES if method == "POST"])
@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}],
    ids=str,
)
def test_another_sites_form_is_refused(site, path, headers):
    assert site.request(path, site.ada, method="POST", headers=headers).status == 403


def test_the_contests_own_form_is_accepted(site):
    headers = {"Origin": site.server.url}
    assert site.request("/me/versions/1/activate", site.ada, method="POST", headers=headers).status == 303


def test_no_token_reaches_the_log_wherever_it_is_put(site):
    site.request(f"/me?token={site.ada}", site.ada)
    site.request(f"/nowhere/{site.ada}%0aforged", site.ada)
    wait_until(lambda: "GET /nowhere/...\\nforged 404" in site.server.log.read_text())
    assert site.ada not in site.server.log.read_text()


def begin_upload(site, connection, token, path="/api/v1/submissions", **headers):
    connection.putrequest("POST", path)
    cookie = f"{cookie_name(site.contest)}={token}"
    for name, value in {"Authorization": f"Bearer {token}", "Cookie": cookie, **headers}.items():
        connection.putheader(name.replace("_", "-"), value)
    connection.endheaders()


@pytest.mark.parametrize("path", ["/api/v1/submissions", "/me/submissions", "/sign-in"])
def test_an_upload_is_refused_as_it_passes_the_limit_and_not_at_its_end(site, path):
    token = newcomer(site, f"large {path}")
    with site.server.connect() as connection:
        begin_upload(site, connection, token, path, Content_Length=10**12)
        assert connection.getresponse().status == 413
    with site.server.connect() as connection:
        form = {"Content_Type": "multipart/form-data; boundary=b", "Transfer_Encoding": "chunked"}
        begin_upload(site, connection, token, path, **form)
        chunk = b'--b\r\nContent-Disposition: form-data; name="bot"; filename="a.zip"\r\n\r\n'
        chunk += bytes(200 * 1024 + PACKAGING_ALLOWANCE)
        connection.send(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        assert connection.getresponse().status == 413
    assert site.request("/api/v1/me", token).json["submissions"] == []
    assert not list(site.contest.scratch.glob("*"))


def test_an_entrant_has_one_upload_at_a_time_and_few_in_a_minute(site):
    token = newcomer(site, "hasty")
    with site.server.connect() as connection:
        begin_upload(site, connection, token, Content_Length=100)
        wait_until(lambda: list(site.contest.scratch.glob("*")))
        assert "under way" in site.server.upload(token, b"x").json["error"]
    wait_until(lambda: not list(site.contest.scratch.glob("*")))
    statuses = [site.server.upload(token, zipped({})).status for _ in range(MAX_UPLOADS_PER_MINUTE)]
    assert statuses == [202] * (MAX_UPLOADS_PER_MINUTE - 1) + [429]


def curl(site, token, arguments, cwd):
    address, header = f"{site.server.url}/api/v1/submissions", f"Authorization: Bearer {token}"
    command = ["curl", "--silent", "--noproxy", "*", "-H", header, *arguments.split(), address]
    return json.loads(subprocess.run(command, cwd=cwd, capture_output=True, check=True).stdout)


@pytest.mark.skipif(not shutil.which("curl"), reason="It needs curl: sudo apt install curl")
def test_curl_can_send_a_bot_as_a_form_and_a_malformed_request_costs_no_submission(site, tmp_path):
    code, token = "print('a bot')\n", newcomer(site, "curly")
    write(tmp_path / "bot.py", code)
    (tmp_path / "bot.zip").write_bytes(zipped({"bot.py": code}))
    for mistake in (
        "-F bot=bot.zip",
        "-F bot=@bot.py -F more=@bot.py",
        "--data-binary @bot.py",
        "-d @bot.zip",
        "-X POST",
        "-H Content-Type:multipart/form-data;boundary=b --data-binary @bot.zip",
    ):
        assert "-F bot=@my_bot.zip" in curl(site, token, mistake, tmp_path)["error"], mistake
    assert site.request("/api/v1/me", token).json["submissions_left"] == 20
    ways = "--data-binary @bot.zip", "-F bot=@bot.zip", "-F file=@bot.py"
    sent = [curl(site, token, way, tmp_path) for way in ways]
    assert {(each["status"], each["hash"]) for each in sent} == {("waiting", sent[0]["hash"])}
    # Wait for the check, because other tests expect an empty scratch folder.
    site.server.verdict(token, sent[-1]["id"])


def test_like_takes_a_contests_address(site):
    change_settings(site.contest.folder, startup_time='"99s"')
    by_file = conditions_like(str(site.contest.folder / "contest.toml"), "skull-king")
    found = conditions_like(f"{site.server.url}/leagues", "skull-king")
    assert (found.setup(), found.limits) == (by_file.setup(), by_file.limits)
    assert found.limits.startup_time == 99
    with pytest.raises(BadInput, match="is for skull-king, not skull"):
        conditions_like(site.server.url, "skull")


@pytest.mark.parametrize(
    "url", ["", "ftp://127.0.0.1", "http://me:secret@127.0.0.1", "http://127.0.0.1:port"]
)
def test_a_malformed_address_is_refused(url):
    with pytest.raises(BadInput, match="address looks like"):
        Client(url)


def test_submit_needs_only_the_base_install_and_tells_what_is_wrong(site, tmp_path):
    for name in "fastapi", "starlette", "uvicorn", "python_multipart":
        write(tmp_path / "absent" / f"{name}.py", "raise ImportError")
    env = {"PYTHONPATH": str(tmp_path / "absent"), "DOUBLOON_CONTEST_TOKEN": newcomer(site, "forgetful")}
    bot = write_bot(tmp_path / "bot.py", top="import no_such_module")
    assert "no_such_module" in doubloon("submit", site.server.url, bot, cwd=tmp_path, env=env, status=1).out
    with pytest.raises(BadInput, match="token is not known"):
        Client(site.server.url, "f00" * 9).send(bot)


def test_a_second_server_is_refused(site):
    with pytest.raises(BadInput, match="Another server"):
        serve(site.contest, Address("127.0.0.1", 0), 1, pytest.fail)
