"""Tests of the limits on requests, connections and hashing. A thread runs the server, with low limits."""

import asyncio
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import pytest
import uvicorn
from limits import parse

from doubloon_tournaments.contest import entrants
from doubloon_tournaments.contest.errors import TooManyRequests
from doubloon_tournaments.contest.web import connections, passwords, rate_limits, server as web_server
from doubloon_tournaments.contest.web.app import make_app
from tests.commands import TIMEOUT
from tests.tournaments.contest.browsers import Browser, set_top_level
from tests.tournaments.contest.contests import Server, make_contest, zipped


class ServerInThread(Server):
    def __init__(self, contest, address):
        self.contest, self.address = contest, address
        self.url = self.direct_url = f"http://{address[0]}:{address[1]}"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    contest = make_contest(tmp_path_factory.mktemp("limits") / "cup")
    set_top_level(contest.folder, registration="open")
    running = uvicorn.Server(web_server.uvicorn_config(make_app(contest, lambda: True)))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        yield ServerInThread(contest, listener.getsockname())
        running.should_exit = True
        thread.join()


@pytest.fixture
def lower(monkeypatch):
    def lower(name, amount):
        monkeypatch.setattr(
            rate_limits, name, replace(getattr(rate_limits, name), rate=parse(f"{amount}/day"))
        )

    return lower


def statuses(browser, count, path="/api/v1/contest", token=""):
    return [
        browser.send("GET", path, None, {"Authorization": f"Bearer {token}"}).status for _ in range(count)
    ]


def test_visitors_and_entrants_behind_one_address_do_not_use_up_each_others_requests(server, lower):
    entrant = Browser(server)
    entrant.sign_up("ada")
    token, visitor = entrant.new_token(), Browser(server, address=entrant.address)
    for name, amount in ("VISITORS_REQUESTS", 2), ("OWN_REQUESTS", 3), ("ALL_REQUESTS", 7):
        lower(name, amount)
    assert statuses(visitor, 1, token=token) == [200]
    assert statuses(visitor, 10) == [200, 200] + [429] * 8
    assert statuses(visitor, 1, "/nowhere", token="made-up") == [429]
    assert statuses(entrant, 3) == [200, 200, 429]
    assert statuses(visitor, 3, "/assets/base.css") == [200, 200, 429]
    assert statuses(Browser(server), 1) == [200]
    refused = visitor.get("/api/v1/contest")
    assert "Try again in" in refused.json["error"]
    assert int(refused.headers["Retry-After"]) > 0


def test_a_client_cannot_choose_its_address(server, lower):
    lower("VISITORS_REQUESTS", 1)
    for first, second in [
        ("203.0.113.1, 198.51.100.1", "203.0.113.2, 198.51.100.1"),
        ("2001:db8::1", "2001:db8::2"),
        ("198.51.100.2", "::ffff:198.51.100.2"),
    ]:
        assert [statuses(Browser(server, address=each), 1) for each in (first, second)] == [[200], [429]]


def test_sign_ups_and_attempts_from_one_address_are_limited(server, lower):
    lower("SIGN_UPS", 1)
    lower("ATTEMPTS", 4)
    browser = Browser(server)
    assert [browser.sign_up(name).status for name in ("", "bob", "cy")] == [400, 303, 429]
    assert [browser.sign_in(name).status for name in ("cy", "bob")] == [401, 429]


def test_guessing_join_codes_is_limited(server, lower):
    lower("WRONG_CODES", 2)
    with server.contest.database() as database:
        token = entrants.invite(server.contest, database, "private")[1]
    browser = Browser(server)
    assert [browser.sign_up("nosy", join=code).status for code in ("a", "b", token)] == [403, 403, 429]
    assert Browser(server).sign_up("welcome", join=token).status == 303


def test_guesses_from_many_addresses_are_limited(server, lower):
    lower("GUESSES", 2)
    assert [Browser(server).sign_in("dee").status for _ in range(3)] == [401, 401, 429]


@pytest.mark.parametrize("sent", [b"", b"GET / HTTP/1.1\r\nHo", b"HEAD / HTTP/1.1\r\nHost: a\r\n\r\n"])
def test_a_connection_without_a_whole_request_is_closed(server, monkeypatch, sent):
    monkeypatch.setattr(connections, "IDLE_TIMEOUT", 0.2)
    with socket.create_connection(server.address, TIMEOUT) as connection:
        connection.sendall(sent)
        if sent.startswith(b"HEAD") and connection.recv(10_000):
            connection.sendall(b"G")
        assert connection.recv(10_000) == b""


def test_an_upload_that_pauses_is_not_idle(server, monkeypatch):
    monkeypatch.setattr(connections, "IDLE_TIMEOUT", 0.5)
    with server.contest.database() as database:
        token, data = entrants.invite(server.contest, database, "patient")[1], zipped({})
    with server.connect() as upload:
        headers = {"Authorization": f"Bearer {token}", "Content-Length": len(data)}
        upload.request("POST", "/api/v1/submissions", headers=headers)
        with socket.create_connection(server.address, TIMEOUT) as later:
            assert later.recv(1) == b""
        upload.send(data)
        assert upload.getresponse().status == 202


def test_few_passwords_are_hashed_at_once_and_not_many_wait(monkeypatch):
    threads, together = set(), threading.Barrier(passwords.MAX_AT_ONCE, timeout=TIMEOUT)
    all_asked = threading.Event()

    def slow_hash(password):
        assert all_asked.wait(TIMEOUT)
        threads.add(threading.current_thread())
        together.wait()

    monkeypatch.setattr(passwords, "PasswordHasher", lambda **_: SimpleNamespace(hash=slow_hash))
    monkeypatch.setattr(passwords, "MAX_PENDING", 8)

    async def hash_many():
        hasher = passwords.Passwords()
        results = asyncio.gather(*(hasher.hash("a password") for _ in range(9)), return_exceptions=True)
        await asyncio.sleep(0)
        all_asked.set()
        return await results

    with ThreadPoolExecutor(1) as elsewhere:
        # Playwright may have an event loop running in this thread.
        results = elsewhere.submit(asyncio.run, hash_many()).result()
    assert [isinstance(result, TooManyRequests) for result in results] == [False] * 8 + [True]
    assert len(threads) == passwords.MAX_AT_ONCE
