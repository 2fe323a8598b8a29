"""The standard gRPC health service.

gRPC's own servicer keeps every name that it is asked to watch, and writes to watchers while it holds its
lock. With it, a caller without a token could fill the memory or block a shutdown.
"""

from collections.abc import Collection, Iterator
from threading import Condition

import grpc
from grpc_health.v1 import health_pb2_grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse


class HealthService(health_pb2_grpc.HealthServicer):
    """Reports the given services, and the server as a whole, as serving until `stop_serving` is called."""

    def __init__(self, services: Collection[str]) -> None:
        self._services = {"", *services}
        self._serving = True
        self._changed = Condition()

    def stop_serving(self) -> None:
        """Reports NOT_SERVING from now on, and tells the callers that are watching."""
        self._serving = False
        self._wake_watchers()

    def Check(self, request: HealthCheckRequest, context: grpc.ServicerContext) -> HealthCheckResponse:
        if request.service not in self._services:
            context.abort(grpc.StatusCode.NOT_FOUND, "The referee has no such service.")
        return self._status(request.service)

    def Watch(
        self, request: HealthCheckRequest, context: grpc.ServicerContext
    ) -> Iterator[HealthCheckResponse]:
        context.add_callback(self._wake_watchers)
        while context.is_active():
            last_sent = self._status(request.service)
            yield last_sent
            with self._changed:
                while context.is_active() and self._status(request.service) == last_sent:
                    self._changed.wait()

    def _status(self, service: str) -> HealthCheckResponse:
        if service not in self._services:
            return HealthCheckResponse(status="SERVICE_UNKNOWN")
        return HealthCheckResponse(status="SERVING" if self._serving else "NOT_SERVING")

    def _wake_watchers(self) -> None:
        with self._changed:
            self._changed.notify_all()
