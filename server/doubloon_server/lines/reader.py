"""Parses and validates the lines that a bot prints, none of which are trusted."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from doubloon.internal.faults import FaultKind, IllegalMove
from doubloon.internal.wire import Wire
from doubloon.v1 import referee_pb2 as pb
from doubloon_server.lines.writer import VERSION, tag_of
from doubloon_server.messages import BotLost, check_game

_MAX_QUOTED_BYTES = 100
_TAG = re.compile(rb"(\d{1,9}):(\d{1,9})")
_GAMES_AT_ONCE = re.compile(rb"option games_at_once ([1-9]\d{0,8})")
_ANSWER_KEYWORDS = (b"move", b"done", b"fail")
_DEBUG_ADVICE = "Standard output is only for the protocol: print anything else to standard error."


def quoted(line: bytes) -> str:
    """Returns the start of a bot's line in quotes, with escapes for whatever is not printable."""
    return repr(line[:_MAX_QUOTED_BYTES].decode(errors="replace")) + "..." * (len(line) > _MAX_QUOTED_BYTES)


def ready_line(game: str) -> str:
    """Returns the line with which a bot for `game` says that it has started."""
    return f"ready {VERSION} {game}"


def read_greeting(line: bytes, hello: pb.Hello, game: str) -> bool:
    """Adds an `option` or `ready` line to `hello`, and returns whether it was `ready`.

    Raises BotLost for any other line, and unless the bot speaks this version and plays `game`.
    """
    keyword, *values = words = line.split()
    if keyword == b"ready":
        _check_version(line, b"".join(values[:1]), game)
        hello.games.extend(name.decode(errors="replace") for name in values[1:] if name.isascii())
        check_game(hello, game)
        return True
    if words == [b"option", b"events"]:
        hello.ignores_events = False
    elif games_at_once := _GAMES_AT_ONCE.fullmatch(b" ".join(words)):
        hello.games_at_once = int(games_at_once[1])
    elif keyword == b"option":
        options = "`option events` and `option games_at_once N`, with N from 1 to 999999999"
        raise BotLost(FaultKind.PROTOCOL, f"It printed {quoted(line)}. The options are {options}.")
    else:
        raise _stray_line(line, f"`{ready_line(game)}`", _DEBUG_ADVICE)
    return False


def _check_version(line: bytes, version: bytes, game: str) -> None:
    if not version.isdigit() or len(version) > 9:
        raise _stray_line(line, f"`{ready_line(game)}`", "The number is the version of the protocol.")
    if int(version) != VERSION:
        versions = f"version {int(version)} of the line protocol, and this referee version {VERSION}"
        raise BotLost(FaultKind.PROTOCOL, f"The bot speaks {versions}. Write it for version {VERSION}.")


def answered_request(line: bytes) -> tuple[int, int] | None:
    """Returns the game id and the move number in an answer's tag, or None if the line is not an answer."""
    keyword, tag, *_ = *line.split(maxsplit=2), b""
    numbers = _TAG.fullmatch(tag) if keyword in _ANSWER_KEYWORDS else None
    return (int(numbers[1]), int(numbers[2])) if numbers else None


def read_answer(
    line: bytes, request: pb.Request, wire: Wire, view: Any, legal_moves: dict[bytes, Any]
) -> dict[str, Any] | None:
    """Returns the Answer's fields for the move or failure, or None if the line does not answer `request`."""
    keyword, *words = line.split()
    if words[:1] != [tag_of(request)]:
        return None
    rest = b" ".join(words[1:])
    if keyword == b"move" and legal_moves:
        if rest in legal_moves:
            return {wire.field: wire.write_move(view, legal_moves[rest])}
        return _illegal_move(rest, wire, view, legal_moves)
    if keyword == b"fail":
        return {"failure": {"kind": pb.FAULT_KIND_EXCEPTION, "message": rest.decode(errors="replace")}}
    return {} if keyword == b"done" and not legal_moves else None


def _illegal_move(name: bytes, wire: Wire, view: Any, legal_moves: dict[bytes, Any]) -> dict[str, Any]:
    # If the move names a card and one is due, the game gets it, and names the rule that forbids it.
    for card in wire.cards.values():
        if str(card).encode() == name:
            with suppress(IllegalMove):
                return {wire.field: wire.write_move(view, card)}
    cause = f"{quoted(name)} is not a legal move" if name else "The answer holds no move"
    message = f"{cause}. The legal moves are: {b', '.join(legal_moves).decode()}."
    return {"failure": {"kind": pb.FAULT_KIND_ILLEGAL, "message": message}}


def wrong_answer(line: bytes, request: pb.Request, legal_moves: dict[bytes, Any]) -> BotLost:
    """Returns the fault for a line that is not the answer to `request`, with its likely cause."""
    tag = tag_of(request).decode()
    due = f"`move {tag} MOVE`" if legal_moves else f"`done {tag}`"
    if line in legal_moves or line.split()[0] in _ANSWER_KEYWORDS:
        advice = "Answer `go TAG` with `move TAG MOVE`, and `end TAG` with `done TAG`, copying the tag."
        return _stray_line(line, due, advice)
    return _stray_line(line, due, _DEBUG_ADVICE)


def _stray_line(line: bytes, due: str, advice: str) -> BotLost:
    return BotLost(FaultKind.PROTOCOL, f"It printed {quoted(line)}, where {due} was due. {advice}")
