"""A bot that breaks the protocol in the way that its parameters name, at its first request."""

import json
import os
import time

from doubloon.v1 import referee_pb2 as pb
from tests.server.connection import Connection
from tests.server.plain_client import answer, hello, reply


def misbehave(way, connection, request):
    honest = answer(request)
    match way:
        case "twice":
            connection.send(reply(honest, honest), reply(honest))
        case "empty answer":
            connection.send(reply(pb.Answer(game_id=request.game_id, sequence=request.sequence)))
        case "empty reply":
            connection.send(reply())
        case "other game":
            honest.game_id = 99
            connection.send(reply(honest))
        case "flood":
            connection.send(*[reply(honest)] * 5000)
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
        case "lie":
            # The referee leaves out its own pauses, and a loaded machine gives it many.
            time.sleep(10 * request.move_time)
            connection.send(reply(honest))


def main(way):
    with Connection(os.environ["DOUBLOON_REFEREE"], os.environ["DOUBLOON_TOKEN"]) as connection:
        connection.send(hello(protocol_version=0) if way == "old" else hello())
        if way == "deaf":
            time.sleep(3600)
        batches = connection.batches()
        for [request] in batches:
            misbehave(way, connection, request)
            break
        for [request] in batches:
            connection.send(reply(answer(request)))


if __name__ == "__main__":
    main(json.loads(os.environ["DOUBLOON_PARAMS"])["way"])
