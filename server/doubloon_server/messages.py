"""Reads what a bot sends, trusting none of it."""

from __future__ import annotations

from google.protobuf.message import DecodeError

from doubloon.internal.faults import FaultKind
from doubloon.internal.wire import PROTOCOL_VERSION
from doubloon.v1 import referee_pb2 as pb
from doubloon_server.play_service import LARGEST_MESSAGE


class BotLost(Exception):
    """The bot cannot go on with this stream. `kind` is its fault, or None if it may simply come back."""

    def __init__(self, kind: FaultKind | None, message: str = "") -> None:
        super().__init__(message)
        self.kind, self.message = kind, message
        self.game_id = 0
        """What the bot says it was thinking about. Not to be trusted."""


def read_hello(data: bytes, game: str) -> pb.Hello:
    message = _parse(data)
    if not message.HasField("hello"):
        raise BotLost(FaultKind.PROTOCOL, "Its first message must be a Hello.")
    hello = message.hello
    if hello.protocol_version != PROTOCOL_VERSION:
        theirs = hello.protocol_version
        versions = f"version {theirs} of the protocol, and this referee version {PROTOCOL_VERSION}"
        raise BotLost(
            FaultKind.PROTOCOL, f"The bot speaks {versions}. Build it against this referee's .proto files."
        )
    if game not in hello.games:
        played = " and ".join(name[:40] for name in hello.games[:4]) or "no game"
        cure = f"Give its game in place of {game}, or enter a bot for {game}."
        raise BotLost(FaultKind.PROTOCOL, f"The bot plays {played}, but this table plays {game}. {cure}")
    return hello


def read_reply(data: bytes) -> pb.Reply:
    message = _parse(data)
    if not message.HasField("reply") or not message.reply.answers:
        raise BotLost(FaultKind.PROTOCOL, "It sent no answer. Each Batch needs a Reply with one or more.")
    return message.reply


def _parse(data: bytes) -> pb.BotMessage:
    if len(data) > LARGEST_MESSAGE:
        raise BotLost(
            FaultKind.PROTOCOL, f"It sent a message of {len(data)} bytes. The limit is {LARGEST_MESSAGE}."
        )
    try:
        return pb.BotMessage.FromString(data)
    except DecodeError:
        raise BotLost(FaultKind.PROTOCOL, "It sent bytes that are not a BotMessage.") from None
