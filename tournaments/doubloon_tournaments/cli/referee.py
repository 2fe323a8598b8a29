"""The `doubloon referee` command."""

from __future__ import annotations

import os
import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from doubloon_common.errors import BadInput
from doubloon_common.formatting import format_count
from doubloon_server.standing.capacity import Capacity
from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.terminal import print_json, print_stderr, print_text

if TYPE_CHECKING:
    from doubloon_server.standing.server import Tls

TOKEN_VARIABLE = "DOUBLOON_ORGANIZER_TOKEN"
MAX_FILE_SIZE = 1 << 20


def referee(
    listen: options.Listen = "127.0.0.1:7700",
    token_file: Annotated[
        Path | None,
        Option(metavar="FILE", help=f"The organizer's token. [default: ${TOKEN_VARIABLE}, or a new one]"),
    ] = None,
    tls_cert: Annotated[Path | None, Option(metavar="FILE", help="A certificate chain, in PEM.")] = None,
    tls_key: Annotated[Path | None, Option(metavar="FILE", help="Its private key, in PEM.")] = None,
    insecure: Annotated[bool, Option("--insecure", help="Listen beyond this machine without TLS.")] = False,
    open_tables: Annotated[
        int, Option(metavar="N", min=1, max=2000, help="The most tables in play at once.")
    ] = Capacity.open_tables,
    kept_tables: Annotated[
        int, Option(metavar="N", min=1, max=20_000, help="How many finished tables to keep.")
    ] = Capacity.kept_tables,
    spectators: Annotated[
        int, Option(metavar="N", min=0, max=2000, help="The most spectators at once.")
    ] = Capacity.spectators,
    idle_time: Annotated[
        str, Option(metavar="TIME", help="The longest wait that a table's clocks may allow.")
    ] = f"{Capacity.idle_time / 60:g}m",
    drain_time: Annotated[
        str, Option(metavar="TIME", help="How long open tables may continue after SIGTERM.")
    ] = "1m",
    as_json: options.Json = False,
) -> None:
    """Run the referee as a long-lived gRPC server, for bots that run elsewhere."""
    from doubloon_common import system
    from doubloon_common.addresses import read_address
    from doubloon_server.standing.server import StandingReferee
    from doubloon_server.tokens import new_token
    from doubloon_tournaments.config.limits import read_duration

    address, tls = read_address(listen), _read_tls(tls_cert, tls_key)
    idle_seconds = read_duration("--idle-time", idle_time, minimum=1)
    capacity = Capacity(open_tables, kept_tables, spectators, idle_seconds)
    drain_seconds = read_duration("--drain-time", drain_time, minimum=0)
    given = _given_token(token_file)
    token = given or new_token()
    system.raise_open_file_limit()
    system.use_single_heap()
    sigterm = _Sigterm()
    server = StandingReferee(address, token, capacity, tls, insecure=insecure)
    try:
        _print_address(str(server.address), tls is not None, None if given else token, as_json)
        sigterm.wait()
        print_stderr(f"Draining: open tables have {drain_seconds:g} s to finish. Signal again to stop now.")
        server.drain(drain_seconds)
    finally:
        if stopped := server.stop():
            print_stderr(f"Stopped {format_count(stopped, 'unfinished table')}.")


class _Sigterm:
    """Catches the first SIGTERM, so that the server can drain. A second one interrupts, as Ctrl-C does."""

    def __init__(self) -> None:
        self._received = False
        signal.signal(signal.SIGTERM, self._handle)

    def _handle(self, *_: object) -> None:
        self._received = True
        signal.signal(signal.SIGTERM, signal.default_int_handler)

    def wait(self) -> None:
        # This polls, because an Event takes a lock, and a signal handler that takes a lock can deadlock with
        # the wait that it interrupts.
        while not self._received:
            time.sleep(0.1)


def _given_token(file: Path | None) -> str | None:
    from doubloon_server.tokens import read_token
    from doubloon_tournaments.files.text import read_text

    if file is not None:
        return read_token(read_text(file, "token file", MAX_FILE_SIZE), str(file))
    text = os.environ.get(TOKEN_VARIABLE)
    return None if text is None else read_token(text, TOKEN_VARIABLE)


def _read_tls(certificate: Path | None, key: Path | None) -> Tls | None:
    from doubloon_server.standing.server import Tls
    from doubloon_tournaments.files.text import read_text

    if certificate is None and key is None:
        return None
    if certificate is None or key is None:
        raise BadInput("TLS needs both --tls-cert and --tls-key.")
    return Tls(read_text(certificate, "certificate", MAX_FILE_SIZE), read_text(key, "TLS key", MAX_FILE_SIZE))


def _print_address(address: str, tls: bool, generated_token: str | None, as_json: bool) -> None:
    if as_json:
        print_json({"address": address, "tls": tls, "token": generated_token}, one_line=True)
    else:
        print_text(f"The referee listens on {address}, {'with' if tls else 'without'} TLS.")
        if generated_token:
            print_text(f"The organizer's token, shown only this once:\n{TOKEN_VARIABLE}={generated_token}")
    sys.stdout.flush()
