"""A standing referee on loopback, and clients for it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from queue import SimpleQueue

import grpc
import pytest

from doubloon.v1 import referee_pb2 as pb, tables_pb2
from doubloon.v1.referee_pb2_grpc import RefereeServiceStub
from doubloon.v1.tables_pb2_grpc import TablesServiceStub
from doubloon_common.addresses import Address
from doubloon_server.standing.capacity import Capacity
from doubloon_server.standing.server import StandingReferee
from tests.commands import TIMEOUT

TOKEN = "the-organizers-own-token"
DIRECT = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
# With no window, the server cannot write a byte of a message until the client asks for one.
NEVER_READS = [*DIRECT, ("grpc.http2.lookahead_bytes", 0), ("grpc.http2.bdp_probe", 0)]


def call_options(token):
    return {"metadata": (("authorization", f"Bearer {token}"),) if token else (), "timeout": TIMEOUT}


class Client:
    """Calls a standing referee with one token."""

    def __init__(self, address, token=TOKEN, options=DIRECT):
        self.address, self.token = address, token
        self.channel = grpc.insecure_channel(address, options)
        self.tables = TablesServiceStub(self.channel)

    def with_token(self, token):
        return Client(self.address, token)

    def open(self, game="skull-king", seats=2, rounds=(2,), seed=None, clocks=None, **setup):
        if game == "skull-king":
            setup.setdefault("skull_king", {"rounds": rounds})
        request = tables_pb2.OpenTableRequest(
            setup=pb.Welcome(game=game, seats=seats, **setup),
            clocks={"move_time": TIMEOUT, "startup_time": TIMEOUT} if clocks is None else clocks,
            seed=seed,
        )
        return self.tables.OpenTable(request, **call_options(self.token))

    def list(self):
        return list(self.tables.ListTables(tables_pb2.ListTablesRequest(), **call_options(self.token)).tables)

    def watch(self, table_id):
        request = tables_pb2.WatchTableRequest(table_id=table_id)
        return self.tables.WatchTable(request, **call_options(self.token))

    def record(self, table_id):
        request = tables_pb2.GetRecordRequest(table_id=table_id)
        return self.tables.GetRecord(request, **call_options(self.token))

    def finished_record(self, opened):
        list(self.watch(opened.table.id))
        return self.record(opened.table.id)

    def connect_seat(self, token):
        return Seat(self.channel, token)

    def play(self, opened):
        """Plays every seat to the end, and returns the record."""
        play_out([self.connect_seat(token) for token in opened.seat_tokens])
        return self.finished_record(opened)

    def start_idle_call(self, method):
        """Begins a call, and never sends its request."""
        outbox = SimpleQueue()
        call = self.channel.stream_stream(method)(iter(outbox.get, None), **call_options(self.token))
        call.add_done_callback(lambda _: outbox.put(None))
        return call


class Seat:
    """A bot's stream. It always chooses the first of a fixed order of legal moves."""

    def __init__(self, channel, token):
        self.requests = []
        self.outbox = SimpleQueue()
        self.outbox.put(pb.BotMessage(hello=pb.Hello(protocol_version=1, games=["skull-king", "skull"])))
        self.stream = RefereeServiceStub(channel).Play(iter(self.outbox.get, None), **call_options(token))
        self.stream.add_done_callback(lambda _: self.outbox.put(None))

    def play(self):
        for message in self.stream:
            if message.HasField("batch"):
                self.requests += message.batch.requests
                answers = map(self.answer, message.batch.requests)
                self.outbox.put(pb.BotMessage(reply=pb.Reply(answers=answers)))

    def answer(self, request):
        king, skull = request.skull_king, request.skull
        moves = [
            *({"skull_king": {"play": card}} for card in king.legal_cards),
            *({"skull_king": {"bid": bid}} for bid in king.legal_numbers),
            *({"skull": {"bid": bid}} for bid in reversed(skull.legal_bids)),
            *({"skull": {"place": card}} for card in reversed(skull.legal_places)),
            *({"skull": {"flip": seat}} for seat in skull.legal_flips),
            *({"skull": {"discard": card}} for card in skull.legal_discards),
            {"skull": {"pass_bidding": {}}} if skull.legal_pass else {},
        ]
        return pb.Answer(game_id=request.game_id, sequence=request.sequence, **moves[0])


def play_out(seats):
    with ThreadPoolExecutor(len(seats)) as threads:
        list(threads.map(Seat.play, seats))


@contextmanager
def standing(**capacity):
    """Runs a referee, and yields the organizer's client, whose `referee` attribute is the server."""
    referee = StandingReferee(Address("127.0.0.1", 0), TOKEN, Capacity(**capacity))
    organizer = Client(str(referee.address))
    organizer.referee = referee
    try:
        yield organizer
    finally:
        referee.stop()
        organizer.channel.close()


@contextmanager
def refused(code, containing=""):
    """Expects the block to fail with this gRPC status, and with details that contain the given text."""
    with pytest.raises(grpc.RpcError) as refusal:
        yield
    assert refusal.value.code().name == code, refusal.value
    assert containing in refusal.value.details()
