"""All the tables of a standing referee, and the tokens that were given out for them."""

from __future__ import annotations

import threading
from collections import deque
from typing import NamedTuple

import grpc

from doubloon_common import system
from doubloon_common.stop import StopToken
from doubloon_server.play_service import Endpoint
from doubloon_server.standing.capacity import CONNECTIONS_OF_A_SEAT, Capacity
from doubloon_server.standing.hosted_table import HostedTable
from doubloon_server.standing.table_settings import TableSettings
from doubloon_server.tokens import hash_token, new_token

LAST_CALL = 5.0
"""Seconds for the organizer to fetch the records of games that finished while the referee drained."""


class RpcRefusal(Exception):
    def __init__(self, code: grpc.StatusCode, details: str) -> None:
        super().__init__(details)
        self.code, self.details = code, details


class Opened(NamedTuple):
    table: HostedTable
    seat_tokens: list[str]
    spectator_token: str


class TableRegistry:
    def __init__(self, endpoint: Endpoint, capacity: Capacity) -> None:
        self._endpoint, self._capacity = endpoint, capacity
        self._tables: dict[int, HostedTable] = {}
        self._last_id = self._open = 0
        self._ended: deque[tuple[int, bytes]] = deque()
        """Each table's id and its spectator token's fingerprint, to be forgotten together."""
        self._watched: dict[bytes, int] = {}
        """A table's id, by its spectator token's fingerprint."""
        self._connections: dict[bytes, int] = {}
        """How often each open seat has connected, by its token's fingerprint."""
        self._unfetched: set[int] = set()
        self._draining = False
        self._stop = StopToken()
        self._changed = threading.Condition()

    def open_table(self, terms: TableSettings) -> Opened:
        spectator_token = new_token()
        spectators = hash_token(spectator_token)
        with self._changed:
            self._check_room()
            table = HostedTable(self._last_id + 1, terms)
            try:
                threading.Thread(target=self._host, args=(table, spectators), daemon=True).start()
            except RuntimeError:
                details = "The referee's machine allows no more threads. Try again when a table has ended."
                raise RpcRefusal(grpc.StatusCode.RESOURCE_EXHAUSTED, details) from None
            self._last_id = table.id
            self._open += 1
            self._tables[table.id] = table
            self._watched[spectators] = table.id
        seat_tokens = table.seat_tokens()
        if len(seat_tokens) < terms.setup.seats:
            raise RpcRefusal(
                grpc.StatusCode.INTERNAL, "The referee failed to set the table. Its log says why."
            )
        return Opened(table, seat_tokens, spectator_token)

    def _check_room(self) -> None:
        if self._draining:
            raise RpcRefusal(
                grpc.StatusCode.UNAVAILABLE, "The referee is shutting down, and opens no tables."
            )
        if self._open >= self._capacity.open_tables:
            details = f"The limit of {self._open} open tables is reached. Try again when one has ended."
            raise RpcRefusal(grpc.StatusCode.RESOURCE_EXHAUSTED, details)

    def _host(self, table: HostedTable, spectators: bytes) -> None:
        game = table.play(self._endpoint, self._stop)
        # All under one lock, so that whoever sees the table ended also finds room for another.
        with self._changed:
            table.end(game)
            self._open -= 1
            for token in table.seat_tokens():
                self._connections.pop(hash_token(token), None)
            if self._draining and game is not None:
                self._unfetched.add(table.id)
            self._ended.append((table.id, spectators))
            if len(self._ended) > self._capacity.kept_tables:
                oldest, its_spectators = self._ended.popleft()
                del self._tables[oldest], self._watched[its_spectators]
            self._changed.notify_all()
        self._shrink_if_idle()

    def _shrink_if_idle(self) -> None:
        if not self._open:
            system.give_memory_back()

    def tables(self) -> list[HostedTable]:
        with self._changed:
            return list(self._tables.values())

    def table(self, table_id: int) -> HostedTable:
        with self._changed:
            if table_id in self._tables:
                return self._tables[table_id]
            details = f"There is no table {table_id}."
            if 0 < table_id <= self._last_id:
                details += f" It has ended, and only the last {self._capacity.kept_tables} are kept."
            raise RpcRefusal(grpc.StatusCode.NOT_FOUND, details)

    def watched_with(self, token: str) -> int | None:
        """The id of the table that has this spectator token."""
        return self._watched.get(hash_token(token))

    def seat_may_connect(self, token: str) -> bool:
        """Counts the connection. A token that opens no seat is left for the door to refuse."""
        seat = hash_token(token)
        with self._changed:
            if self._endpoint.service.knows(token):
                self._connections[seat] = self._connections.get(seat, 0) + 1
            return self._connections.get(seat, 0) <= CONNECTIONS_OF_A_SEAT

    def fetched(self, table: HostedTable) -> None:
        with self._changed:
            self._unfetched.discard(table.id)
            self._changed.notify_all()
        # When the table ended, its bots' connections were still open.
        self._shrink_if_idle()

    def refuse_new_tables(self) -> None:
        with self._changed:
            self._draining = True

    def let_tables_finish(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._open, seconds)
            self._changed.wait_for(lambda: not self._unfetched, LAST_CALL)

    def stop_tables(self) -> int:
        """Returns how many were open."""
        with self._changed:
            self._draining, stopped = True, self._open
            self._stop.set()
            self._changed.wait_for(lambda: not self._open)
            return stopped
