"""The gRPC service that bots connect to. It checks tokens, and carries bytes to and from their sittings."""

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

LARGEST_MESSAGE = 1 << 20
# Details travel as a header, and clients refuse headers of over 8 kB.
_LONGEST_DETAILS = 500
_TIME_TO_WRITE = 0.5
SERVER_OPTIONS = (
    # With this on, a second server would share the port instead of being refused it.
    ("grpc.so_reuseport", 0),
    # gRPC shows a message over its limit as a plain end of stream, so there is room to name the fault.
    ("grpc.max_receive_message_length", 4 * LARGEST_MESSAGE),
    # Its pings, and the probes of this estimate, would go unanswered by a frozen bot.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.keepalive_time_ms", 2**31 - 1),
)
_FOR_ONE_BOT = (
    ("grpc.max_allowed_incoming_connections", 4),
    ("grpc.max_concurrent_streams", 4),
    ("grpc.server.max_pending_requests_hard_limit", 16),
)


def bearer_token(context: grpc.ServicerContext) -> str:
    return token_in(context.invocation_metadata())


def token_in(metadata: Iterable[tuple[str, str | bytes]]) -> str:
    value = dict(metadata).get("authorization", "")
    scheme, _, token = value.partition(" ") if isinstance(value, str) else ("", "", "")
    return token.strip() if scheme.lower() == "bearer" else ""


class _Order(Enum):
    LISTEN = auto()
    LEAVE = auto()


class Stream:
    """One connection. It reads a message only when told to, so a flood stays in the bot's own buffers."""

    def __init__(self, context: grpc.ServicerContext, write: Callable[[bytes | None], None]) -> None:
        """`write` blocks until the message is on its way. Given None, it sends the status."""
        self.opened_at = time.monotonic()
        self.over = False
        self._context, self._write = context, write
        self._orders: SimpleQueue[bytes | _Order] = SimpleQueue()
        self._sent = self._written = 0
        self._ending = threading.Lock()

    def send(self, message: bytes) -> None:
        self._sent += 1
        self._orders.put(message)

    def listen(self) -> None:
        """Have the bot's next message put in the line's inbox."""
        self._orders.put(_Order.LISTEN)

    def end(self, code: grpc.StatusCode = grpc.StatusCode.OK, details: str = "") -> None:
        with self._ending:
            if self.over:
                return
            self.over = True
        deadline = time.monotonic() + _TIME_TO_WRITE
        while self._written < self._sent and self._context.is_active() and time.monotonic() < deadline:
            time.sleep(0.002)
        if self._written < self._sent:
            # A status would wait for ever behind a message that the bot does not read.
            self._context.cancel()
        else:
            self._context.set_code(code)
            self._context.set_details("" if code is grpc.StatusCode.OK else details[:_LONGEST_DETAILS])
            self._write(None)
        self._orders.put(_Order.LEAVE)

    def carry(self, messages: Iterator[bytes], inbox: SimpleQueue[Received]) -> None:
        self._context.add_callback(partial(self._orders.put, _Order.LEAVE))
        order: bytes | _Order = _Order.LISTEN
        while order is not _Order.LEAVE:
            if isinstance(order, bytes):
                self._write(order)
                self._written += 1
            else:
                data = None
                with suppress(grpc.RpcError):
                    data = next(messages, None)
                if data is None:
                    break
                inbox.put(Received(self, data))
            order = self._orders.get()
        self.end()
        inbox.put(Received(self, None))


class Received(NamedTuple):
    stream: Stream
    data: bytes | None
    """None when the stream has ended."""


class TokenSlot:
    """What one token opens."""

    def __init__(self, *, reusable: bool) -> None:
        self.token = new_token()
        self.inbox: SimpleQueue[Received] = SimpleQueue()
        self._reusable = reusable
        self._stream: Stream | None = None
        self._closed = False
        self._lock = threading.Lock()

    def attach(self, stream: Stream) -> bool:
        """On a reusable line the newer stream wins, since the older may be dead without our knowing."""
        with self._lock:
            if self._closed or (self._stream is not None and not self._reusable):
                return False
            if self._stream is not None:
                self._stream.end(grpc.StatusCode.ABORTED, "Another connection took this seat with its token.")
            self._stream = stream
            return True

    def close(self, code: grpc.StatusCode, details: str) -> None:
        with self._lock:
            self._closed = True
            if self._stream is not None:
                self._stream.end(code, details)


