"""Sends seeded valid and invalid messages from one seat, while another sitting uses the same service."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import pytest
from google.protobuf.descriptor import FieldDescriptor
from grpc import StatusCode

from doubloon.v1 import referee_pb2 as pb
from doubloon_rules.playback import Playback
from doubloon_rules.registry import Setup
from tests.server.connection import Connection
from tests.server.plain_client import answer, hello, reply
from tests.server.sittings import EXTERNAL, SHORT_GAME, endpoint, play_sitting

GAMES = 48
NUMBERS = (0, 1, 2, 3, 14, 66, 72, -1, 2**31 - 1, -(2**31), 2**32 - 1, 2**64 - 1)
TEXTS = ("", "skull", "\x00\x1b[2J\x1e1:1\n", "☠" * 9000)


def scramble(message, random):
    """Sets one field, at any depth, to anything that its type allows."""
    field = random.choice(message.DESCRIPTOR.fields)
    value = getattr(message, field.name)
    if field.message_type is not None:
        inner = value.add() if hasattr(value, "add") else value
        inner.SetInParent()
        if field.message_type.fields:
            scramble(inner, random)
        return
    chosen = random.choice(TEXTS if field.type == FieldDescriptor.TYPE_STRING else NUMBERS)
    with suppress(ValueError, TypeError, OverflowError):
        if hasattr(value, "append"):
            value.append(chosen)
        else:
            setattr(message, field.name, chosen)


def junk(requests, random):
    answers = [answer(request) for request in requests] or [pb.Answer()]
    message = pb.BotMessage()
    match random.randrange(8):
        case 0:
            return random.randbytes(random.randrange(30))
        case 1:
            data = bytearray(reply(*answers).SerializeToString())
            data[random.randrange(len(data))] ^= 1 << random.randrange(8)
            return bytes(data)
        case 2:
            scramble(message, random)
            return message
        case 3:
            return reply(*random.choices(answers, k=random.randrange(4)))
    scramble(random.choice(answers), random)
    return reply(*answers)


def fuzzer(random):
    def client(address, token):
        while True:
            with Connection(address, token) as connection:
                message = hello(games_at_once=4)
                if random.random() < 0.2:
                    scramble(message.hello, random)
                connection.send(message)
                for requests in connection.batches():
                    if random.random() < 0.02:
                        break
                    if random.random() < 0.25:
                        connection.send(junk(requests, random))
                    connection.send(reply(*map(answer, requests)))
                else:
                    if connection.call.code() in (StatusCode.OK, StatusCode.UNAUTHENTICATED):
                        return
                    assert connection.call.code() != StatusCode.UNKNOWN, connection.call.details()

    return client


@pytest.mark.parametrize(("seed", "setup"), [(1, SHORT_GAME), (2, Setup.read("skull", 3, {}))])
def test_the_referee_never_raises_and_other_tables_finish_unchanged(seed, setup, caplog):
    alone = play_sitting(EXTERNAL, 12, setup=setup, wave=4)
    with endpoint(8) as server, ThreadPoolExecutor(1) as thread:
        shared = server._replace(shared_process=True)
        other_sitting = thread.submit(play_sitting, EXTERNAL, 12, setup=setup, wave=4, at=shared)
        fuzzed = play_sitting(EXTERNAL, GAMES, client=fuzzer(Random(seed)), setup=setup, wave=4, at=shared)
        assert other_sitting.result().records == alone.records
    assert set(fuzzed.kinds.values()) == {"illegal", "exception", "protocol"}
    assert not caplog.records
    for record in fuzzed.records.values():
        playback = Playback(record)
        assert len(list(playback)) == len(record.moves)
        assert playback.table.record().results == record.results
