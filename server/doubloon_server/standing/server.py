"""Starts a standing referee, drains it and stops it."""

from dataclasses import dataclass, field

import grpc
from grpc_health.v1.health_pb2_grpc import add_HealthServicer_to_server
from grpc_reflection.v1alpha import reflection

from doubloon.v1.tables_pb2_grpc import add_TablesServiceServicer_to_server
from doubloon_common.addresses import Address
from doubloon_common.errors import BadInput
from doubloon_server.play_service import SERVER_OPTIONS, Endpoint, PlayService, bind
from doubloon_server.standing.authorization import AuthInterceptor
from doubloon_server.standing.capacity import MAX_RECEIVED_SIZE, Capacity
from doubloon_server.standing.health import HealthService
from doubloon_server.standing.service import TablesService
from doubloon_server.standing.table_registry import TableRegistry
from doubloon_server.standing.threads import ThreadPerCallExecutor
from doubloon_server.tokens import OrganizerToken

_SERVICES = ("doubloon.v1.RefereeService", "doubloon.v1.TablesService")
_HANDSHAKE_TIMEOUT_MS = 20_000
# Seconds for the last statuses to reach their callers.
_SHUTDOWN_GRACE = 1.0


@dataclass(frozen=True)
class Tls:
    """A TLS certificate and its private key, both as PEM text."""

    certificate: str
    key: str = field(repr=False)

    def credentials(self) -> grpc.ServerCredentials:
        """Returns a gRPC server's credentials. Raises BadInput if the certificate or key is unusable."""
        if "BEGIN CERTIFICATE-----" not in self.certificate:
            raise BadInput("The --tls-cert file holds no PEM certificate. Is it the key, or in DER form?")
        if "PRIVATE KEY-----" not in self.key:
            raise BadInput("The --tls-key file holds no PEM private key. Is it the certificate?")
        if "ENCRYPTED PRIVATE KEY-----" in self.key or "Proc-Type: 4,ENCRYPTED" in self.key:
            raise BadInput("The --tls-key file has a passphrase. Remove it with `openssl pkey`.")
        return grpc.ssl_server_credentials([(self.key.encode(), self.certificate.encode())])


def check_exposure(listen: Address, tls: Tls | None, insecure: bool) -> None:
    """Raises BadInput if an address beyond loopback has neither TLS nor `insecure`, or if both are chosen."""
    if tls is not None and insecure:
        raise BadInput("Choose one of --insecure and --tls-cert.")
    if tls is None and not insecure and not listen.is_loopback:
        raise BadInput(
            f"On {listen} other machines could read the tokens and the cards. Give --tls-cert and "
            "--tls-key, or --insecure if you trust the whole network."
        )


class StandingReferee:
    """A gRPC server that hosts tables for external bots. It serves from its creation until `stop`."""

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
        # The endpoint needs no addresses, because the organizer tells the bots where to connect.
        endpoint = Endpoint(service, address="", remote_address="", folder=None, shared_process=True)
        self._registry = TableRegistry(endpoint, capacity)
        self._health = HealthService(_SERVICES)
        auth = AuthInterceptor(service, self._registry, organizer, capacity.spectators)
        self._server = grpc.server(ThreadPerCallExecutor(), interceptors=[auth], options=_options(capacity))
        service.add_to_server(self._server)
        add_TablesServiceServicer_to_server(TablesService(self._registry, organizer, capacity), self._server)
        add_HealthServicer_to_server(self._health, self._server)
        listed = (*_SERVICES, "grpc.health.v1.Health", reflection.SERVICE_NAME)
        reflection.enable_server_reflection(listed, self._server)
        port = bind(self._server, str(listen), tls.credentials() if tls else None)
        self.address = Address(listen.host, port)
        self._server.start()

    def drain(self, seconds: float) -> None:
        """Refuses new tables, and gives the open ones `seconds` to finish."""
        self._registry.refuse_new_tables()
        self._health.stop_serving()
        self._registry.wait_for_tables(seconds)

    def stop(self) -> int:
        """Stops the tables and the server, and returns how many tables were still open."""
        stopped = self._registry.stop_tables()
        self._server.stop(_SHUTDOWN_GRACE).wait()
        return stopped


def _options(capacity: Capacity) -> list[tuple[str, int]]:
    overrides = {
        "grpc.max_receive_message_length": MAX_RECEIVED_SIZE,
        "grpc.max_connection_idle_ms": int(capacity.idle_time * 1000),
        # A busy server accepts new calls slowly, and gRPC would cancel those that had waited for 30 s.
        "grpc.server_max_unrequested_time_in_server": max(30, int(capacity.idle_time)),
        "grpc.server_handshake_timeout_ms": _HANDSHAKE_TIMEOUT_MS,
    }
    return list((dict(SERVER_OPTIONS) | overrides).items())
