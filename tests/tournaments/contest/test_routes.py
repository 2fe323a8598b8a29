"""One real server, in which ada's bot has printed a secret, and faulted with another."""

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
from doubloon_tournaments.contest.web import api, pages
from doubloon_tournaments.contest.web.dependencies import cookie_name
from doubloon_tournaments.contest.web.server import serve
from doubloon_tournaments.contest.web.uploads import TRIES_A_MINUTE, WRAPPING
from doubloon_tournaments.report.site import write_report
from doubloon_tournaments.store import Store
from tests.commands import doubloon, wait_until, write, write_bot
from tests.tournaments.contest.contests import change_settings, make_contest, serving, waved_through, zipped

ADA = '<b>ada</b> "=🏴'
BOT = {
    "top": "# PRIVATE-SOURCE\nprint('PRIVATE-LOG <script>')\nbids = []",
    "bid": "bids.append(1)\nif len(bids) == 2: raise ValueError('PRIVATE-FAULT')",
}
ROUTES = [
    (method, re.sub(r"\{\w+\}", "1", route.path.replace("{name}", "base.css").replace("{name:path}", "")))
    for router in (api.router, pages.router)
    for route in router.routes
    for method in route.methods
]
PRIVATE = re.compile(r"(/api/v1)?/(me|submissions)\b")


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    contest = make_contest(tmp_path_factory.mktemp("routes") / "cup", games_per_hour=1)
    with contest.database() as database:
        ada, rival = (entrants.invite(contest, database, name)[1] for name in (ADA, "rival"))
        waved_through(contest, database, entrants.holder_of(database, ada), **BOT)
        database.execute("UPDATE submissions SET log = 'PRIVATE-CHECK'")
    with serving(contest.folder) as server:
        server.wait_until(lambda: server.row(ADA)["elo"])
        yield SimpleNamespace(server=server, ask=server.ask, ada=ada, rival=rival, contest=contest)


def newcomer(cup, name):
    with cup.contest.database() as database:
        return entrants.invite(cup.contest, database, name)[1]


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_no_route_gives_a_stranger_or_a_rival_what_is_private(cup, method, path):
    before = cup.ask("/api/v1/me", cup.ada).json
    stranger, rival = cup.ask(path, method=method), cup.ask(path, cup.rival, method=method)
    if not PRIVATE.match(path):
        assert stranger.status == ({"/sign-out": 303, "/sign-in": 401}[path] if method == "POST" else 200)
    elif path.startswith("/me") and method == "GET":
        assert (stranger.status, stranger.headers["Location"]) == (303, "/sign-in")
    else:
        assert stranger.status == 401
    assert cup.ask(path, "0" * 32, method=method).status == stranger.status
    if PRIVATE.match(path) and "/1" in path:
        assert rival.status == 404
    for answer in stranger, rival:
        assert answer.status < 500
        assert b"PRIVATE-" not in answer.body
        assert cup.ada not in answer.text
        assert "default-src 'self'" in answer.headers["Content-Security-Policy"]
        if answer.headers.get_content_type() == "text/html":
            assert "<b>ada" not in answer.text
            assert not re.search(r"""(src|href)=["'](https?:)?//""", answer.text)
    assert cup.ask("/api/v1/me", cup.ada).json == before


def test_head_is_answered_as_get_is_but_with_no_body(cup):
    # On one connection, where a stray body would be taken for the next answer.
    with cup.server.connect() as connection:

        def ask(method, path, headers):
            connection.request(method, path, headers=headers)
            answer = connection.getresponse()
            answer.read()
            return answer.status, *map(answer.getheader, ("Content-Type", "Content-Length", "Location"))

        for path in ["/api/v1/openapi.json", *(path for method, path in ROUTES if method == "GET")]:
            for headers in {}, {"Authorization": f"Bearer {cup.ada}"}:
                assert ask("HEAD", path, headers) == ask("GET", path, headers), path


@pytest.mark.parametrize("root", ["", "/api/v1"])
def test_the_author_is_shown_the_logs_and_faults(cup, root):
    record = cup.ask(f"{root}/me/leagues/1", cup.ada).text
    assert "PRIVATE-FAULT" in record
    assert ("PRIVATE-LOG <script>" if root else "PRIVATE-LOG &lt;script&gt;") in record
    assert "PRIVATE-CHECK" in cup.ask(f"{root or '/me'}/submissions/1", cup.ada).text
    assert "/me/leagues/1" in cup.ask("/me", cup.ada).text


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
def test_a_wrong_address_is_refused(cup, path, status):
    (cup.contest.finals / "report").mkdir(exist_ok=True)
    assert cup.ask(path).status == status


