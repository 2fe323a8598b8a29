"""Starts a standing referee, drains it and stops it."""

from __future__ import annotations

from dataclasses import dataclass, field

import grpc
from grpc_health.v1.health_pb2_grpc import add_HealthServicer_to_server
from grpc_reflection.v1alpha import reflection

from doubloon.v1.tables_pb2_grpc import add_TablesServiceServicer_to_server
from doubloon_common.addresses import Address
from doubloon_common.errors import BadInput
from doubloon_server.play_service import SERVER_OPTIONS, Endpoint, PlayService
from doubloon_server.standing.authorization import AuthInterceptor
from doubloon_server.standing.capacity import LARGEST_RECEIVED, Capacity
from doubloon_server.standing.health import HealthService
from doubloon_server.standing.service import Tables
from doubloon_server.standing.table_registry import TableRegistry
from doubloon_server.standing.threads import ThreadForEachCall
from doubloon_server.tokens import OrganizerToken

_SERVICES = ("doubloon.v1.RefereeService", "doubloon.v1.TablesService")
_HANDSHAKE_MS = 20_000
# Seconds for the last statuses to reach their callers.
_GOODBYES = 1.0


@dataclass(frozen=True)
class Tls:
    """Both in PEM."""

    certificate: str
    key: str = field(repr=False)

    def credentials(self) -> grpc.ServerCredentials:
        if "BEGIN CERTIFICATE-----" not in self.certificate:
            raise BadInput("The --tls-cert file holds no PEM certificate. Is it the key, or in DER form?")
        if "PRIVATE KEY-----" not in self.key:
            raise BadInput("The --tls-key file holds no PEM private key. Is it the certificate?")
        if "ENCRYPTED PRIVATE KEY-----" in self.key or "Proc-Type: 4,ENCRYPTED" in self.key:
            raise BadInput("The --tls-key file has a passphrase. Remove it with `openssl pkey`.")
        return grpc.ssl_server_credentials([(self.key.encode(), self.certificate.encode())])


def check_exposure(listen: Address, tls: Tls | None, insecure: bool) -> None:
    if tls is not None and insecure:
        raise BadInput("Choose one of --insecure and --tls-cert.")
    if tls is None and not insecure and not listen.is_loopback:
        raise BadInput(
            f"On {listen} other machines could read the tokens and the cards. Give --tls-cert and "
            "--tls-key, or --insecure if you trust the whole network."
        )


class StandingReferee:
    """It serves from the moment that it is made, until `stop`."""

    def __init__(
        self,
        listen: Address,
        organizer_token: str,
        capacity: Capacity,
        tls: Tls | None = None,
        *,
        insecure: bool = False,
    ) -> None:
        check_exposure(listen, tls, insecure)
        service, organizer = PlayService(), OrganizerToken(organizer_token)
        # The addresses are for telling bots where to come, which here is the organizer's job.
        self._hall = TableRegistry(
            Endpoint(service, address="", remote_address="", folder=None, shared_process=True), capacity
        )
        self._health = HealthService(_SERVICES)
        gate = AuthInterceptor(service, self._hall, organizer, capacity.spectators)
        self._server = grpc.server(ThreadForEachCall(), interceptors=[gate], options=_options(capacity))
        service.serve_on(self._server)
        add_TablesServiceServicer_to_server(Tables(self._hall, organizer, capacity), self._server)
        add_HealthServicer_to_server(self._health, self._server)
        listed = (*_SERVICES, "grpc.health.v1.Health", reflection.SERVICE_NAME)
        reflection.enable_server_reflection(listed, self._server)
        self.address = listen._replace(port=self._bind(listen, tls))
        self._server.start()

    def drain(self, seconds: float) -> None:
        """Opens no more tables, and gives the open ones this long to finish."""
        self._hall.refuse_new_tables()
        self._health.stop_serving()
        self._hall.let_tables_finish(seconds)

    def stop(self) -> int:
        """Returns how many tables were still open."""
        stopped = self._hall.stop_tables()
        self._server.stop(_GOODBYES).wait()
        return stopped

    def _bind(self, listen: Address, tls: Tls | None) -> int:
        credentials = None if tls is None else tls.credentials()
        try:
            if credentials is None:
                return self._server.add_insecure_port(str(listen))
            return self._server.add_secure_port(str(listen), credentials)
        except RuntimeError:
            # gRPC raises the same error whatever the cause.
            key = "" if tls is None else " Is the key the certificate's own?"
            raise BadInput(
                f"Cannot listen on {listen}. Is the port in use, or the host not this machine?{key}"
            ) from None


def _options(capacity: Capacity) -> list[tuple[str, int]]:
    own = {
        "grpc.max_receive_message_length": LARGEST_RECEIVED,
        "grpc.max_connection_idle_ms": int(capacity.idle_time * 1000),
        # A busy server takes up new calls slowly, and gRPC would cancel those that had waited for 30 s.
        "grpc.server_max_unrequested_time_in_server": max(30, int(capacity.idle_time)),
        "grpc.server_handshake_timeout_ms": _HANDSHAKE_MS,
    }
    return list((dict(SERVER_OPTIONS) | own).items())
