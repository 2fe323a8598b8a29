"""Who may call what, decided before a call is given a thread to wait in.

gRPC gives each call a thread, and for a unary method waits in it for the request before the handler
runs. A check in the handler would come too late for a caller that never sends one.
"""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import grpc

from doubloon_server.play_service import PlayService, token_in
from doubloon_server.standing.capacity import CALLS_WITHOUT_A_TOKEN, CONNECTIONS_OF_A_SEAT
from doubloon_server.standing.table_registry import TableRegistry
from doubloon_server.tokens import OrganizerToken

Handler: TypeAlias = "grpc.RpcMethodHandler[Any, Any]"

_PLAY = "/doubloon.v1.RefereeService/Play"
_WATCH = "/doubloon.v1.TablesService/WatchTable"
_OPEN_TO_ALL = ("/grpc.health.", "/grpc.reflection.")


class CallLimiter:
    """Room for so many calls. When it is full the oldest is cancelled: were the newest refused, a few
    idle callers could fail every health check."""

    def __init__(self, places: int) -> None:
        self._places = places
        self._calls: list[grpc.ServicerContext] = []
        self._lock = threading.Lock()

    @contextmanager
    def holding(self, call: grpc.ServicerContext) -> Iterator[None]:
        with self._lock:
            self._calls.append(call)
            if len(self._calls) > self._places:
                self._calls.pop(0).cancel()
        try:
            yield
        finally:
            with self._lock:
                if call in self._calls:
                    self._calls.remove(call)


class AuthInterceptor(grpc.ServerInterceptor):
    """It runs on the server's one polling thread, so it never waits for a caller."""

    def __init__(
        self, service: PlayService, hall: TableRegistry, organizer: OrganizerToken, spectators: int
    ) -> None:
        self._service, self._hall, self._organizer = service, hall, organizer
        self._arriving_spectators = CallLimiter(max(spectators, CALLS_WITHOUT_A_TOKEN))
        self._lobbies: dict[str, CallLimiter] = defaultdict(lambda: CallLimiter(CALLS_WITHOUT_A_TOKEN))

    def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Handler | None],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Handler | None:
        handler, method = continuation(handler_call_details), handler_call_details.method
        if handler is None:
            return None
        if method.startswith(_OPEN_TO_ALL):
            return _held_in(self._lobbies[method], handler)
        token = token_in(handler_call_details.invocation_metadata)
        organizer, seat = self._organizer.holds(token), self._service.knows(token)
        spectator = self._hall.watched_with(token) is not None
        if method == _PLAY:
            if organizer or spectator:
                return _refusal(grpc.StatusCode.PERMISSION_DENIED, "A bot plays with one of the seat tokens.")
            if seat and not self._hall.seat_may_connect(token):
                details = f"This seat has used up its {CONNECTIONS_OF_A_SEAT} connections."
                return _refusal(grpc.StatusCode.RESOURCE_EXHAUSTED, details)
            return handler
        if organizer:
            return handler
        if spectator and method == _WATCH:
            return _arriving_through(self._arriving_spectators, handler)
        if seat or spectator:
            return _refusal(grpc.StatusCode.PERMISSION_DENIED, "This call needs the organizer's token.")
        details = "Send the organizer's token in the metadata, as `authorization: Bearer TOKEN`."
        return _refusal(grpc.StatusCode.UNAUTHENTICATED, details)


# These all pose as two-way streams, which look the same on the wire and leave the reading to us.


def _refusal(code: grpc.StatusCode, details: str) -> Handler:
    return grpc.stream_stream_rpc_method_handler(lambda _, call: call.abort(code, details))


def _held_in(lobby: CallLimiter, handler: Any) -> Handler:
    """The whole call counts against the lobby."""

    def serve(requests: Iterator[Any], call: grpc.ServicerContext) -> Iterator[Any]:
        with lobby.holding(call):
            if handler.request_streaming:
                yield from handler.stream_stream(requests, call)
            elif handler.response_streaming:
                yield from handler.unary_stream(_only(requests, call), call)
            else:
                yield handler.unary_unary(_only(requests, call), call)

    return _in_place_of(handler, serve)


def _arriving_through(lobby: CallLimiter, handler: Any) -> Handler:
    """Only the wait for the request counts against the lobby."""

    def serve(requests: Iterator[Any], call: grpc.ServicerContext) -> Iterator[Any]:
        with lobby.holding(call):
            request = _only(requests, call)
        yield from handler.unary_stream(request, call)

    return _in_place_of(handler, serve)


def _in_place_of(handler: Handler, serve: Callable[..., Iterator[Any]]) -> Handler:
    return grpc.stream_stream_rpc_method_handler(
        serve, handler.request_deserializer, handler.response_serializer
    )


def _only(requests: Iterator[Any], call: grpc.ServicerContext) -> Any:
    request = next(requests, None)
    if request is None:
        call.abort(grpc.StatusCode.INVALID_ARGUMENT, "This method needs a request.")
    return request