def test_a_report_of_unfinished_finals_is_not_served(cup):
    with Store.open(cup.contest.finals) as store:
        assert write_report(store, None, 0).index == cup.contest.report / "index.html"
    assert "played after the deadline" in cup.ask("/finals/").text
    assert cup.ask("/finals/games.html").status == 404
    assert "/me/finals" not in cup.ask("/me", cup.ada).text


def test_only_the_report_that_the_contest_serves_links_back_to_it(cup, tmp_path):
    with Store.open(cup.contest.finals) as store:
        served, copy = (write_report(store, out, 0).index.read_text() for out in (None, tmp_path))
    assert 'href="../"' in served
    assert 'href="../"' not in copy


def test_a_contest_given_as_results_names_the_folder_of_its_finals(cup):
    with pytest.raises(BadInput, match="is a contest") as refusal:
        Store.open(cup.contest.folder)
    assert str(cup.contest.finals) in str(refusal.value)


def test_the_command_that_a_page_gives_for_submitting_has_the_token(cup):
    for page in "/", "/me":
        assert "my_bot --token TOKEN" in cup.ask(page, cup.ada).text


def test_the_standings_count_the_ladders_games(cup):
    standings = cup.ask("/api/v1/standings").json
    assert (standings["games"], standings["finished"]) == (10, False)
    assert 0 < standings["decisions"] <= 10 * 2 * 6
    row = cup.server.row(ADA)
    assert (row["rank"], row["version"], list(row["faults"])) == (1, 1, ["exception"])
    assert cup.server.row("random")["elo"] == 1500
    assert cup.server.row("rival")["status"] == "unrated"


def test_the_apis_page_lists_every_route_of_its_document(cup):
    page, document = cup.ask("/api/v1/docs").text, cup.ask("/api/v1/openapi.json").json
    assert document["paths"].keys() == {route.path for route in api.router.routes}
    assert all(path in page for path in document["paths"])
    assert "<script" not in page


def test_signing_in_sets_a_cookie_that_scripts_other_sites_and_the_api_cannot_use(cup):
    def sign_in(headers=None):
        return cup.ask("/sign-in", method="POST", body=f"token=+{cup.ada}+", headers=headers)

    cookie, *attributes = sign_in().headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=lax"} <= set(attributes)
    assert cup.ask("/me", headers={"Cookie": cookie}).status == 200
    assert cup.ask("/api/v1/me", headers={"Cookie": cookie}).status == 401
    assert "Secure" in sign_in({"X-Forwarded-Proto": "https"}).headers["Set-Cookie"]


@pytest.mark.parametrize("path", [path for method, path in ROUTES if method == "POST"])
@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}],
    ids=str,
)
def test_another_sites_form_is_refused(cup, path, headers):
    assert cup.ask(path, cup.ada, method="POST", headers=headers).status == 403


def test_our_own_form_is_not(cup):
    headers = {"Origin": cup.server.url}
    assert cup.ask("/me/versions/1/activate", cup.ada, method="POST", headers=headers).status == 303


def test_no_token_reaches_the_log_wherever_it_is_put(cup):
    cup.ask(f"/me?token={cup.ada}", cup.ada)
    cup.ask(f"/nowhere/{cup.ada}%0aforged", cup.ada)
    wait_until(lambda: "GET /nowhere/...\\nforged 404" in cup.server.log.read_text())
    assert cup.ada not in cup.server.log.read_text()


def begin_upload(cup, connection, token, path="/api/v1/submissions", **headers):
    connection.putrequest("POST", path)
    cookie = f"{cookie_name(cup.contest)}={token}"
    for name, value in {"Authorization": f"Bearer {token}", "Cookie": cookie, **headers}.items():
        connection.putheader(name.replace("_", "-"), value)
    connection.endheaders()


