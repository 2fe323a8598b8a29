"""Keeps a standing referee's tables, and the tokens that were issued for them."""

import threading
from collections import deque

import grpc

from doubloon.v1.tables_pb2 import OpenTableResponse
from doubloon_common import system
from doubloon_common.stop import StopToken
from doubloon_server.play_service import Endpoint
from doubloon_server.standing.capacity import MAX_CONNECTIONS_PER_SEAT, Capacity
from doubloon_server.standing.hosted_table import HostedTable
from doubloon_server.standing.table_settings import TableSettings
from doubloon_server.tokens import hash_token, new_token

FETCH_TIMEOUT = 5.0
"""Seconds that the organizer has to fetch the records of games that finished while the referee drained."""


class RpcRefusal(Exception):
    """A call is refused with this gRPC status code and message."""

    def __init__(self, code: grpc.StatusCode, details: str) -> None:
        super().__init__(details)
        self.code, self.details = code, details


class TableRegistry:
    """Opens tables, runs each on its own thread, and keeps the latest ended ones. It is thread-safe."""

    def __init__(self, endpoint: Endpoint, capacity: Capacity) -> None:
        self._endpoint, self._capacity = endpoint, capacity
        self._tables: dict[int, HostedTable] = {}
        self._last_id = self._open_count = 0
        self._ended: deque[tuple[int, bytes]] = deque()
        """The id and spectator token hash of each ended table, oldest first. The two are dropped together."""
        self._spectator_tables: dict[bytes, int] = {}
        """Each table's id, by the hash of its spectator token."""
        self._connections: dict[bytes, int] = {}
        """How often each open seat has connected, by the hash of its token."""
        self._unfetched: set[int] = set()
        self._draining = False
        self._stop = StopToken()
        self._changed = threading.Condition()

    def open_table(self, settings: TableSettings) -> OpenTableResponse:
        """Starts a table and returns it with its tokens. Raises RpcRefusal if the referee cannot take it."""
        spectator_token = new_token()
        token_hash = hash_token(spectator_token)
        with self._changed:
            self._check_capacity()
            table = HostedTable(self._last_id + 1, settings)
            try:
                threading.Thread(target=self._run_table, args=(table, token_hash), daemon=True).start()
            except RuntimeError:
                details = "The referee's machine allows no more threads. Try again when a table has ended."
                raise RpcRefusal(grpc.StatusCode.RESOURCE_EXHAUSTED, details) from None
            self._last_id = table.id
            self._open_count += 1
            self._tables[table.id] = table
            self._spectator_tables[token_hash] = table.id
        seat_tokens = table.seat_tokens()
        if len(seat_tokens) < settings.setup.seats:
            raise RpcRefusal(grpc.StatusCode.INTERNAL, "Could not open the table. See the referee's log.")
        summary = table.summary()
        return OpenTableResponse(table=summary, seat_tokens=seat_tokens, spectator_token=spectator_token)

    def _check_capacity(self) -> None:
        if self._draining:
            raise RpcRefusal(grpc.StatusCode.UNAVAILABLE, "The referee is shutting down. No table can open.")
        if self._open_count >= self._capacity.open_tables:
            details = f"The limit of {self._open_count} open tables is reached. Try again when one has ended."
            raise RpcRefusal(grpc.StatusCode.RESOURCE_EXHAUSTED, details)

    def _run_table(self, table: HostedTable, token_hash: bytes) -> None:
        game = table.play(self._endpoint, self._stop)
        # This is all done under one lock, so that a caller who sees the table ended can open another.
        with self._changed:
            table.end(game)
            self._open_count -= 1
            for token in table.seat_tokens():
                self._connections.pop(hash_token(token), None)
            if self._draining and game is not None:
                self._unfetched.add(table.id)
            self._ended.append((table.id, token_hash))
            if len(self._ended) > self._capacity.kept_tables:
                oldest, oldest_hash = self._ended.popleft()
                del self._tables[oldest], self._spectator_tables[oldest_hash]
            self._changed.notify_all()
        self._free_memory_if_idle()

    def _free_memory_if_idle(self) -> None:
        if not self._open_count:
            system.release_free_memory()

    def tables(self) -> list[HostedTable]:
        """Returns the open tables and the ended ones that are still kept, in the order of their ids."""
        with self._changed:
            return list(self._tables.values())

    def table(self, table_id: int) -> HostedTable:
        """Returns the table with this id. Raises RpcRefusal if there is none."""
        with self._changed:
            if table_id in self._tables:
                return self._tables[table_id]
            details = f"There is no table {table_id}."
            if 0 < table_id <= self._last_id:
                details += f" It has ended, and only the last {self._capacity.kept_tables} are kept."
            raise RpcRefusal(grpc.StatusCode.NOT_FOUND, details)

    def spectator_table_id(self, token: str) -> int | None:
        """Returns the id of the table that has this spectator token, or None."""
        return self._spectator_tables.get(hash_token(token))

    def count_connection(self, token: str) -> bool:
        """Counts a connection with this seat token, and returns whether the seat is still within its limit.

        An unknown token is not counted, and is left for `PlayService` to refuse.
        """
        seat = hash_token(token)
        with self._changed:
            if self._endpoint.service.has_slot(token):
                self._connections[seat] = self._connections.get(seat, 0) + 1
            return self._connections.get(seat, 0) <= MAX_CONNECTIONS_PER_SEAT

    def mark_fetched(self, table: HostedTable) -> None:
        """Notes that the table's record was fetched, so that draining need not wait for it."""
        with self._changed:
            self._unfetched.discard(table.id)
            self._changed.notify_all()
        # More memory can be freed now, because the bots' connections were still open when the table ended.
        self._free_memory_if_idle()

    def refuse_new_tables(self) -> None:
        """Makes `open_table` refuse every later request."""
        with self._changed:
            self._draining = True

    def wait_for_tables(self, seconds: float) -> None:
        """Waits up to `seconds` for open tables to end, then briefly for their records to be fetched."""
        with self._changed:
            self._changed.wait_for(lambda: not self._open_count, seconds)
            self._changed.wait_for(lambda: not self._unfetched, FETCH_TIMEOUT)

    def stop_tables(self) -> int:
        """Stops the open tables, waits for them to end, and returns how many there were."""
        with self._changed:
            self._draining, stopped = True, self._open_count
            self._stop.set()
            self._changed.wait_for(lambda: not self._open_count)
            return stopped
