"""Runs a contest: its pages and API on uvicorn, and the contest worker beside them."""

from __future__ import annotations

import socket
import sys
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI

from doubloon_common import system
from doubloon_common.addresses import Address
from doubloon_common.errors import BadInput
from doubloon_tournaments.contest.finals_runner import FinalsRunner
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.contest.web.app import make_app
from doubloon_tournaments.contest.web.connections import IdleClosingProtocol
from doubloon_tournaments.contest.web.uploads import STALL_TIMEOUT
from doubloon_tournaments.contest.worker import ContestWorker

SHUTDOWN_TIMEOUT = 5


def serve(contest: Contest, address: Address, threads: int, on_ready: Callable[[Address], None]) -> None:
    """Serves the contest until Ctrl-C or SIGTERM, with `threads` worker threads.

    `on_ready` is called with the address that the server listens on, whose port the system may have chosen.
    """
    system.raise_open_file_limit()
    with contest.worker_lock() as acquired:
        if not acquired:
            raise BadInput(f"Another server is using {contest.folder}. Stop it first.")
        with (
            _listener(address) as listener,
            ContestWorker(contest, threads) as worker,
            FinalsRunner(contest, threads),
        ):
            config = uvicorn_config(make_app(contest, lambda: worker.is_working))
            on_ready(Address(address.host, listener.getsockname()[1]))
            uvicorn.Server(config).run([listener])


def uvicorn_config(app: FastAPI) -> uvicorn.Config:
    """Returns the settings with which uvicorn serves a contest's application."""
    return uvicorn.Config(
        app,
        # The usual request log would show the query, where a person may have put a token.
        access_log=False,
        log_config=None,
        http=IdleClosingProtocol,
        lifespan="off",
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=SHUTDOWN_TIMEOUT,
    )


def _listener(address: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, TypeError) as error:
        raise BadInput(f"Cannot listen on {address}: {error}. Choose another --listen.") from None
    # Connections inherit this option. Without it, a response's body can lag 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":
        # This drops a client that stops reading a response, or that vanishes in the middle of one.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, int(STALL_TIMEOUT * 1000))
    return listener
