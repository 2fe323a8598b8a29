"""The gRPC service that opens, lists and watches tables, and returns their records."""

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
def _abort_on_refusal(context: grpc.ServicerContext) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
    except RpcRefusal as refusal:
        context.abort(refusal.code, refusal.details)


class TablesService(TablesServiceServicer):
    """Implements the service. `AuthInterceptor` has checked the caller's token before any method runs."""

    def __init__(self, registry: TableRegistry, organizer: OrganizerToken, capacity: Capacity) -> None:
        self._registry, self._organizer, self._capacity = registry, organizer, capacity
        self._spectators = SpectatorSlots(capacity.spectators)

    def OpenTable(self, request: pb.OpenTableRequest, context: grpc.ServicerContext) -> pb.OpenTableResponse:
        with _abort_on_refusal(context):
            return self._registry.open_table(TableSettings.read(request, self._capacity.idle_time))

    def ListTables(
        self, request: pb.ListTablesRequest, context: grpc.ServicerContext
    ) -> pb.ListTablesResponse:
        return pb.ListTablesResponse(tables=[table.summary() for table in self._registry.tables()])

    def WatchTable(
        self, request: pb.WatchTableRequest, context: grpc.ServicerContext
    ) -> Iterator[pb.WatchTableResponse]:
        token, table_id = bearer_token(context.invocation_metadata()), request.table_id
        if not self._organizer.matches(token) and self._registry.spectator_table_id(token) != table_id:
            context.abort(grpc.StatusCode.PERMISSION_DENIED, "This spectator token is for another table.")
        with _abort_on_refusal(context):
            table = self._registry.table(table_id)
            self._spectators.admit(context, table)
        return table.updates(context.is_active)

    def GetRecord(self, request: pb.GetRecordRequest, context: grpc.ServicerContext) -> pb.GetRecordResponse:
        with _abort_on_refusal(context):
            table = self._registry.table(request.table_id)
        if table.game is None:
            details = f"Table {table.id} has not finished, so it has no record. WatchTable waits for its end."
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, details)
        context.add_callback(lambda: self._registry.mark_fetched(table))
        return table.game.to_response(table.summary())
