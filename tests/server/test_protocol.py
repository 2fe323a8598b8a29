"""What docs/reference/protocol.md promises a client."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from doubloon import v1
from doubloon.v1 import referee_pb2 as pb
from doubloon_rules.registry import Setup
from tests.server import plain_client
from tests.server.connection import Connection
from tests.server.plain_client import answer, hello, reply
from tests.server.sittings import EXTERNAL, GENEROUS, play_sitting, program

VARIANTS = dict.fromkeys(("cannonball", "kraken", "white_whale", "loot", "pirate_abilities"), True)
SKULL = Setup.read("skull", 3, {})
CLOCKED = replace(EXTERNAL, clocked=True)


@pytest.mark.parametrize("setup", [Setup.read("skull-king", 3, {"scoring": "rascal", **VARIANTS}), SKULL])
def test_a_client_with_the_generated_stubs_alone_plays_both_games(tmp_path, setup):
    # This bare package hides the SDK.
    shutil.copytree(Path(v1.__file__).parent, tmp_path / "doubloon" / "v1")
    (tmp_path / "doubloon" / "__init__.py").touch()
    outcome = play_sitting(program(Path(shutil.copy(plain_client.__file__, tmp_path))), 2, setup=setup)
    assert not outcome.fault_events
    assert all(game.thinking[0].decisions for game in outcome.report.games)


def scripted(respond, **hello_fields):
    """Returns a client that gives `respond` each batch, and sends the answers that it returns."""

    def client(address, token):
        with Connection(address, token) as connection:
            connection.send(hello(**hello_fields))
            for requests in connection.batches():
                connection.send(reply(*respond(requests)))

    return client


def test_a_bot_may_answer_one_request_a_turn_and_is_never_sent_more_games_than_it_asked_for():
    outstanding, open_games, batches, max_open = [], set(), [], 0

    def respond(requests):
        nonlocal max_open
        batches.append(requests)
        outstanding.extend(requests)
        request = outstanding.pop(0)
        assert request.HasField("seed") == (request.game_id not in open_games)
        open_games.add(request.game_id)
        max_open = max(max_open, len(open_games))
        if request.HasField("result"):
            open_games.remove(request.game_id)
        return [answer(request)]

    assert not play_sitting(EXTERNAL, 7, client=scripted(respond, games_at_once=3)).fault_events
    assert max_open == 3
    assert [] in batches
    assert not open_games


def test_thinking_cannot_be_charged_to_a_result_because_none_shares_a_batch_with_a_decision():
    subjects = set()

    def respond(requests):
        subjects.add(frozenset(request.WhichOneof("subject") for request in requests))
        return map(answer, requests)

    play_sitting(EXTERNAL, 30, client=scripted(respond, games_at_once=30), setup=SKULL)
    assert subjects == {frozenset({"skull"}), frozenset({"result"})}


def test_time_over_the_move_time_is_drawn_from_that_games_bank_until_it_is_empty():
    banks = {1: [], 2: []}

    def respond(requests):
        for request in requests:
            banks[request.game_id].append(request.time_bank)
            answered = answer(request)
            answered.think_micros = 85_000_000 if request.game_id == 1 else 60_000_000
            yield answered

    outcome = play_sitting(CLOCKED, 2, client=scripted(respond, games_at_once=2), clocks=GENEROUS)
    assert banks[1][:3] == [60, 35, 10]
    assert set(banks[2]) == {60}
    assert outcome.kinds == {1: "timeout"}
    assert "It took 85 s, with 60 s for the move and 10 s in its bank" in outcome.faults[1].message


def test_a_bot_that_reports_a_failure_forfeits_and_still_gets_the_result():
    received = []

    def respond(requests):
        [request] = requests
        received.append(request)
        failure = None if request.HasField("result") else pb.Failure(message="I give up")
        return [pb.Answer(game_id=request.game_id, sequence=request.sequence, failure=failure)]

    outcome = play_sitting(EXTERNAL, client=scripted(respond))
    assert outcome.kinds == {1: "exception"}
    _, last = received
    assert last.result.places[last.result.seat] == 2
    assert pb.FAULT_KIND_EXCEPTION in [event.forfeited.kind for event in last.events]
