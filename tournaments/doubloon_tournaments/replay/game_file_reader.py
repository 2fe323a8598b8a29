"""Reads a game file, which may be damaged or may have been tampered with."""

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
from doubloon_tournaments.replay.game_file import FORMAT, VERSION, RecordedGame

MAX_FILE_SIZE = 2_000_000
T = TypeVar("T")

_TYPE_NAMES: dict[type, str] = {str: "text", int: "a whole number", list: "a list", dict: "an object"}
_SQLITE_HEADER = b"SQLite format 3\0"
_ADVICE = "Download it again, or recreate it with `doubloon replay DIR ID --json`."


class _DamagedFile(Exception):
    """The file's contents are invalid. The message is a clause that says how."""


def is_game_file(path: Path) -> bool:
    """Returns whether the path is meant as a game file, rather than a results folder or its database."""
    try:
        if not path.is_file():
            return not path.is_dir() and (path.exists() or path.suffix.lower() == ".json")
        with path.open("rb") as file:
            return file.read(len(_SQLITE_HEADER)) != _SQLITE_HEADER
    except OSError:
        # The attempt to read it as a game file will report the error.
        return True


def read_game_file(path: Path) -> RecordedGame:
    """Returns the game in the file, or raises BadInput.

    The moves are played through, so the game that is returned is legal and has the results that the file
    states.
    """
    fields = _parse(path)
    try:
        version = _field(fields, "version", int)
        if version > VERSION:
            raise BadInput(
                f"{path} is a game file of version {version}, and this Doubloon reads up to version "
                f"{VERSION}. Upgrade Doubloon to open it."
            )
        if version < 1:
            raise _DamagedFile(f"there is no version {version}")
        return _read_game(fields, path)
    except (_DamagedFile, InvalidRecord) as error:
        raise BadInput(f"The game file {path} is damaged: {error}. {_ADVICE}") from None


def _parse(path: Path) -> dict[str, Any]:
    text = read_text(path, "game file", MAX_FILE_SIZE)
    try:
        fields = json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
        raise BadInput(f"{path} is not a game file, or is cut short ({place}). {_ADVICE}") from None
    except (RecursionError, ValueError):
        raise BadInput(f"{path} holds a value too long or too deeply nested to read. {_ADVICE}") from None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise BadInput(f'{path} is not a game file: its "format" is not "{FORMAT}". {_ADVICE}')
    return fields


def _field(parent: object, key: str, kind: type[T]) -> T:
    value = parent.get(key) if isinstance(parent, dict) else None
    if not isinstance(value, kind) or isinstance(value, bool):
        raise _DamagedFile(f'"{key}" is missing, or is not {_TYPE_NAMES[kind]}')
    return value


def _read_game(fields: dict[str, Any], path: Path) -> RecordedGame:
    seats = _field(fields, "seats", list)
    try:
        setup = Setup.read(
            _field(fields, "game", str),
            len(seats),
            _field(fields, "rules", dict),
            rules_version=_field(fields, "rules_version", int),
        )
        clocks = Clocks(
            *(read_duration(key, fields.get(key), minimum=0) for key in ("move_time", "time_bank"))
        )
    except BadInput as error:
        raise BadInput(f"The game file {path} cannot be read. {error}") from None
    dealt = Record(
        setup=setup,
        shuffles=_read_shuffles(_field(fields, "shuffles", dict)),
        seeds=tuple(map(_read_seed, seats)),
        moves=b"",
        faults={
            number: _read_fault(seat) for number, seat in enumerate(seats) if seat.get("fault") is not None
        },
        results=(),
    )
    record = _play_moves(dealt, _field(fields, "moves", list))
    for number, (seat, result) in enumerate(zip(seats, record.results, strict=True)):
        for key, actual in ("score", result.score), ("place", result.place):
            if _field(seat, key, int) != actual:
                stated = str(seat[key])[:20]
                raise _DamagedFile(f"seat {number} has the {key} {stated}, but the moves give {actual}")
    names = tuple(sanitized_name(_field(seat, "bot", str)) for seat in seats)
    competition = sanitized_name(_field(fields, "event", str))
    return RecordedGame(competition, _field(fields, "id", int), names, record, clocks)


def _read_seed(seat: object) -> int:
    seed = _field(seat, "seed", int)
    if not 0 <= seed < 256**SEED_SIZE:
        raise _DamagedFile("a seed is out of range")
    return seed


def _read_fault(seat: object) -> Fault:
    fault = _field(seat, "fault", dict)
    kind = _field(fault, "kind", str)
    if kind not in list(FaultKind):
        raise _DamagedFile(f"{kind[:40]!r} is not a kind of fault")
    return Fault(FaultKind(kind), _field(fault, "move", int), "")


def _read_shuffles(listed: dict[str, Any]) -> dict[int, bytes]:
    try:
        # Without iter(), a number in place of the list would be taken as how many bytes to allocate.
        return {int(number): bytes(iter(order)) for number, order in listed.items()}
    except (TypeError, ValueError):
        raise _DamagedFile('"shuffles" must give a list of positions for the number of each round') from None


def _play_moves(dealt: Record, names: list[Any]) -> Record:
    """Plays the named moves on a record that has only the deal and faults, and returns the full record."""
    table, move_name = Playback(dealt).table, dealt.setup.ruleset.move_name
    for number, name in enumerate(names, 1):
        move = next((move for move in table.game.legal_moves if move_name(move) == name), None)
        if move is None:
            raise _DamagedFile(f"move {number}, {repr(name)[:40]}, is not legal")
        fault = dealt.faults.get(table.game.turn)
        if fault is not None and fault.move == number:
            table.forfeit(fault.kind, fault.message)
        table.apply_move(move)
    if not table.game.over:
        raise _DamagedFile(f"the game is not over after its {len(names)} moves")
    for seat in dealt.faults.keys() - table.faults.keys():
        raise _DamagedFile(f"seat {seat} has a fault at a move that was not its own")
    return table.record()
