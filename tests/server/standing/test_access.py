"""What each token allows on a standing referee, and the limits on its callers."""

import threading

import grpc
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from doubloon_server.standing.capacity import (
    MAX_ANONYMOUS_CALLS,
    MAX_CONNECTIONS_PER_SEAT,
    MAX_RECEIVED_SIZE,
    MAX_SPECTATORS_PER_TABLE,
)
from tests.commands import TIMEOUT, wait_until
from tests.server.standing.clients import NEVER_READS, TOKEN, Client, play_out, refused, standing


@pytest.fixture(scope="module")
def organizer():
    with standing() as organizer:
        yield organizer


def health(client, service=""):
    return HealthStub(client.channel).Check(HealthCheckRequest(service=service), timeout=TIMEOUT).status


def serving_threads():
    return {thread for thread in threading.enumerate() if thread.name == "call"}


def test_each_token_opens_only_what_it_is_for(organizer):
    opened, other = organizer.open(), organizer.open()
    calls = {
        "open": lambda client: client.open(),
        "list": lambda client: client.list(),
        "record": lambda client: client.record(opened.table.id),
        "watch": lambda client: next(client.watch(opened.table.id)),
        "play": lambda client: next(client.connect_seat(client.token).stream),
    }
    for token, code, allowed in [
        (None, "UNAUTHENTICATED", ()),
        (TOKEN[:-1], "UNAUTHENTICATED", ()),
        (TOKEN + "n", "UNAUTHENTICATED", ()),
        (opened.seat_tokens[0], "PERMISSION_DENIED", ("play",)),
        (opened.spectator_token, "PERMISSION_DENIED", ("watch",)),
        (other.spectator_token, "PERMISSION_DENIED", ()),
        (TOKEN, "PERMISSION_DENIED", ("open", "list", "record", "watch")),
    ]:
        for name in calls.keys() - allowed:
            with refused(code):
                calls[name](organizer.with_token(token))


def test_tokens_are_all_different_and_are_shown_only_when_the_table_opens(organizer):
    opened = organizer.open(seats=3)
    tokens = {*opened.seat_tokens, opened.spectator_token}
    assert len(tokens) == 4
    shown = f"{organizer.play(opened)} {organizer.list()} {list(organizer.watch(opened.table.id))}"
    assert not any(token in shown for token in tokens)
    with refused("UNAUTHENTICATED", "No open seat"):
        next(organizer.connect_seat(opened.seat_tokens[0]).stream)


def test_health_and_reflection_need_no_token(organizer):
    assert health(organizer) == health(organizer, "doubloon.v1.TablesService") == HealthCheckResponse.SERVING
    with refused("NOT_FOUND"):
        health(organizer, "another.Service")
    database = ProtoReflectionDescriptorDatabase(organizer.channel)
    assert {"doubloon.v1.RefereeService", "doubloon.v1.TablesService"} < set(database.get_services())
    assert database.FindFileContainingSymbol("doubloon.v1.TablesService").name == "doubloon/v1/tables.proto"


def test_idle_callers_cannot_take_the_threads_that_tables_and_health_checks_need():
    with standing(open_tables=1, spectators=1) as organizer:
        opened = organizer.open()
        anonymous, spectator = organizer.with_token(None), organizer.with_token(opened.spectator_token)
        many = MAX_ANONYMOUS_CALLS + 8
        for method in "TablesService/OpenTable", "TablesService/WatchTable", "RefereeService/Play":
            assert anonymous.start_idle_call(f"/doubloon.v1.{method}").code().name == "UNAUTHENTICATED"
        idle, before = [], serving_threads()
        for client, method in [
            (anonymous, "/grpc.health.v1.Health/Check"),
            (anonymous, "/grpc.health.v1.Health/Watch"),
            (anonymous, "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"),
            (spectator, "/doubloon.v1.TablesService/WatchTable"),
        ]:
            idle += [client.start_idle_call(method) for _ in range(many)]
        wait_until(lambda: sum(not call.done() for call in idle) == 4 * MAX_ANONYMOUS_CALLS)
        wait_until(lambda: len(serving_threads() - before) == 4 * MAX_ANONYMOUS_CALLS)
        assert health(anonymous) == HealthCheckResponse.SERVING
        assert not any(seat.HasField("fault") for seat in organizer.play(opened).seats)


