"""Limits the number of spectators, since each one occupies a thread."""

import threading

import grpc

from doubloon_server.standing.capacity import MAX_SPECTATORS_PER_TABLE
from doubloon_server.standing.hosted_table import HostedTable
from doubloon_server.standing.table_registry import RpcRefusal


class SpectatorSlots:
    """The WatchTable calls in progress, limited both for each table and in all."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._spectators: dict[grpc.ServicerContext, HostedTable] = {}
        self._lock = threading.Lock()

    def admit(self, call: grpc.ServicerContext, table: HostedTable) -> None:
        """Gives `call` a slot until it ends. Raises RpcRefusal if the table or the referee has none free."""

        def release() -> None:
            with self._lock:
                self._spectators.pop(call, None)
            table.wake_spectators()

        with self._lock:
            if sum(watched is table for watched in self._spectators.values()) >= MAX_SPECTATORS_PER_TABLE:
                details = f"Table {table.id} has its limit of {MAX_SPECTATORS_PER_TABLE} spectators."
                raise RpcRefusal(grpc.StatusCode.RESOURCE_EXHAUSTED, details)
            if len(self._spectators) >= self._limit:
                self._evict_one()
            self._spectators[call] = table
        if not call.add_callback(release):
            release()

    def _evict_one(self) -> None:
        """Cancels a spectator of an ended table, since one that never reads would keep its slot for ever."""
        stale_call = next((call for call, table in self._spectators.items() if table.ended), None)
        if stale_call is None:
            details = f"The referee has its limit of {self._limit} spectators. Try again later."
            raise RpcRefusal(grpc.StatusCode.RESOURCE_EXHAUSTED, details)
        del self._spectators[stale_call]
        stale_call.cancel()
