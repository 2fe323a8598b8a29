"""What a proxy with TLS could break, apart from the roles' paths in a browser, which have their own tests."""

import ssl
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, HTTPSHandler, ProxyHandler, Request, build_opener

import pytest

from doubloon_tournaments.contest import entrants
from tests.commands import TIMEOUT, doubloon, write_bot
from tests.tournaments.contest.contests import make_contest, serving


@pytest.mark.slow
def test_the_documented_proxy_passes_on_the_scheme_the_host_and_the_real_address(tmp_path):
    contest = make_contest(tmp_path / "cup", games_per_hour=0)
    with contest.database() as database:
        token = entrants.invite(contest, database, "ada")[1]

    with serving(contest.folder, nginx=True) as server:
        cookies, trust = HTTPCookieProcessor(), ssl.create_default_context(cafile=server.certificate)
        opener = build_opener(ProxyHandler({}), HTTPSHandler(context=trust), cookies)

        def open_url(path, body=None, **headers):
            with opener.open(Request(server.url + path, body, headers), timeout=TIMEOUT) as response:
                return response.url, response.read().decode()

        _, start = open_url("/start", **{"X-Forwarded-For": "192.0.2.77"})
        assert f"--like {server.url}" in start
        assert "http://127.0.0.1" not in start

        # A form with an Origin and no Sec-Fetch-Site is accepted only if the Host has arrived unchanged.
        landed, _ = open_url("/sign-in", urlencode({"token": token}).encode(), Origin=server.url)
        assert landed == f"{server.url}/me"
        assert [cookie.secure for cookie in cookies.cookiejar] == [True]

        bot, env = write_bot(tmp_path / "bot.py"), {"SSL_CERT_FILE": str(server.certificate)}
        doubloon("submit", server.url, bot, "--token", token, cwd=tmp_path, env=env)
        assert server.row("ada")["version"] == 1
    assert "127.0.0.1 GET /start" in server.log.read_text()
