"""Reads a game file, which may have been damaged or doctored on its way."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, TypeVar

from doubloon.internal.faults import FaultKind
from doubloon_common.errors import BadInput
from doubloon_rules.deals import SEED_SIZE
from doubloon_rules.playback import InvalidRecord, Playback
from doubloon_rules.record import Fault, Record
from doubloon_rules.registry import Setup
from doubloon_server.clocks import Clocks
from doubloon_tournaments.config.limits import read_duration
from doubloon_tournaments.config.names import sanitized_name
from doubloon_tournaments.files.text import read_text
from doubloon_tournaments.replay.game_file import FORMAT, VERSION, PastGame

LARGEST_FILE = 2_000_000
T = TypeVar("T")

_KINDS: dict[type, str] = {str: "text", int: "a whole number", list: "a list", dict: "an object"}
_SQLITE = b"SQLite format 3\0"
_CURE = "Download it again, or write it anew with `doubloon replay DIR ID --json`."


class _Damaged(Exception):
    pass


def is_game_file(path: Path) -> bool:
    """Whether it is meant as one, and not as a results folder or its SQLite file."""
    try:
        if not path.is_file():
            return not path.is_dir() and (path.exists() or path.suffix.lower() == ".json")
        with path.open("rb") as file:
            return file.read(len(_SQLITE)) != _SQLITE
    except OSError:
        # Reading it says why not.
        return True


def read_game_file(path: Path) -> PastGame:
    """The game is played through, so what this returns is legal and has the results that it states."""
    fields = _parse(path)
    try:
        version = _field(fields, "version", int)
        if version > VERSION:
            raise BadInput(
                f"{path} is a game file of version {version}, and this Doubloon reads up to version "
                f"{VERSION}. Upgrade Doubloon to open it."
            )
        if version < 1:
            raise _Damaged(f"there is no version {version}")
        return _game(fields, path)
    except (_Damaged, InvalidRecord) as error:
        raise BadInput(f"The game file {path} is damaged: {error}. {_CURE}") from None


def _parse(path: Path) -> dict[str, Any]:
    text = read_text(path, "game file", LARGEST_FILE)
    try:
        fields = json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{error.msg} at line {error.lineno}, column {error.colno}"
        raise BadInput(f"{path} is not a game file, or is cut short ({place}). {_CURE}") from None
    except (RecursionError, ValueError):
        raise BadInput(f"{path} holds a value too long or too deeply nested to read. {_CURE}") from None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise BadInput(f'{path} is not a game file: its "format" is not "{FORMAT}". {_CURE}')
    return fields


def _field(holder: object, key: str, kind: type[T]) -> T:
    value = holder.get(key) if isinstance(holder, dict) else None
    if not isinstance(value, kind) or isinstance(value, bool):
        raise _Damaged(f'"{key}" is missing, or is not {_KINDS[kind]}')
    return value


def _game(fields: dict[str, Any], path: Path) -> PastGame:
    seats = _field(fields, "seats", list)
    try:
        setup = Setup.read(
            _field(fields, "game", str),
            len(seats),
            _field(fields, "rules", dict),
            rules_version=_field(fields, "rules_version", int),
        )
        clocks = Clocks(*(read_duration(key, fields.get(key), least=0) for key in ("move_time", "time_bank")))
    except BadInput as error:
        raise BadInput(f"The game file {path} cannot be read. {error}") from None
    dealt = Record(
        setup=setup,
        shuffles=_shuffles(_field(fields, "shuffles", dict)),
        seeds=tuple(map(_seed, seats)),
        moves=b"",
        faults={number: _fault(seat) for number, seat in enumerate(seats) if seat.get("fault") is not None},
        results=(),
    )
    record = _played(dealt, _field(fields, "moves", list))
    for number, (seat, result) in enumerate(zip(seats, record.results, strict=True)):
        for key, due in ("score", result.score), ("place", result.place):
            if _field(seat, key, int) != due:
                raise _Damaged(f"seat {number} has the {key} {str(seat[key])[:20]}, but the moves give {due}")
    names = tuple(sanitized_name(_field(seat, "bot", str)) for seat in seats)
    return PastGame(
        sanitized_name(_field(fields, "event", str)), _field(fields, "id", int), names, record, clocks
    )


def _seed(seat: object) -> int:
    seed = _field(seat, "seed", int)
    if not 0 <= seed < 256**SEED_SIZE:
        raise _Damaged("a seed is out of range")
    return seed


def _fault(seat: object) -> Fault:
    fault = _field(seat, "fault", dict)
    kind = _field(fault, "kind", str)
    if kind not in list(FaultKind):
        raise _Damaged(f"{kind[:40]!r} is no kind of fault")
    return Fault(FaultKind(kind), _field(fault, "move", int), "")


def _shuffles(listed: dict[str, Any]) -> dict[int, bytes]:
    try:
        # Not bytes(order), which would take a number for the size of the bytes to make.
        return {int(number): bytes(iter(order)) for number, order in listed.items()}
    except (TypeError, ValueError):
        raise _Damaged('"shuffles" must give a list of positions for the number of each round') from None


def _played(dealt: Record, names: list[Any]) -> Record:
    table, move_name = Playback(dealt).table, dealt.setup.ruleset.move_name
    for number, name in enumerate(names, 1):
        move = next((move for move in table.game.legal_moves if move_name(move) == name), None)
        if move is None:
            raise _Damaged(f"move {number}, {repr(name)[:40]}, is not legal")
        fault = dealt.faults.get(table.game.turn)
        if fault is not None and fault.move == number:
            table.forfeit(fault.kind, fault.message)
        table.answer(move)
    if not table.game.over:
        raise _Damaged(f"the game is not over after its {len(names)} moves")
    for seat in dealt.faults.keys() - table.faults.keys():
        raise _Damaged(f"seat {seat} has a fault at a move that was not its own")
    return table.record()
