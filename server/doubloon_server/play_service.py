"""The gRPC service that bots connect to. It checks tokens, and passes bytes between bots and sittings."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from enum import Enum, auto
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

import grpc

from doubloon.v1 import referee_pb2 as pb
from doubloon_common import system
from doubloon_common.errors import BadInput
from doubloon_server.tokens import hash_token, new_token

MAX_MESSAGE_SIZE = 1 << 20
# A status's details are sent as a header, and clients refuse headers of over 8 kB.
_MAX_DETAILS_LENGTH = 500
_FLUSH_TIMEOUT = 0.5
SERVER_OPTIONS = (
    # With this on, a second server would share the port instead of being refused it.
    ("grpc.so_reuseport", 0),
    # gRPC reports an oversized message as a plain end of stream. A higher limit lets us name the fault.
    ("grpc.max_receive_message_length", 4 * MAX_MESSAGE_SIZE),
    # A frozen bot could answer neither bandwidth probes nor keepalive pings.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.keepalive_time_ms", 2**31 - 1),
    # By default, gRPC drops a client that pings more often than every five minutes while it waits.
    ("grpc.http2.min_ping_interval_without_data_ms", 500),
    ("grpc.keepalive_permit_without_calls", 1),
)
_ONE_BOT_OPTIONS = (
    *SERVER_OPTIONS,
    ("grpc.max_allowed_incoming_connections", 4),
    ("grpc.max_concurrent_streams", 4),
    ("grpc.server.max_pending_requests_hard_limit", 16),
)


def bearer_token(metadata: Iterable[tuple[str, str | bytes]]) -> str:
    """Returns the token in a call's `authorization: Bearer TOKEN` metadata, or "" if there is none."""
    value = dict(metadata).get("authorization", "")
    scheme, _, token = value.partition(" ") if isinstance(value, str) else ("", "", "")
    return token.strip() if scheme.lower() == "bearer" else ""


class _Command(Enum):
    READ = auto()
    STOP = auto()


class Stream:
    """One Play call from a bot.

    It reads a message only on request, so a flood of messages stays in the bot's own buffers.
    """

    def __init__(self, context: grpc.ServicerContext, write: Callable[[bytes | None], None]) -> None:
        """`write` sends a message, and blocks until it is on its way. Given None, it sends the status."""
        self.opened_at = time.monotonic()
        self.ended = False
        self._context, self._write = context, write
        self._commands: SimpleQueue[bytes | _Command] = SimpleQueue()
        self._sent = self._written = 0
        self._end_lock = threading.Lock()

    def send(self, message: bytes) -> None:
        """Queues a serialized message for the bot, without blocking."""
        self._sent += 1
        self._commands.put(message)

    def read_next(self) -> None:
        """Asks for the bot's next message to be put in the slot's inbox."""
        self._commands.put(_Command.READ)

    def end(self, code: grpc.StatusCode = grpc.StatusCode.OK, details: str = "") -> None:
        """Ends the call with this status, after a short wait for queued messages. Later calls do nothing."""
        with self._end_lock:
            if self.ended:
                return
            self.ended = True
        deadline = time.monotonic() + _FLUSH_TIMEOUT
        while self._written < self._sent and self._context.is_active() and time.monotonic() < deadline:
            time.sleep(0.002)
        if self._written < self._sent:
            # A status would wait for ever behind a message that the bot does not read.
            self._context.cancel()
        else:
            self._context.set_code(code)
            self._context.set_details("" if code is grpc.StatusCode.OK else details[:_MAX_DETAILS_LENGTH])
            self._write(None)
        self._commands.put(_Command.STOP)

    def run(self, messages: Iterator[bytes], inbox: SimpleQueue[Received]) -> None:
        """Reads and writes messages on the call's own thread, until the stream ends."""
        self._context.add_callback(partial(self._commands.put, _Command.STOP))
        command: bytes | _Command = _Command.READ
        while command is not _Command.STOP:
            if isinstance(command, bytes):
                self._write(command)
                self._written += 1
            else:
                data = None
                with suppress(grpc.RpcError):
                    data = next(messages, None)
                if data is None:
                    break
                inbox.put(Received(self, data))
            command = self._commands.get()
        self.end()
        inbox.put(Received(self, None))


class Received(NamedTuple):
    """An item in a slot's inbox: a message from a stream, or the end of that stream."""

    stream: Stream
    data: bytes | None
    """The serialized message, or None if the stream has ended."""


class TokenSlot:
    """A bot's token, the stream that connected with it, and the inbox for that stream's messages."""

    def __init__(self, *, reusable: bool) -> None:
        self.token = new_token()
        self.inbox: SimpleQueue[Received] = SimpleQueue()
        self._reusable = reusable
        self._stream: Stream | None = None
        self._closed = False
        self._lock = threading.Lock()

    def attach(self, stream: Stream) -> bool:
        """Makes `stream` the slot's stream. Returns False if the slot is closed, or is used and not reusable.

        In a reusable slot the newer stream replaces the older, which may have died unnoticed.
        """
        with self._lock:
            if self._closed or (self._stream is not None and not self._reusable):
                return False
            if self._stream is not None:
                self._stream.end(grpc.StatusCode.ABORTED, "Another connection took this seat with its token.")
            self._stream = stream
            return True

    def close(self, code: grpc.StatusCode, details: str) -> None:
        """Ends the slot's stream with this status, and refuses any later stream."""
        with self._lock:
            self._closed = True
            if self._stream is not None:
                self._stream.end(code, details)


