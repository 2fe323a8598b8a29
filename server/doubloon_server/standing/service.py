"""TablesService. The gate has checked the caller's token before any of this runs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import grpc

from doubloon.v1 import tables_pb2 as pb
from doubloon.v1.tables_pb2_grpc import TablesServiceServicer
from doubloon_common.errors import BadInput
from doubloon_server.play_service import bearer_token
from doubloon_server.standing.capacity import Capacity
from doubloon_server.standing.spectator_slots import SpectatorSlots
from doubloon_server.standing.table_registry import RpcRefusal, TableRegistry
from doubloon_server.standing.table_settings import TableSettings
from doubloon_server.tokens import OrganizerToken


@contextmanager
def _refusing(context: grpc.ServicerContext) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
    except RpcRefusal as refusal:
        context.abort(refusal.code, refusal.details)


class Tables(TablesServiceServicer):
    def __init__(self, hall: TableRegistry, organizer: OrganizerToken, capacity: Capacity) -> None:
        self._hall, self._organizer, self._capacity = hall, organizer, capacity
        self._gallery = SpectatorSlots(capacity.spectators)

    def OpenTable(self, request: pb.OpenTableRequest, context: grpc.ServicerContext) -> pb.OpenTableResponse:
        with _refusing(context):
            opened = self._hall.open_table(TableSettings.read(request, self._capacity.idle_time))
        return pb.OpenTableResponse(
            table=opened.table.summary(),
            seat_tokens=opened.seat_tokens,
            spectator_token=opened.spectator_token,
        )

    def ListTables(
        self, request: pb.ListTablesRequest, context: grpc.ServicerContext
    ) -> pb.ListTablesResponse:
        return pb.ListTablesResponse(tables=[table.summary() for table in self._hall.tables()])

    def WatchTable(
        self, request: pb.WatchTableRequest, context: grpc.ServicerContext
    ) -> Iterator[pb.WatchTableResponse]:
        token = bearer_token(context)
        if not self._organizer.holds(token) and self._hall.watched_with(token) != request.table_id:
            context.abort(grpc.StatusCode.PERMISSION_DENIED, "This spectator token is for another table.")
        with _refusing(context):
            table = self._hall.table(request.table_id)
            self._gallery.admit(context, table)
        return table.news(context.is_active)

    def GetRecord(self, request: pb.GetRecordRequest, context: grpc.ServicerContext) -> pb.GetRecordResponse:
        with _refusing(context):
            table = self._hall.table(request.table_id)
        if table.game is None:
            details = f"Table {table.id} has not finished, so it has no record. WatchTable waits for its end."
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, details)
        context.add_callback(lambda: self._hall.fetched(table))
        return table.game.written_out(table.summary())
