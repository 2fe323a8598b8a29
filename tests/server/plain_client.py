"""A client written from docs/reference/protocol.md with the generated stubs alone.

It makes the first legal move.
"""

import os
from queue import SimpleQueue

import grpc

from doubloon.v1 import referee_pb2 as pb, referee_pb2_grpc, skull_king_pb2, skull_pb2

GAMES = ("skull-king", "skull")


def skull_king_move(view):
    field = skull_king_pb2.SkullKingPhase.Name(view.phase).removeprefix("SKULL_KING_PHASE_").lower()
    choice = (view.legal_cards or view.legal_numbers)[0]
    return skull_king_pb2.SkullKingMove(**{field: bool(choice) if field == "cannonball" else choice})


def skull_move(view):
    if view.legal_pass:
        return skull_pb2.SkullMove(pass_bidding={})
    lists = {
        "place": view.legal_places,
        "bid": view.legal_bids,
        "flip": view.legal_flips,
        "discard": view.legal_discards,
    }
    return next(skull_pb2.SkullMove(**{field: legal[0]}) for field, legal in lists.items() if legal)


def answer(request):
    """Returns the answer to a request: its first legal move, or no move for a result."""
    move = {}
    if request.HasField("skull_king"):
        move["skull_king"] = skull_king_move(request.skull_king)
    elif request.HasField("skull"):
        move["skull"] = skull_move(request.skull)
    return pb.Answer(game_id=request.game_id, sequence=request.sequence, **move)


def hello(**fields):
    return pb.BotMessage(hello=pb.Hello(**{"protocol_version": 1, "games": GAMES, **fields}))


def reply(*answers):
    return pb.BotMessage(reply=pb.Reply(answers=answers))


def play(address, token, **hello_fields):
    """Connects with the token, and answers every request until the referee ends the stream."""
    outbox = SimpleQueue()
    outbox.put(hello(**hello_fields))
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        stub = referee_pb2_grpc.RefereeServiceStub(channel)
        try:
            for message in stub.Play(iter(outbox.get, None), metadata=[("authorization", f"Bearer {token}")]):
                if message.HasField("batch"):
                    outbox.put(reply(*map(answer, message.batch.requests)))
        finally:
            outbox.put(None)


if __name__ == "__main__":
    play(os.environ["DOUBLOON_REFEREE"], os.environ["DOUBLOON_TOKEN"])
