"""Checks that the standing referee plays many tables at once without losing any, and without leaking memory.

python benchmarks/standing_referee.py [--tables N] [--waves N] [--rounds 1,2,3]

Each wave opens its tables under the default clocks, and plays them with a connection for each seat. No
table begins until all can. A table is lost unless it finishes with no fault.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass

import grpc
import psutil

from doubloon.v1 import referee_pb2 as pb, tables_pb2
from doubloon.v1.referee_pb2_grpc import RefereeServiceStub
from doubloon.v1.tables_pb2_grpc import TablesServiceStub
from doubloon_common import system

SEATS = 4
MAX_MEGABYTES = 500
# Resident size moves by a few per cent with the allocator's fragmentation.
MAX_GROWTH = 1.05
# Unless each channel has its own subchannel pool, all channels share one connection.
OWN_CONNECTION = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]


@dataclass
class Referee:
    """The running referee, with the peak memory seen so far in megabytes."""

    address: str
    token: str
    process: psutil.Process
    peak: float = 0.0

    def megabytes(self) -> float:
        """Returns the referee's resident memory now, and updates `peak`."""
        size: float = self.process.memory_info().rss / 1e6
        self.peak = max(self.peak, size)
        return size


def bearer(token: str) -> tuple[tuple[str, str]]:
    """Returns the gRPC metadata that authorizes a call with this token."""
    return (("authorization", f"Bearer {token}"),)


def first_legal_answer(request: pb.Request) -> pb.Answer:
    """Answers a request with its first legal move."""
    answer = pb.Answer(game_id=request.game_id, sequence=request.sequence)
    if request.skull_king.legal_cards:
        answer.skull_king.play = request.skull_king.legal_cards[0]
    elif request.skull_king.legal_numbers:
        answer.skull_king.bid = request.skull_king.legal_numbers[0]
    return answer


async def play_seat(address: str, token: str, last: bool, all_seated: asyncio.Barrier) -> None:
    """Plays one seat. The `last` seat of a table sends its Hello only once every seat has connected."""
    async with grpc.aio.insecure_channel(address, OWN_CONNECTION) as channel:
        call = RefereeServiceStub(channel).Play(metadata=bearer(token))
        if last:
            await all_seated.wait()
        await call.write(pb.BotMessage(hello=pb.Hello(protocol_version=1, games=["skull-king"])))
        async for message in call:
            if message.HasField("batch"):
                answers = map(first_legal_answer, message.batch.requests)
                await call.write(pb.BotMessage(reply=pb.Reply(answers=answers)))
            elif not last:
                await all_seated.wait()


async def play_seats(referee: Referee, tables: TablesServiceStub, tokens: list[list[str]]) -> int:
    """Plays every seat of every table, and returns the most tables that were seen in play at once."""
    all_seated = asyncio.Barrier(SEATS * len(tokens))
    # The last seats connect first, so that nothing but their Hello is left to wait for.
    seats = [
        play_seat(referee.address, table[seat], seat == SEATS - 1, all_seated)
        for seat in reversed(range(SEATS))
        for table in tokens
    ]
    playing = asyncio.gather(*seats, return_exceptions=True)
    at_once = 0
    while not (await asyncio.wait([playing], timeout=0.5))[0]:
        referee.megabytes()
        if at_once < len(tokens):
            request, metadata = tables_pb2.ListTablesRequest(), bearer(referee.token)
            listed = await asyncio.to_thread(tables.ListTables, request, metadata=metadata)
            states = [table.state for table in listed.tables]
            at_once = max(at_once, states.count(tables_pb2.TABLE_STATE_PLAYING))
    for error in {str(error) for error in playing.result() if error}:
        print(f"A seat failed: {error}", file=sys.stderr)
    return at_once


def play_wave(referee: Referee, count: int, rounds: list[int]) -> tuple[int, int]:
    """Opens and plays `count` tables. Returns how many were in play at once, and how many were lost."""
    setup = pb.Welcome(game="skull-king", seats=SEATS)
    setup.skull_king.rounds.extend(rounds)
    metadata = bearer(referee.token)
    with grpc.insecure_channel(referee.address, OWN_CONNECTION) as channel:
        tables, request = TablesServiceStub(channel), tables_pb2.OpenTableRequest(setup=setup)
        opened = [tables.OpenTable(request, metadata=metadata) for _ in range(count)]
        tokens = [list(table.seat_tokens) for table in opened]
        at_once = asyncio.run(play_seats(referee, tables, tokens))
        lost = 0
        for table_id in [response.table.id for response in opened]:
            list(tables.WatchTable(tables_pb2.WatchTableRequest(table_id=table_id), metadata=metadata))
            record = tables.GetRecord(tables_pb2.GetRecordRequest(table_id=table_id), metadata=metadata)
            lost += any(seat.HasField("fault") for seat in record.seats)
    return at_once, lost


def measure(referee: Referee, tables: int, waves: int, rounds: list[int]) -> list[str]:
    """Plays the waves, prints a row for each, and returns a message for each target that was missed."""
    print("wave  at once  lost  MB after  seconds  referee's CPU  load")
    sizes, missed = [], []
    for wave in range(1, waves + 1):
        started_at, cpu = time.monotonic(), sum(referee.process.cpu_times()[:2])
        at_once, lost = play_wave(referee, tables, rounds)
        seconds, cpu = time.monotonic() - started_at, sum(referee.process.cpu_times()[:2]) - cpu
        sizes.append(referee.megabytes())
        load = psutil.getloadavg()[0]
        print(f"{wave:4}{at_once:9}{lost:6}{sizes[-1]:10.1f}{seconds:9.1f}{cpu:15.1f}{load:6.1f}", flush=True)
        if lost or at_once < tables:
            missed.append(f"Wave {wave} had {at_once} of {tables} tables in play at once, and lost {lost}.")
    growth = sizes[-1] / sizes[:2][-1]
    print(f"Peak {referee.peak:.0f} MB. Last wave over second: {growth:.3f}. Cores: {system.core_count()}.")
    if referee.peak >= MAX_MEGABYTES:
        missed.append(f"The referee must stay under {MAX_MEGABYTES} MB.")
    if growth > MAX_GROWTH:
        missed.append(f"The referee must end at most {MAX_GROWTH} times its size after the second wave.")
    return missed


def main() -> None:
    """Prints the measurements, and exits with status 1 if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200)
    parser.add_argument("--waves", type=int, default=10)
    parser.add_argument("--rounds", default="1,2,3,4,5,6,7,8,9,10")
    options = parser.parse_args()
    system.raise_open_file_limit()
    os.environ.pop("DOUBLOON_ORGANIZER_TOKEN", None)
    command = [sys.executable, "-m", "doubloon_tournaments", "referee", "--listen", "127.0.0.1:0", "--json"]
    command += ["--open-tables", str(options.tables), "--drain-time", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout is not None
            started = json.loads(process.stdout.readline())
            referee = Referee(started["address"], started["token"], psutil.Process(process.pid))
            missed = measure(
                referee, options.tables, options.waves, list(map(int, options.rounds.split(",")))
            )
        finally:
            process.terminate()
    if missed:
        raise SystemExit("\n".join(missed))


if __name__ == "__main__":
    main()
