"""How long the referee waits for a bot that is catching up after it reconnected."""

import math
from dataclasses import replace
from itertools import islice

import pytest

from doubloon.v1 import referee_pb2 as pb
from doubloon_server import bot_driver
from doubloon_server.grpc_connection import GrpcConnection
from tests.server.connection import Connection
from tests.server.plain_client import answer, hello, reply
from tests.server.sittings import EXTERNAL, GENEROUS, play_sitting

# With the latency allowance, each move may take one second.
CLOCKS = replace(GENEROUS, move_time=0.975, time_bank=4)


def simulate_reply_times(monkeypatch, catch_up_seconds):
    """Makes each catch-up reply seem to take this long, and every other reply no time at all.

    Returns a list that gets the catch-up replies which arrive in time.
    """
    in_time = []

    class SimulatedConnection(GrpcConnection):
        def send(self, message):
            self.catching_up = pb.RefereeMessage.FromString(message).batch.requests[0].catch_up
            return super().send(message)

        def reply(self, wait, timeout):
            seconds = catch_up_seconds if self.catching_up else 0
            wait.seconds = seconds
            received = super().reply(wait, math.inf if seconds < timeout else timeout)
            wait.seconds = seconds
            if self.catching_up:
                in_time.append(received)
            return received

    monkeypatch.setattr(bot_driver, "new_connection", SimulatedConnection)
    return in_time


def reconnect_after_eight_moves(address, token):
    with Connection(address, token) as connection:
        connection.send(hello())
        for requests in islice(connection.batches(), 8):
            connection.send(reply(*map(answer, requests)))
        next(connection.batches())
    with Connection(address, token) as connection:
        connection.send(hello())
        for requests in connection.batches():
            connection.send(reply(*map(answer, requests)))


def catch_up(monkeypatch, seconds_each):
    """Returns how many of the eight catch-up replies were in time, and the sitting's outcome."""
    in_time = simulate_reply_times(monkeypatch, seconds_each)
    outcome = play_sitting(replace(EXTERNAL, clocked=True), client=reconnect_after_eight_moves, clocks=CLOCKS)
    return len(in_time), outcome


def test_catching_up_on_a_game_may_take_twice_its_clocks_and_a_second(monkeypatch):
    # Twice the eight moves and the bank, and one second more, is 25 seconds: 3.125 for each reply.
    replies, outcome = catch_up(monkeypatch, 3.12)
    assert (replies, outcome.kinds) == (8, {})
    replies, outcome = catch_up(monkeypatch, 3.13)
    assert (replies, outcome.kinds) == (7, {1: "timeout"})
    assert "catching up" in outcome.faults[1].message


@pytest.mark.parametrize(("seconds_each", "expected_replies"), [(5.97, 4), (5.98, 0)])
def test_one_catch_up_reply_may_take_a_move_the_bank_and_a_second(
    monkeypatch, seconds_each, expected_replies
):
    replies, outcome = catch_up(monkeypatch, seconds_each)
    assert (replies, outcome.kinds) == (expected_replies, {1: "timeout"})
