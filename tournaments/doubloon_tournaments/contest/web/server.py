"""Runs a contest: its pages and API on uvicorn, and its steward beside them."""

from __future__ import annotations

import socket
from collections.abc import Callable

import uvicorn

from doubloon_common import system
from doubloon_common.addresses import Address
from doubloon_common.errors import BadInput
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.contest.web.app import make_app
from doubloon_tournaments.contest.worker import ContestWorker

SECONDS_TO_FINISH_REQUESTS = 5


def serve(contest: Contest, address: Address, lanes: int, ready: Callable[[Address], None]) -> None:
    """Until Ctrl-C or SIGTERM. `ready` is told the address, whose port the system may have chosen."""
    system.allow_many_connections()
    with contest.worker_lock() as held:
        if not held:
            raise BadInput(f"Another server is using {contest.folder}. Stop it first.")
        with _listener(address) as listener, ContestWorker(contest, lanes) as steward:
            config = uvicorn.Config(
                make_app(contest, lambda: steward.is_working),
                # The usual request log would show the query, where a person may have put a token.
                access_log=False,
                log_config=None,
                lifespan="off",
                ws="none",
                server_header=False,
                timeout_graceful_shutdown=SECONDS_TO_FINISH_REQUESTS,
            )
            ready(Address(address.host, listener.getsockname()[1]))
            uvicorn.Server(config).run([listener])


def _listener(address: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, TypeError) as error:
        raise BadInput(f"Cannot listen on {address}: {error}. Choose another --listen.") from None
    # Connections inherit this. Without it, an answer's body can wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