class PlayService:
    def __init__(self) -> None:
        self._lines: dict[bytes, TokenSlot] = {}

    def serve_on(self, server: grpc.Server) -> None:
        # Only a handler of this kind, which gRPC's own health service also uses, can send a status while
        # it waits for a message. A generator could only cancel, and the bot would not learn why.
        play: Any = partial(self._play)
        play.experimental_non_blocking = True
        # No deserializer, so that garbage reaches the sitting and is named as a fault.
        methods: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {
            "Play": grpc.stream_stream_rpc_method_handler(play)
        }
        service = pb.DESCRIPTOR.services_by_name["RefereeService"].full_name
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, methods)])

    @contextmanager
    def private_socket(self, socket: Path) -> Iterator[None]:
        """A server for one stranger, who then cannot use up the connections and threads that others need."""
        with ThreadPoolExecutor(2) as threads:
            server = grpc.server(threads, options=SERVER_OPTIONS + _FOR_ONE_BOT, maximum_concurrent_rpcs=2)
            self.serve_on(server)
            server.add_insecure_port(f"unix:{socket}")
            server.start()
            try:
                yield
            finally:
                server.stop(grace=None).wait()

    def open_slot(self, *, reusable: bool) -> TokenSlot:
        line = TokenSlot(reusable=reusable)
        self._lines[hash_token(line.token)] = line
        return line

    def close_slot(
        self, line: TokenSlot, code: grpc.StatusCode = grpc.StatusCode.OK, details: str = ""
    ) -> None:
        self._lines.pop(hash_token(line.token), None)
        line.close(code, details)

    def knows(self, token: str) -> bool:
        return hash_token(token) in self._lines

    def _play(
        self, messages: Iterator[bytes], context: grpc.ServicerContext, write: Callable[[bytes | None], None]
    ) -> None:
        line = self._lines.get(hash_token(bearer_token(context)))
        if line is None:
            details = "No open seat has this token. Check DOUBLOON_TOKEN, and that the game is still on."
            context.abort(grpc.StatusCode.UNAUTHENTICATED, details)
        stream = Stream(context, write)
        if not line.attach(stream):
            context.abort(grpc.StatusCode.ALREADY_EXISTS, "This token has already been used.")
        stream.carry(messages, line.inbox)


class Endpoint(NamedTuple):
    """Where a sitting is held."""

    service: PlayService
    address: str
    """For the bots that the sitting starts."""
    remote_address: str
    folder: Path | None
    """A private folder, without which the sitting can start no bot."""
    shared_process: bool = False
    """Other sittings share this process."""


@contextmanager
def private_endpoint(folder: Path, chairs: int, listen: str | None = None) -> Iterator[Endpoint]:
    """A server for one sitting. Remote bots come in at `listen`, given as HOST:PORT."""
    service = PlayService()
    with ThreadPoolExecutor(2 * chairs + 4) as threads:
        server = grpc.server(threads, options=SERVER_OPTIONS)
        service.serve_on(server)
        if system.has_unix_sockets():
            address = f"unix:{folder / 'referee'}"
            server.add_insecure_port(address)
        else:
            address = _bind(server, "127.0.0.1:0")
        remote_address = _bind(server, listen) if listen else address
        server.start()
        try:
            yield Endpoint(service, address, remote_address, folder)
        finally:
            server.stop(grace=1).wait()


def _bind(server: grpc.Server, listen: str) -> str:
    try:
        return f"{listen.rpartition(':')[0]}:{server.add_insecure_port(listen)}"
    except RuntimeError:
        raise BadInput(
            f"Cannot listen on {listen}. Is the port in use, or the host not this machine?"
        ) from None
