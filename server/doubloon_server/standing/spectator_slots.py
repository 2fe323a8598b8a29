"""The places for spectators, each of whom holds a thread."""

from __future__ import annotations

import threading

import grpc

from doubloon_server.standing.capacity import SPECTATORS_AT_A_TABLE
from doubloon_server.standing.hosted_table import HostedTable
from doubloon_server.standing.table_registry import RpcRefusal


class SpectatorSlots:
    def __init__(self, places: int) -> None:
        self._places = places
        self._spectators: dict[grpc.ServicerContext, HostedTable] = {}
        self._lock = threading.Lock()

    def admit(self, call: grpc.ServicerContext, table: HostedTable) -> None:
        """The place is given up when the call ends."""

        def leave() -> None:
            with self._lock:
                self._spectators.pop(call, None)
            table.nudge()

        with self._lock:
            if sum(watched is table for watched in self._spectators.values()) >= SPECTATORS_AT_A_TABLE:
                details = f"Table {table.id} has its limit of {SPECTATORS_AT_A_TABLE} spectators."
                raise RpcRefusal(grpc.StatusCode.RESOURCE_EXHAUSTED, details)
            if len(self._spectators) >= self._places:
                self._turn_out_a_straggler()
            self._spectators[call] = table
        if not call.add_callback(leave):
            leave()

    def _turn_out_a_straggler(self) -> None:
        """A spectator that never reads would otherwise keep its place for good."""
        straggler = next((call for call, table in self._spectators.items() if table.ended), None)
        if straggler is None:
            details = f"The referee has its limit of {self._places} spectators. Try again later."
            raise RpcRefusal(grpc.StatusCode.RESOURCE_EXHAUSTED, details)
        del self._spectators[straggler]
        straggler.cancel()
