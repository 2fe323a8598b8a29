"""Parses and validates the messages that a bot sends, none of which are trusted."""

from google.protobuf.message import DecodeError

from doubloon.internal.faults import FaultKind
from doubloon.internal.wire import PROTOCOL_VERSION
from doubloon.v1 import referee_pb2 as pb
from doubloon_server.play_service import MAX_MESSAGE_SIZE


class BotLost(Exception):
    """The bot cannot continue on its stream. `kind` is its fault, or None if it may simply reconnect."""

    def __init__(self, kind: FaultKind | None, message: str = "") -> None:
        super().__init__(message)
        self.kind, self.message = kind, message
        self.game_id = 0
        """The game that the bot says it was thinking about, or 0. The bot may be lying."""


def read_hello(data: bytes, game: str) -> pb.Hello:
    """Parses a bot's first message. Raises BotLost unless it is a Hello for this protocol and `game`."""
    message = _parse(data)
    if not message.HasField("hello"):
        raise BotLost(FaultKind.PROTOCOL, "Its first message must be a Hello.")
    hello = message.hello
    if (version := hello.protocol_version) != PROTOCOL_VERSION:
        versions = f"version {version} of the protocol, and this referee version {PROTOCOL_VERSION}"
        advice = "Build it against this referee's .proto files."
        raise BotLost(FaultKind.PROTOCOL, f"The bot speaks {versions}. {advice}")
    check_game(hello, game)
    return hello


def check_game(hello: pb.Hello, game: str) -> None:
    """Raises BotLost unless the bot that sent `hello` plays `game`."""
    if game not in hello.games:
        played = " and ".join(name[:40] for name in hello.games[:4]) or "no game"
        advice = f"Only a bot that is written for {game} can play here."
        raise BotLost(FaultKind.PROTOCOL, f"The bot plays {played}, but this table plays {game}. {advice}")


def read_reply(data: bytes) -> pb.Reply:
    """Parses a bot's reply to a batch. Raises BotLost unless it is a Reply with at least one answer."""
    message = _parse(data)
    if not message.HasField("reply") or not message.reply.answers:
        raise BotLost(FaultKind.PROTOCOL, "It sent no answer. Each Batch needs a Reply with one or more.")
    return message.reply


def _parse(data: bytes) -> pb.BotMessage:
    if (size := len(data)) > MAX_MESSAGE_SIZE:
        raise BotLost(
            FaultKind.PROTOCOL, f"It sent a message of {size} bytes. The limit is {MAX_MESSAGE_SIZE}."
        )
    try:
        return pb.BotMessage.FromString(data)
    except DecodeError:
        raise BotLost(FaultKind.PROTOCOL, "It sent bytes that are not a BotMessage.") from None