class PlayService:
    """Implements RefereeService.Play, by attaching each call to the slot that has its token."""

    def __init__(self) -> None:
        self._slots: dict[bytes, TokenSlot] = {}

    def add_to_server(self, server: grpc.Server) -> None:
        """Registers the service with a gRPC server."""
        # Only a non-blocking handler, which gRPC's own health service also uses, can send a status while it
        # waits for a message. A generator could only cancel, and the bot would not learn why.
        play: Any = partial(self._play)
        play.experimental_non_blocking = True
        # There is no deserializer, so that invalid bytes reach the sitting and are reported as a fault.
        handler: grpc.RpcMethodHandler[bytes, bytes] = grpc.stream_stream_rpc_method_handler(play)
        service = pb.DESCRIPTOR.services_by_name["RefereeService"].full_name
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, {"Play": handler})])

    @contextmanager
    def private_socket(self, socket: Path) -> Iterator[None]:
        """Runs a server for one untrusted bot, which then cannot use up others' connections and threads."""
        with ThreadPoolExecutor(2) as threads:
            server = grpc.server(threads, options=_ONE_BOT_OPTIONS, maximum_concurrent_rpcs=2)
            self.add_to_server(server)
            server.add_insecure_port(f"unix:{socket}")
            server.start()
            try:
                yield
            finally:
                server.stop(grace=None).wait()

    def open_slot(self, *, reusable: bool) -> TokenSlot:
        """Returns a new slot with a fresh token. A `reusable` slot's token can connect more than once."""
        slot = TokenSlot(reusable=reusable)
        self._slots[hash_token(slot.token)] = slot
        return slot

    def close_slot(
        self, slot: TokenSlot, code: grpc.StatusCode = grpc.StatusCode.OK, details: str = ""
    ) -> None:
        """Revokes the slot's token, and ends its stream with this status."""
        self._slots.pop(hash_token(slot.token), None)
        slot.close(code, details)

    def has_slot(self, token: str) -> bool:
        """Returns whether an open slot has this token."""
        return hash_token(token) in self._slots

    def _play(
        self, messages: Iterator[bytes], context: grpc.ServicerContext, write: Callable[[bytes | None], None]
    ) -> None:
        slot = self._slots.get(hash_token(bearer_token(context.invocation_metadata())))
        if slot is None:
            details = "No open seat has this token. Check DOUBLOON_TOKEN, and that the game is still on."
            context.abort(grpc.StatusCode.UNAUTHENTICATED, details)
        stream = Stream(context, write)
        if not slot.attach(stream):
            context.abort(grpc.StatusCode.ALREADY_EXISTS, "This token has already been used.")
        stream.run(messages, slot.inbox)


class Endpoint(NamedTuple):
    """The service that a sitting's bots connect to, and its addresses."""

    service: PlayService
    address: str
    """The address for the bots that the sitting starts."""
    remote_address: str
    """The address for external bots."""
    folder: Path | None
    """A private folder for the bots' files. Without one, the sitting cannot start bots."""
    shared_process: bool = False
    """Whether other sittings run in this process too. If so, bots are timed by the `SharedClock`."""


@contextmanager
def private_endpoint(folder: Path, bot_count: int, listen: str | None = None) -> Iterator[Endpoint]:
    """Runs a server for one sitting. External bots connect at `listen`, which is given as HOST:PORT."""
    service = PlayService()
    with ThreadPoolExecutor(2 * bot_count + 4) as threads:
        server = grpc.server(threads, options=SERVER_OPTIONS)
        service.add_to_server(server)
        if system.has_unix_sockets():
            address = f"unix:{folder / 'referee'}"
            server.add_insecure_port(address)
        else:
            address = f"127.0.0.1:{bind(server, '127.0.0.1:0')}"
        remote_address = f"{listen.rpartition(':')[0]}:{bind(server, listen)}" if listen else address
        server.start()
        try:
            yield Endpoint(service, address, remote_address, folder)
        finally:
            server.stop(grace=1).wait()


def bind(server: grpc.Server, listen: str, tls: grpc.ServerCredentials | None = None) -> int:
    """Makes the server listen on HOST:PORT, with TLS if `tls` is given.

    Returns the port that was bound. Raises BadInput if the address cannot be bound.
    """
    try:
        return server.add_secure_port(listen, tls) if tls else server.add_insecure_port(listen)
    except RuntimeError:
        # gRPC raises the same error whatever the cause.
        advice = "Is the port in use, or the host not this machine?"
        key_advice = " Is the key the certificate's own?" if tls else ""
        raise BadInput(f"Cannot listen on {listen}. {advice}{key_advice}") from None
