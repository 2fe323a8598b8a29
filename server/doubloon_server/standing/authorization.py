"""Decides who may call each method, before the call can occupy a thread.

gRPC gives each call a thread, and for a unary method waits in it for the request before the handler runs. A
check in the handler would come too late for a caller that never sends a request.
"""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import grpc

from doubloon_server.play_service import PlayService, bearer_token
from doubloon_server.standing.capacity import MAX_ANONYMOUS_CALLS, MAX_CONNECTIONS_PER_SEAT
from doubloon_server.standing.table_registry import TableRegistry
from doubloon_server.tokens import OrganizerToken

Handler: TypeAlias = "grpc.RpcMethodHandler[Any, Any]"

_PLAY = "/doubloon.v1.RefereeService/Play"
_WATCH = "/doubloon.v1.TablesService/WatchTable"
_ANONYMOUS_PREFIXES = ("/grpc.health.", "/grpc.reflection.")


class CallLimiter:
    """Limits the number of concurrent calls, by cancelling the oldest.

    If the newest were refused instead, a few idle callers could make every health check fail.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._calls: list[grpc.ServicerContext] = []
        self._lock = threading.Lock()

    @contextmanager
    def track(self, call: grpc.ServicerContext) -> Iterator[None]:
        """Counts `call` against the limit for the duration of the `with` block."""
        with self._lock:
            self._calls.append(call)
            if len(self._calls) > self._limit:
                self._calls.pop(0).cancel()
        try:
            yield
        finally:
            with self._lock:
                if call in self._calls:
                    self._calls.remove(call)


class AuthInterceptor(grpc.ServerInterceptor):
    """Checks each call's token. It runs on the server's one polling thread, so it must never block."""

    def __init__(
        self, service: PlayService, registry: TableRegistry, organizer: OrganizerToken, spectators: int
    ) -> None:
        self._service, self._registry, self._organizer = service, registry, organizer
        self._arriving_spectators = CallLimiter(max(spectators, MAX_ANONYMOUS_CALLS))
        self._anonymous_calls: dict[str, CallLimiter] = defaultdict(lambda: CallLimiter(MAX_ANONYMOUS_CALLS))

    def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Handler | None],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Handler | None:
        handler, method = continuation(handler_call_details), handler_call_details.method
        if handler is None:
            return None
        if method.startswith(_ANONYMOUS_PREFIXES):
            return _limit_whole_call(self._anonymous_calls[method], handler)
        token = bearer_token(handler_call_details.invocation_metadata)
        organizer, seat = self._organizer.matches(token), self._service.has_slot(token)
        spectator = self._registry.spectator_table_id(token) is not None
        if method == _PLAY:
            if organizer or spectator:
                return _refuse(grpc.StatusCode.PERMISSION_DENIED, "A bot must play with a seat token.")
            if seat and not self._registry.count_connection(token):
                details = f"This seat has used up its {MAX_CONNECTIONS_PER_SEAT} connections."
                return _refuse(grpc.StatusCode.RESOURCE_EXHAUSTED, details)
            return handler
        if organizer:
            return handler
        if spectator and method == _WATCH:
            return _limit_until_request(self._arriving_spectators, handler)
        if seat or spectator:
            return _refuse(grpc.StatusCode.PERMISSION_DENIED, "This call needs the organizer's token.")
        details = "Send the organizer's token in the metadata, as `authorization: Bearer TOKEN`."
        return _refuse(grpc.StatusCode.UNAUTHENTICATED, details)


# The handlers below are all declared as bidirectional streams. Those look the same on the wire as other
# methods, and gRPC does not wait for a request before it runs them.


def _refuse(code: grpc.StatusCode, details: str) -> Handler:
    return grpc.stream_stream_rpc_method_handler(lambda _, call: call.abort(code, details))


def _limit_whole_call(limiter: CallLimiter, handler: Any) -> Handler:
    """Wraps `handler` so that the whole call counts against the limiter."""

    def serve(requests: Iterator[Any], call: grpc.ServicerContext) -> Iterator[Any]:
        with limiter.track(call):
            if handler.request_streaming:
                yield from handler.stream_stream(requests, call)
            elif handler.response_streaming:
                yield from handler.unary_stream(_read_request(requests, call), call)
            else:
                yield handler.unary_unary(_read_request(requests, call), call)

    return _replace_handler(handler, serve)


def _limit_until_request(limiter: CallLimiter, handler: Any) -> Handler:
    """Wraps `handler` so that only the wait for the request counts against the limiter."""

    def serve(requests: Iterator[Any], call: grpc.ServicerContext) -> Iterator[Any]:
        with limiter.track(call):
            request = _read_request(requests, call)
        yield from handler.unary_stream(request, call)

    return _replace_handler(handler, serve)


def _replace_handler(handler: Handler, serve: Callable[..., Iterator[Any]]) -> Handler:
    deserializer, serializer = handler.request_deserializer, handler.response_serializer
    return grpc.stream_stream_rpc_method_handler(serve, deserializer, serializer)


def _read_request(requests: Iterator[Any], call: grpc.ServicerContext) -> Any:
    request = next(requests, None)
    if request is None:
        call.abort(grpc.StatusCode.INVALID_ARGUMENT, "This method needs a request.")
    return request
