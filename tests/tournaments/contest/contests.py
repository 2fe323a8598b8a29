"""Helpers that create small contests and run their servers."""

import io
import json
import re
import time
import zipfile
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from http.client import HTTPConnection, HTTPMessage
from random import Random
from urllib.parse import urlsplit

from doubloon_server.tokens import hash_token
from doubloon_tournaments.contest import entrants, ladder, people, sessions, submissions
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.contest.web.cookies import cookie_name
from doubloon_tournaments.entrant_tools.check_result import CheckResult
from doubloon_tournaments.launch.sandbox.protections import Sandbox
from doubloon_tournaments.runner.admission import Admitter
from tests.commands import TIMEOUT, start_doubloon, wait_until, write, write_bot
from tests.tournaments.contest.nginx import nginx_in_front_of

CONTEST_TOML = """
    name = "Spring cup"
    game = "skull-king"
    seats = 2
    deadline = 2999-01-01T18:00:00+05:30
    submissions_per_day = 20
    sandbox = "off"
    [ladder]
    games_per_hour = 100000000
    disk = "5GB"
    [finals]
    games_per_bot = 8
    [rules]
    rounds = [2, 2]
    [limits]
    time_bank = "120s"
    startup_time = "120s"
    size = "200KB"
    [house]
    random = "random"
"""


def make_contest(folder, **settings):
    """Creates a contest of short two-seat games, with time limits that a busy machine cannot exceed."""
    Contest.create(folder, "skull-king")
    write(folder / "contest.toml", CONTEST_TOML)
    change_settings(folder, **settings)
    return Contest(folder)


def change_settings(folder, **settings):
    text = (folder / "contest.toml").read_text()
    for key, value in settings.items():
        text, found = re.subn(rf"(?m)^{key} = .*$", f"{key} = {value}", text)
        assert found == 1
    # Replace the file atomically, since a server may be reading it.
    write(folder / "draft.toml", text).replace(folder / "contest.toml")


def invited(contest, database, name):
    entrants.invite(contest, database, name)
    return entrants.entrant_named(database, name)


def signed_in(database, name, *, entrant=None, organizer=False):
    """Makes an account. Returns one secret that is both its session's cookie and its API token."""
    person = people.add_person(database, name, None, organizer=organizer)
    secret = sessions.start_session(database, sessions.Caller(person, None), "A test")
    query = "UPDATE people SET token_hash = ?, entrant = ? WHERE id = ?"
    database.execute(query, (hash_token(secret), entrant and entrant.id, person.id))
    return secret


def admitter_for(contest):
    return Admitter(contest.settings.setup, contest.settings.conditions.limits, contest.bot_store, Sandbox())


def received(contest, entrant, **lines):
    upload = write_bot(contest.folder.parent / "bot.py", **lines)
    return submissions.receive(contest, entrant, upload, datetime.now(UTC))


def accepted_without_check(contest, database, entrant, **lines):
    """Submits a bot and makes it the active version, without playing the games of a check."""
    submission = received(contest, entrant, **lines)
    submissions.record_verdict(contest, database, submission.id, CheckResult(entrant.name, submission.hash))
    return submission


def play_next(contest, database, pool):
    league = ladder.open_next(contest, database, Random(1))
    ladder.play(contest, database, league, "off", pool)
    return league


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@dataclass
class Response:
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode(errors="replace")

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    def __init__(self, contest, process, log):
        self.contest, self.process, self.log = contest, process, log
        first_line = process.stdout.readline()
        assert first_line, log.read_text()
        self.url = self.direct_url = json.loads(first_line)["url"]
        self.certificate = None

    def connect(self):
        return closing(HTTPConnection(urlsplit(self.direct_url).netloc, timeout=TIMEOUT))

    def request(self, path, token=None, *, method="GET", body=None, headers=None):
        """Sends a request. The token is sent both as the API's header and as the pages' cookie."""
        credentials = {"Authorization": f"Bearer {token}", "Cookie": f"{cookie_name(self.contest)}={token}"}
        with self.connect() as connection:
            connection.request(method, path, body, (credentials if token else {}) | (headers or {}))
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())

    def upload(self, token, data):
        return self.request("/api/v1/submissions", token, method="POST", body=data)

    def verdict(self, token, submission):
        def checked():
            found = self.request(f"/api/v1/submissions/{submission}", token).json
            return found["status"] != "waiting" and found

        return self.wait_until(checked)

    def row(self, name):
        return next(row for row in self.request("/api/v1/standings").json["standings"] if row["bot"] == name)

    def wait_until(self, condition):
        """Polls slowly, since each poll costs the server a request."""

        def poll_once():
            assert self.process.poll() is None, self.log.read_text()
            return condition() or time.sleep(0.1)

        return wait_until(poll_once)


@contextmanager
def serving(folder, jobs=1, env=None, *, nginx=False):
    """Yields a running server. With `nginx`, its `url` is that of a proxy with TLS, which `request` skips."""
    log = folder.parent / "server.log"
    arguments = "contest", "serve", folder, "--listen", "127.0.0.1:0", "--jobs", jobs, "--json"
    with (
        log.open("a") as errors,
        start_doubloon(*arguments, cwd=folder.parent, env=env, stderr=errors) as process,
        ExitStack() as proxy,
    ):
        try:
            server = Server(Contest(folder), process, log)
            if nginx:
                started = nginx_in_front_of(server.direct_url, folder.parent / "nginx")
                server.url, server.certificate = proxy.enter_context(started)
            yield server
        finally:
            process.terminate()
    assert "Traceback" not in log.read_text(), log.read_text()