@pytest.mark.parametrize("path", ["/api/v1/submissions", "/me/submissions", "/sign-in"])
def test_an_upload_is_refused_as_it_passes_the_limit_and_not_at_its_end(cup, path):
    token = newcomer(cup, f"large {path}")
    with cup.server.connect() as connection:
        begin_upload(cup, connection, token, path, Content_Length=10**12)
        assert connection.getresponse().status == 413
    with cup.server.connect() as connection:
        form = {"Content_Type": "multipart/form-data; boundary=b", "Transfer_Encoding": "chunked"}
        begin_upload(cup, connection, token, path, **form)
        chunk = b'--b\r\nContent-Disposition: form-data; name="bot"; filename="a.zip"\r\n\r\n'
        chunk += bytes(200 * 1024 + WRAPPING)
        connection.send(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        assert connection.getresponse().status == 413
    assert cup.ask("/api/v1/me", token).json["submissions"] == []
    assert not list(cup.contest.scratch.glob("*"))


def test_an_entrant_has_one_upload_at_a_time_and_few_in_a_minute(cup):
    token = newcomer(cup, "hasty")
    with cup.server.connect() as connection:
        begin_upload(cup, connection, token, Content_Length=100)
        wait_until(lambda: list(cup.contest.scratch.glob("*")))
        assert "under way" in cup.server.upload(token, b"x").json["error"]
    wait_until(lambda: not list(cup.contest.scratch.glob("*")))
    statuses = [cup.server.upload(token, zipped({})).status for _ in range(TRIES_A_MINUTE)]
    assert statuses == [202] * (TRIES_A_MINUTE - 1) + [429]


def curl(cup, token, words, cwd):
    address, header = f"{cup.server.url}/api/v1/submissions", f"Authorization: Bearer {token}"
    command = ["curl", "--silent", "--noproxy", "*", "-H", header, *words.split(), address]
    return json.loads(subprocess.run(command, cwd=cwd, capture_output=True, check=True).stdout)


@pytest.mark.skipif(not shutil.which("curl"), reason="It needs curl: sudo apt install curl")
def test_curl_can_send_a_bot_as_a_form_and_a_slip_costs_no_submission(cup, tmp_path):
    code, token = "print('a bot')\n", newcomer(cup, "curly")
    write(tmp_path / "bot.py", code)
    (tmp_path / "bot.zip").write_bytes(zipped({"bot.py": code}))
    for slip in (
        "-F bot=bot.zip",
        "-F bot=@bot.py -F more=@bot.py",
        "--data-binary @bot.py",
        "-d @bot.zip",
        "-X POST",
        "-H Content-Type:multipart/form-data;boundary=b --data-binary @bot.zip",
    ):
        assert "-F bot=@my_bot.zip" in curl(cup, token, slip, tmp_path)["error"], slip
    assert cup.ask("/api/v1/me", token).json["submissions_left"] == 20
    ways = "--data-binary @bot.zip", "-F bot=@bot.zip", "-F file=@bot.py"
    sent = [curl(cup, token, way, tmp_path) for way in ways]
    assert {(each["status"], each["hash"]) for each in sent} == {("waiting", sent[0]["hash"])}
    # Other tests look at the desk, where checks are played.
    cup.server.verdict(token, sent[-1]["id"])


def test_like_takes_a_contests_address(cup):
    change_settings(cup.contest.folder, startup_time='"99s"')
    by_file = conditions_like(str(cup.contest.folder / "contest.toml"), "skull-king")
    found = conditions_like(f"{cup.server.url}/leagues", "skull-king")
    assert (found.setup(), found.limits) == (by_file.setup(), by_file.limits)
    assert found.limits.startup_time == 99
    with pytest.raises(BadInput, match="is for skull-king, not skull"):
        conditions_like(cup.server.url, "skull")


@pytest.mark.parametrize(
    "url", ["", "ftp://127.0.0.1", "http://me:secret@127.0.0.1", "http://127.0.0.1:port"]
)
def test_what_is_no_address_is_refused(url):
    with pytest.raises(BadInput, match="address reads like"):
        Client(url)


def test_submit_needs_only_the_base_install_and_tells_what_is_wrong(cup, tmp_path):
    for name in "fastapi", "starlette", "uvicorn", "python_multipart":
        write(tmp_path / "absent" / f"{name}.py", "raise ImportError")
    env = {"PYTHONPATH": str(tmp_path / "absent"), "DOUBLOON_CONTEST_TOKEN": newcomer(cup, "forgetful")}
    bot = write_bot(tmp_path / "bot.py", top="import no_such_module")
    assert "no_such_module" in doubloon("submit", cup.server.url, bot, cwd=tmp_path, env=env, status=1).out
    with pytest.raises(BadInput, match="token is not known"):
        Client(cup.server.url, "f00" * 9).send(bot)


def test_a_second_server_is_refused(cup):
    with pytest.raises(BadInput, match="Another server"):
        serve(cup.contest, Address("127.0.0.1", 0), 1, pytest.fail)
