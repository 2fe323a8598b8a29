"""A bot that breaks the protocol at its first request, in the way that its `violation` parameter names."""

import json
import os
import time

from doubloon.v1 import referee_pb2 as pb
from tests.server.connection import Connection
from tests.server.plain_client import answer, hello, reply


def misbehave(violation, connection, request):
    correct = answer(request)
    match violation:
        case "twice":
            connection.send(reply(correct, correct), reply(correct))
        case "empty answer":
            connection.send(reply(pb.Answer(game_id=request.game_id, sequence=request.sequence)))
        case "empty reply":
            connection.send(reply())
        case "other game":
            correct.game_id = 99
            connection.send(reply(correct))
        case "flood":
            connection.send(*[reply(correct)] * 5000)
        case "garbage":
            connection.send(b"\xff" * 40)
        case "huge":
            connection.send(bytes(2 << 20))
        case "giant":
            connection.send(bytes(5 << 20))
            time.sleep(3600)
        case "hang up":
            connection.stop_sending()
            time.sleep(3600)
        case "slow exit":
            connection.stop_sending()
            time.sleep(0.6)
            os._exit(7)
        case "hide thinking time":
            # The referee does not count its own pauses, and on a loaded machine it has many.
            time.sleep(10 * request.move_time)
            connection.send(reply(correct))


def main(violation):
    with Connection(os.environ["DOUBLOON_REFEREE"], os.environ["DOUBLOON_TOKEN"]) as connection:
        connection.send(hello(protocol_version=0) if violation == "old" else hello())
        if violation == "never read":
            time.sleep(3600)
        batches = connection.batches()
        for [request] in batches:
            misbehave(violation, connection, request)
            break
        for [request] in batches:
            connection.send(reply(answer(request)))


if __name__ == "__main__":
    main(json.loads(os.environ["DOUBLOON_PARAMS"])["violation"])