def test_a_seat_that_keeps_connecting_holds_one_stream_and_is_refused_in_the_end(organizer):
    token = organizer.open().seat_tokens[1]
    streams = [organizer.connect_seat(token).stream for _ in range(MAX_CONNECTIONS_PER_SEAT)]
    wait_until(lambda: sum(not stream.done() for stream in streams) == 1)
    with refused("RESOURCE_EXHAUSTED", "100 connections"):
        next(organizer.connect_seat(token).stream)
    assert organizer.play(organizer.open()).moves


def test_a_message_over_the_limit_is_refused(organizer):
    with refused("RESOURCE_EXHAUSTED"):
        organizer.open("s" * MAX_RECEIVED_SIZE)


def test_open_tables_are_limited_and_the_oldest_ended_one_is_forgotten():
    with standing(open_tables=1, kept_tables=1) as organizer:
        first = organizer.open()
        with refused("RESOURCE_EXHAUSTED", "limit of 1 open tables"):
            organizer.open()
        organizer.play(first)
        organizer.play(organizer.open())
        assert [table.id for table in organizer.list()] == [2]
        with refused("NOT_FOUND", "only the last 1 are kept"):
            organizer.record(1)
        with refused("NOT_FOUND", "no table 3"):
            next(organizer.watch(3))
        with refused("UNAUTHENTICATED"):
            next(organizer.with_token(first.spectator_token).watch(1))


def test_one_tables_spectators_leave_room_for_others_and_give_their_places_back(organizer):
    busy, other = organizer.open().table.id, organizer.open().table.id
    spectators = [organizer.watch(busy) for _ in range(MAX_SPECTATORS_PER_TABLE)]
    assert all(next(stream).table.id == busy for stream in spectators)
    with refused("RESOURCE_EXHAUSTED", "32 spectators"):
        next(organizer.watch(busy))
    assert next(organizer.watch(other)).table.id == other
    spectators[0].cancel()
    wait_until(lambda: admitted(organizer.watch(busy)))


def admitted(stream):
    try:
        return next(stream)
    except grpc.RpcError as refusal:
        assert refusal.code().name == "RESOURCE_EXHAUSTED"
        return None


@pytest.mark.skipif(
    tuple(map(int, grpc.__version__.split(".")[:2])) < (1, 75),
    reason="An older gRPC reopens its window unasked, so it cannot play a caller that never reads.",
)
def test_a_spectator_that_never_reads_holds_no_table_up_and_loses_its_place_afterwards():
    with standing(spectators=1) as organizer:
        opened, other = organizer.open(), organizer.open()
        non_reader = Client(organizer.address, opened.spectator_token, NEVER_READS).watch(opened.table.id)
        non_reader.initial_metadata()
        with refused("RESOURCE_EXHAUSTED", "limit of 1 spectators"):
            next(organizer.watch(other.table.id))
        play_out([organizer.connect_seat(token) for token in opened.seat_tokens])
        wait_until(lambda: organizer.list()[0].places)
        assert not non_reader.done()
        assert next(organizer.watch(other.table.id)).table.id == other.table.id
        with refused("CANCELLED"):
            list(non_reader)


def test_an_unused_connection_is_closed_after_the_idle_time():
    with standing(idle_time=1) as organizer:
        states = []
        organizer.list()
        organizer.channel.subscribe(states.append)
        wait_until(lambda: states and states[-1] is grpc.ChannelConnectivity.IDLE)
        organizer.channel.unsubscribe(states.append)
