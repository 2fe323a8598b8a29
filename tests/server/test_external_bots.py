"""Bots that somebody else starts: their tokens, their status codes, and reconnecting."""

import time
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice

import pytest
from grpc import StatusCode

from doubloon.v1 import referee_pb2 as pb
from tests.commands import TIMEOUT
from tests.server.connection import Connection
from tests.server.plain_client import answer, hello, reply
from tests.server.sittings import EXTERNAL, GENEROUS, STRICT, endpoint, play_first_moves, play_sitting

CLOCKED = replace(EXTERNAL, clocked=True)


def play_some(connection, batches=None):
    """Answers this many batches, or all of them, and returns the requests that were answered."""
    asked = []
    for requests in islice(connection.batches(), batches):
        asked += requests
        connection.send(reply(*map(answer, requests)))
    return asked


def test_a_bot_that_reconnects_is_asked_its_earlier_requests_again_and_loses_nothing():
    before, after = [], []

    def client(address, token):
        with Connection(address, token) as first:
            first.send(hello(games_at_once=3))
            before.extend(play_some(first, 4))
            next(first.batches())
        with Connection(address, token) as second:
            second.send(hello(games_at_once=3))
            after.extend(play_some(second))
            assert second.call.code() == StatusCode.OK

    outcome = play_sitting(EXTERNAL, 3, client=client)
    assert outcome.records == play_sitting(EXTERNAL, 3).records
    for game in 1, 2, 3:
        earlier = [request for request in before if request.game_id == game]
        again = [request for request in after if request.game_id == game]
        assert [request.catch_up for request in again] == [index < len(earlier) for index in range(10)]
        for request in again:
            request.catch_up = False
        assert again[: len(earlier)] == earlier


def test_the_newer_connection_takes_the_seat_and_the_older_is_told():
    def client(address, token):
        with Connection(address, token) as first:
            first.send(hello())
            next(first.batches())
            play_first_moves(address, token)
            assert first.final_status() == (
                StatusCode.ABORTED,
                "Another connection took this seat with its token.",
            )

    assert not play_sitting(EXTERNAL, client=client).fault_events


def test_refusals_have_their_status_codes_and_leave_the_seat_open():
    def client(address, token):
        for key, message, code in [
            (None, hello(), StatusCode.UNAUTHENTICATED),
            (token[::-1], hello(), StatusCode.UNAUTHENTICATED),
            (token, hello(protocol_version=2), StatusCode.FAILED_PRECONDITION),
            (token, hello(games=["chess"]), StatusCode.FAILED_PRECONDITION),
            (token, reply(), StatusCode.FAILED_PRECONDITION),
            (token, bytes(5 << 20), StatusCode.RESOURCE_EXHAUSTED),
        ]:
            with Connection(address, key) as connection:
                connection.send(message)
                assert connection.final_status()[0] == code
        play_first_moves(address, token)

    assert not play_sitting(EXTERNAL, client=client).fault_events


@pytest.mark.parametrize(
    ("sent", "code", "kind"),
    [([b"\xff"], StatusCode.INVALID_ARGUMENT, "protocol"), ([], StatusCode.DEADLINE_EXCEEDED, "timeout")],
)
def test_a_bot_that_is_dropped_is_told_why(sent, code, kind):
    statuses = []

    def client(address, token):
        with Connection(address, token) as connection:
            connection.send(hello(), *sent)
            statuses.append(connection.final_status())

    outcome = play_sitting(CLOCKED, client=client, clocks=replace(STRICT, move_time=60 if sent else 0.01))
    [(status, details)] = statuses
    assert (status, outcome.kinds) == (code, {1: kind})
    assert details and details in outcome.faults[1].message


def test_an_unclocked_bot_is_never_late():
    assert not play_sitting(EXTERNAL, clocks=replace(STRICT, move_time=1e-9, startup_time=1e-9)).fault_events


def test_a_clocked_bot_that_stays_away_forfeits():
    def client(address, token):
        with Connection(address, token) as connection:
            connection.send(hello())
            next(connection.batches())

    outcome = play_sitting(CLOCKED, 2, client=client, clocks=replace(STRICT, startup_time=2))
    assert outcome.kinds == {1: "crash", 2: "crash"}


def test_a_bot_that_was_refused_is_not_said_to_have_stayed_away():
    def client(address, token):
        with Connection(address, token) as connection:
            connection.send(hello(games=["chess"]))
            connection.final_status()

    outcome = play_sitting(CLOCKED, client=client, clocks=replace(STRICT, startup_time=2))
    assert outcome.kinds == {1: "startup"}
    assert "was refused. The bot plays chess" in outcome.faults[1].message


def test_a_clocked_bot_cannot_stop_its_clock_by_connecting_again_and_again():
    def client(address, token):
        with ExitStack() as connections:
            while True:
                connection = connections.enter_context(Connection(address, token))
                connection.send(hello())
                if next(connection.batches(), None) is None:
                    return
                time.sleep(0.2)

    outcome = play_sitting(CLOCKED, client=client, clocks=replace(GENEROUS, startup_time=2))
    assert outcome.kinds == {1: "crash"}
    assert "disconnected for over 2 s in total" in outcome.faults[1].message


def test_nobody_waits_for_a_bot_that_left_with_only_a_result_to_receive():
    def client(address, token):
        with Connection(address, token) as connection:
            connection.send(hello())
            assert play_some(connection, 9)
            assert next(connection.batches())[0].HasField("result")

    assert not play_sitting(EXTERNAL, client=client).fault_events


def test_the_token_of_a_bot_that_the_referee_starts_works_once():
    with endpoint() as server:
        slot = server.service.open_slot(reusable=False)
        with Connection(server.address, slot.token) as first:
            first.send(hello())
            slot.inbox.get(timeout=TIMEOUT)
            with Connection(server.address, slot.token) as second:
                assert second.final_status()[0] == StatusCode.ALREADY_EXISTS
            server.service.close_slot(slot)
            assert first.final_status()[0] == StatusCode.OK
        with Connection(server.address, slot.token) as third:
            assert third.final_status()[0] == StatusCode.UNAUTHENTICATED


def test_a_stream_can_be_ended_while_a_write_is_stuck():
    with endpoint() as server:
        slot = server.service.open_slot(reusable=False)
        with Connection(server.address, slot.token) as non_reader:
            non_reader.send(hello())
            stream = slot.inbox.get(timeout=TIMEOUT).stream
            for _ in range(40):
                stream.send(pb.RefereeMessage(welcome=pb.Welcome(game="x" * 2**20)).SerializeToString())
            stream.end(StatusCode.DEADLINE_EXCEEDED, "Too slow.")
            assert slot.inbox.get(timeout=TIMEOUT).data is None
