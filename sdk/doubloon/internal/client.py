"""The bot's side of the gRPC stream to the referee. The bot's methods are called on the main thread."""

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

# A reply is sent as soon as this much time has passed, so only its last answer can have been slow.
REPLY_AFTER_SECONDS = 0.005
MAX_FAILURE_LENGTH = 4000


def play(
    classes: Mapping[str, type[BaseBot]],
    address: str,
    token: str,
    params: dict[str, Any],
    games_at_once: int,
    stop_on: tuple[type[BaseException], ...] = (),
) -> None:
    """Connects to the referee at `address`, and plays until the referee ends the stream.

    `classes` has a bot class for each game's name, and `at_once` is the most games that may be open. If the
    bot raises an exception that is listed in `stop_on`, it propagates and no game is forfeited.
    """
    hello = pb.Hello(
        protocol_version=PROTOCOL_VERSION,
        games=classes,
        games_at_once=games_at_once,
        ignores_events=not any(map(observes, classes.values())),
    )
    for bot_class in filter(observes, classes.values()):
        # The event classes are imported now, so that the time is not charged to the first move.
        bot_class._wire.load_events()
    marker = GameMarker(os.environ.get("DOUBLOON_THINKING"))
    # What the bot has loaded so far is never freed, so the garbage collector need not scan it during a timed
    # move, or at exit.
    gc.freeze()
    atexit.register(_unfreeze_if_files_are_open)
    outbox: SimpleQueue[pb.BotMessage | None] = SimpleQueue()
    outbox.put(pb.BotMessage(hello=hello))
    with _open_channel(address) as channel:
        metadata = (("authorization", f"Bearer {token}"),)
        stream = RefereeServiceStub(channel).Play(iter(outbox.get, None), metadata=metadata)
        # Without this, a bot that is stuck in a loop would outlive a referee that was killed.
        stream.add_callback(lambda: os._exit(1) if marker.launched and marker.game_id else None)
        try:
            outstanding: deque[pb.Request] = deque()
            for message in stream:
                if message.HasField("welcome"):
                    dispatcher = Dispatcher(classes[message.welcome.game], message.welcome, params)
                elif message.HasField("batch"):
                    outstanding.extend(message.batch.requests)
                    outbox.put(_answer_requests(dispatcher, outstanding, marker, stop_on))
        except grpc.RpcError as error:
            sys.exit(f"doubloon: {_describe_rpc_error(error, address)}")
        finally:
            marker.enter(0, 0)
            outbox.put(None)


def _unfreeze_if_files_are_open() -> None:
    """Undoes `gc.freeze` at exit if the bot left a file open for writing.

    Python does not close frozen files when it exits, so their buffered output would be lost.
    """
    gc.unfreeze()
    files = [obj for obj in gc.get_objects() if type(obj) is io.FileIO]
    if not any(file.closefd and not file.closed and file.writable() for file in files):
        gc.freeze()


def _answer_requests(
    dispatcher: Dispatcher,
    outstanding: deque[pb.Request],
    marker: GameMarker,
    stop_on: tuple[type[BaseException], ...],
) -> pb.BotMessage:
    """Answers one or more requests from the front of `outstanding`, and returns the reply to send."""
    message = pb.BotMessage()
    add_answer = message.reply.answers.add
    started = now = perf_counter()
    while outstanding and now - started < REPLY_AFTER_SECONDS:
        request = outstanding.popleft()
        game_id, sequence, asked_at = request.game_id, request.sequence, now
        marker.enter(game_id, sequence)
        try:
            move = dispatcher.answer(request)
        except BaseException as error:
            # Someone who started the bot themselves can stop it and connect again without forfeiting.
            if isinstance(error, stop_on) or (not marker.launched and _is_user_interrupt(error)):
                raise
            move = {"failure": _failure_message(error)}
        now = perf_counter()
        add_answer(game_id=game_id, sequence=sequence, think_micros=int((now - asked_at) * 1e6), **move)
    marker.enter(0, 0)
    return message


def _is_user_interrupt(error: BaseException) -> bool:
    """Returns whether the exception came from Ctrl-C or from quitting the debugger."""
    if isinstance(error, SystemExit):
        # From Python 3.14, the debugger quits by raising SystemExit.
        *_, (innermost, _) = traceback.walk_tb(error.__traceback__)
        return innermost.f_globals.get("__name__") == "pdb"
    return type(error).__name__ in ("KeyboardInterrupt", "BdbQuit")


def _failure_message(error: BaseException) -> pb.Failure:
    """Describes the bot's exception for the referee, leaving the SDK's own frames out of the traceback."""
    trace = traceback.TracebackException.from_exception(error)
    sdk_folder = str(Path(__file__).parents[1]) + os.sep
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(sdk_folder)]
    if isinstance(error, IllegalMove) and not trace.stack:
        kind, text = pb.FAULT_KIND_ILLEGAL, str(error)
    else:
        kind, text = pb.FAULT_KIND_EXCEPTION, "".join(trace.format()).rstrip()
        if isinstance(error, SystemExit):
            text += "\nA bot must not exit during a game: return a move."
        elif type(error).__name__ == "BdbQuit" or (isinstance(error, EOFError) and "reading a line" in text):
            text += (
                "\nA bot in a match has no keyboard. For input() or a debugger, "
                "use `doubloon replay DIR ID --bot BOT`, or run the bot yourself in a `remote` seat."
            )
    return pb.Failure(kind=kind, message=text[-MAX_FAILURE_LENGTH:].encode(errors="replace").decode())


def _open_channel(address: str) -> grpc.Channel:
    """Opens a channel to the referee, which uses TLS if DOUBLOON_TLS is set."""
    options = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)]
    if address.startswith("unix:"):
        # A local socket needs neither, and together they take a tenth of each round trip.
        options += [("grpc.enable_retries", 0), ("grpc.http2.bdp_probe", 0)]
    setting = os.environ.get("DOUBLOON_TLS")
    if not setting:
        return grpc.insecure_channel(address, options)
    try:
        roots = None if setting == "system" else Path(setting).read_bytes()
    except OSError as error:
        sys.exit(f"doubloon: DOUBLOON_TLS must be `system` or the path of a PEM certificate: {error}")
    if roots is not None and b"CERTIFICATE-----" not in roots:
        sys.exit(f"doubloon: DOUBLOON_TLS names {setting}, which holds no PEM certificate. Is it the key?")
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(roots), options)


def _describe_rpc_error(error: grpc.RpcError, address: str) -> str:
    if error.code() == grpc.StatusCode.UNAVAILABLE:
        tls = "" if address.startswith("unix:") else " Set DOUBLOON_TLS if, and only if, it uses TLS."
        return f"No referee answers at {address}. Is it still running?{tls} ({error.details()})"
    return f"The referee ended the stream: {error.details()}"
