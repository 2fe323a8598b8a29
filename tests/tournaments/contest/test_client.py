"""The client's messages when the address is not a working contest."""

import json
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.cli.submit import submit
from doubloon_tournaments.contest.client import Client


@contextmanager
def fake_server(*responses, tls=None):
    """Serves these (status, body) pairs in turn. Yields the address and the list of requested paths."""
    waiting, requested = list(responses), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requested.append(self.path)
            status, body = waiting.pop(0)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}", requested
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ((200, "<html>"), "does not answer as a Doubloon contest"),
        ((200, "{}"), "does not answer as a Doubloon contest"),
        ((404, "Not found"), "does not answer as a Doubloon contest"),
        ((200, '{"game": "whist", "seats": 4, "rules": {}}'), "Upgrade it"),
        ((301, ""), "redirects to /elsewhere"),
        ((502, "Bad gateway"), "is down"),
    ],
)
def test_an_unexpected_response_gets_a_message_and_no_redirect_is_followed(response, message):
    with fake_server(response) as (url, requested), pytest.raises(BadInput, match=message):
        Client(url, "token").conditions()
    assert requested == ["/api/v1/contest"]


@pytest.mark.parametrize("address", ["http://127.0.0.1:8000", "127.0.0.1:8000"])
def test_a_bot_given_in_place_of_the_address_is_not_sent_the_token(address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with fake_server((200, "{}")) as (bot, requested):
        (tmp_path / bot).mkdir()
        with pytest.raises(BadInput, match="address comes first"):
            submit(bot, address, "token")
    assert requested == []


def test_the_wait_for_a_verdict_outlasts_a_restart():
    verdict = {"id": 7, "status": "passed"}
    with fake_server((502, ""), (200, json.dumps(verdict))) as (url, _):
        assert Client(url, "token").await_verdict({"id": 7, "status": "waiting"}) == verdict


def test_an_untrusted_certificate_is_named_as_the_cause_and_the_advice_cures_it(tmp_path, monkeypatch):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    )
    names = "-subj /CN=contest -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"{command} {names}".split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    waiting, verdict = {"id": 7, "status": "waiting"}, {"id": 7, "status": "passed"}
    with fake_server((200, json.dumps(verdict)), tls=tls) as (address, _):
        with pytest.raises(BadInput, match=r"not trusted: self.signed certificate\. .*SSL_CERT_FILE"):
            Client(f"https://{address}", "token").await_verdict(waiting)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
        assert Client(f"https://{address}", "token").await_verdict(waiting) == verdict
