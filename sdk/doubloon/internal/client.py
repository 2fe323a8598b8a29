"""A bot's end of the stream to the referee. It thinks on the main thread."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
import traceback
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from queue import SimpleQueue
from time import perf_counter
from typing import Any

import grpc

from doubloon.internal.bot import BaseBot
from doubloon.internal.dispatcher import Dispatcher, observes
from doubloon.internal.faults import IllegalMove
from doubloon.internal.game_marker import GameMarker
from doubloon.internal.wire import PROTOCOL_VERSION
from doubloon.v1 import referee_pb2 as pb
from doubloon.v1.referee_pb2_grpc import RefereeServiceStub

# Replying this soon means that only the last answer of a reply can have been slow.
REPLY_AFTER = 0.005
LONGEST_FAILURE = 4000


def play(
    by_game: Mapping[str, type[BaseBot]],
    address: str,
    token: str,
    params: dict[str, Any],
    at_once: int,
    stop_on: tuple[type[BaseException], ...] = (),
) -> None:
    """Plays until the referee ends the stream. An error in `stop_on` passes through, and forfeits nothing."""
    hello = pb.Hello(
        protocol_version=PROTOCOL_VERSION,
        games=by_game,
        games_at_once=at_once,
        ignores_events=not any(map(observes, by_game.values())),
    )
    for bot_class in filter(observes, by_game.values()):
        # Or the first move would be charged for loading them.
        bot_class._wire.load_events()
    marks = GameMarker(os.environ.get("DOUBLOON_THINKING"))
    # What the bot loaded stays for good, so no collection need walk it while a clock runs, or at exit.
    gc.freeze()
    atexit.register(_thaw_for_open_files)
    outbox: SimpleQueue[pb.BotMessage | None] = SimpleQueue()
    outbox.put(pb.BotMessage(hello=hello))
    with _open_channel(address) as channel:
        metadata = (("authorization", f"Bearer {token}"),)
        stream = RefereeServiceStub(channel).Play(iter(outbox.get, None), metadata=metadata)
        # A bot that is spinning would otherwise outlive a referee that was killed.
        stream.add_callback(lambda: os._exit(1) if marks.launched and marks.game_id else None)
        try:
            outstanding: deque[pb.Request] = deque()
            for message in stream:
                if message.HasField("welcome"):
                    dispatcher = Dispatcher(by_game[message.welcome.game], message.welcome, params)
                elif message.HasField("batch"):
                    outstanding.extend(message.batch.requests)
                    outbox.put(_think(dispatcher, outstanding, marks, stop_on))
        except grpc.RpcError as error:
            sys.exit(f"doubloon: {_explain(error, address)}")
        finally:
            marks.enter(0, 0)
            outbox.put(None)


def _thaw_for_open_files() -> None:
    """The exit closes nothing that is frozen, so the end of a file that the bot left open would be lost."""
    gc.unfreeze()
    files = [held for held in gc.get_objects() if type(held) is io.FileIO]
    if not any(file.closefd and not file.closed and file.writable() for file in files):
        gc.freeze()


def _think(
    dispatcher: Dispatcher,
    outstanding: deque[pb.Request],
    marks: GameMarker,
    stop_on: tuple[type[BaseException], ...],
) -> pb.BotMessage:
    message = pb.BotMessage()
    add_answer = message.reply.answers.add
    began = now = perf_counter()
    while outstanding and now - began < REPLY_AFTER:
        request = outstanding.popleft()
        game_id, sequence, asked = request.game_id, request.sequence, now
        marks.enter(game_id, sequence)
        try:
            move = dispatcher.answer(request)
        except BaseException as error:
            # Whoever started a bot by hand can stop it, and join again with nothing forfeited.
            if isinstance(error, stop_on) or (not marks.launched and _stopped_by_hand(error)):
                raise
            move = {"failure": _failure(error)}
        now = perf_counter()
        add_answer(game_id=game_id, sequence=sequence, think_micros=int((now - asked) * 1e6), **move)
    marks.enter(0, 0)
    return message


def _stopped_by_hand(error: BaseException) -> bool:
    if isinstance(error, SystemExit):
        # From Python 3.14, this is how the debugger quits.
        *_, (innermost, _) = traceback.walk_tb(error.__traceback__)
        return innermost.f_globals.get("__name__") == "pdb"
    return type(error).__name__ in ("KeyboardInterrupt", "BdbQuit")


def _failure(error: BaseException) -> pb.Failure:
    trace = traceback.TracebackException.from_exception(error)
    sdk = str(Path(__file__).parents[1]) + os.sep
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(sdk)]
    if isinstance(error, IllegalMove) and not trace.stack:
        kind, text = pb.FAULT_KIND_ILLEGAL, str(error)
    else:
        kind, text = pb.FAULT_KIND_EXCEPTION, "".join(trace.format()).rstrip()
        if isinstance(error, SystemExit):
            text += "\nA bot must not exit during a game: return a move."
        elif type(error).__name__ == "BdbQuit" or (isinstance(error, EOFError) and "reading a line" in text):
            text += (
                "\nA bot has no keyboard. To use input() or a debugger, start it by hand in a `remote` seat."
            )
    return pb.Failure(kind=kind, message=text[-LONGEST_FAILURE:].encode(errors="replace").decode())


def _open_channel(address: str) -> grpc.Channel:
    options = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)]
    trust = os.environ.get("DOUBLOON_TLS")
    if not trust:
        return grpc.insecure_channel(address, options)
    try:
        roots = None if trust == "system" else Path(trust).read_bytes()
    except OSError as error:
        sys.exit(f"doubloon: DOUBLOON_TLS must be `system` or the path of a PEM certificate: {error}")
    if roots is not None and b"CERTIFICATE-----" not in roots:
        sys.exit(f"doubloon: DOUBLOON_TLS names {trust}, which holds no PEM certificate. Is it the key?")
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(roots), options)


def _explain(error: grpc.RpcError, address: str) -> str:
    if error.code() == grpc.StatusCode.UNAVAILABLE:
        tls = (
            "" if address.startswith("unix:") else " DOUBLOON_TLS must be set if it uses TLS, and only then."
        )
        return f"No referee answers at {address}. Is it still running?{tls} ({error.details()})"
    return f"The referee ended the stream: {error.details()}"
