"""What an entrant is told by something that is not a working contest."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest.client import Client


@contextmanager
def answering(*answers):
    """Each is a status and a body. Gives the address, and the paths that were asked for."""
    waiting, asked = list(answers), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            status, body = waiting.pop(0)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        ((200, "<html>"), "does not answer as a Doubloon contest"),
        ((200, "{}"), "does not answer as a Doubloon contest"),
        ((404, "Not found"), "does not answer as a Doubloon contest"),
        ((200, '{"game": "whist", "seats": 4, "rules": {}}'), "Upgrade it"),
        ((301, ""), "leads on to /elsewhere"),
        ((502, "Bad gateway"), "is down"),
    ],
)
def test_a_strange_answer_gets_a_message_and_is_not_followed(answer, complaint):
    with answering(answer) as (url, asked), pytest.raises(BadInput, match=complaint):
        Client(url, "token").conditions()
    assert asked == ["/api/v1/contest"]


def test_the_wait_for_a_verdict_outlasts_a_restart():
    verdict = {"id": 7, "status": "passed"}
    with answering((502, ""), (200, json.dumps(verdict))) as (url, _):
        assert Client(url, "token").await_verdict({"id": 7, "status": "waiting"}) == verdict
