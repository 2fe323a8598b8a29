"""Opens a table at a standing referee, starts two sample bots for it, and follows their game.

Start `doubloon referee`, export the DOUBLOON_ORGANIZER_TOKEN that it shows, and run:

    python examples/open_table.py [HOST:PORT]
"""

import os
import subprocess
import sys
from pathlib import Path

import grpc

from doubloon.v1 import referee_pb2, tables_pb2
from doubloon.v1.tables_pb2_grpc import TablesServiceStub

BOTS = ["heuristic", "counter"]


def connect(address: str) -> grpc.Channel:
    """Opens a channel to the referee. It uses TLS if DOUBLOON_TLS is set, as the bots do."""
    options = [("grpc.enable_http_proxy", 0)]
    setting = os.environ.get("DOUBLOON_TLS")
    if not setting:
        return grpc.insecure_channel(address, options)
    roots = None if setting == "system" else Path(setting).read_bytes()
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(roots), options)


def play(address: str, token: str) -> None:
    """Opens a table with the organizer's token, starts its bots, and prints the scores as they play."""
    tables = TablesServiceStub(connect(address))
    organizer = (("authorization", f"Bearer {token}"),)
    setup = referee_pb2.Welcome(game="skull-king", seats=len(BOTS))
    setup.skull_king.rounds.extend([1, 2, 3])
    request = tables_pb2.OpenTableRequest(setup=setup, clocks=tables_pb2.Clocks(move_time=1))
    opened = tables.OpenTable(request, metadata=organizer)

    bots = [
        subprocess.Popen(
            [sys.executable, "-m", f"doubloon_bots.skull_king.{name}"],
            env={**os.environ, "DOUBLOON_REFEREE": address, "DOUBLOON_TOKEN": seat_token},
        )
        for name, seat_token in zip(BOTS, opened.seat_tokens, strict=True)
    ]
    watch_request = tables_pb2.WatchTableRequest(table_id=opened.table.id)
    for update in tables.WatchTable(watch_request, metadata=organizer):
        for event in update.events:
            if event.skull_king.HasField("round_scored"):
                scored = event.skull_king.round_scored
                print(f"Round {scored.round}: {list(scored.scores)}")
    for bot in bots:
        bot.wait()

    record = tables.GetRecord(tables_pb2.GetRecordRequest(table_id=opened.table.id), metadata=organizer)
    for name, score, place, seat in zip(
        BOTS, record.table.scores, record.table.places, record.seats, strict=True
    ):
        print(f"{name}: place {place} with {score} points. {seat.fault_message or 'No fault.'}")


if __name__ == "__main__":
    # The token is removed from the environment, so that the bots do not inherit it.
    token = os.environ.pop("DOUBLOON_ORGANIZER_TOKEN", "").strip()
    if not token:
        sys.exit(__doc__)
    try:
        play(sys.argv[1] if sys.argv[1:] else "127.0.0.1:7700", token)
    except grpc.RpcError as error:
        sys.exit(f"{error.code().name}: {error.details()}")
