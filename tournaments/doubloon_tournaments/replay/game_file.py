"""Writes one game as a self-contained file that is safe to publish.

docs/reference/replay.md describes the fields.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_rules.playback import InvalidRecord, Playback
from doubloon_rules.record import Record
from doubloon_server.clocks import Clocks
from doubloon_tournaments.store import Store

FORMAT = "doubloon-game"
VERSION = 1


@dataclass(frozen=True)
class RecordedGame:
    """A finished game, from a results folder or a game file, with all that is needed to replay it."""

    competition: str
    """The name of the match or league that the game was part of."""
    id: int
    names: tuple[str, ...]
    """The bots' names, by seat."""
    record: Record
    clocks: Clocks
    params: dict[int, dict[str, Any]] = field(default_factory=dict)
    """The bots' parameters, by seat. A game from a file has none, and its faults have no messages."""


def game_file(store: Store, game_id: int) -> dict[str, Any]:
    """Returns a stored game as a game file's JSON, which has no key, secret, fault message or parameter."""
    return as_game_file(stored_game(store, game_id))


def stored_game(store: Store, game_id: int) -> RecordedGame:
    """Loads a game from the store. Raises BadInput if it is missing, or its moves do not give its results."""
    names = tuple(seat.bot for seat in store.games.get(game_id).seats)
    record = store.games.record(game_id)
    try:
        _check_record(record, len(names))
    except InvalidRecord as error:
        raise BadInput(f"Game {game_id} is damaged: {error}. Restore the results from a copy.") from None
    params = {bot.name: bot.params for bot in store.bots()}
    by_seat, competition = {seat: params[name] for seat, name in enumerate(names)}, store.competition
    return RecordedGame(competition.name, game_id, names, record, competition.limits.clocks, by_seat)


def _check_record(record: Record, seats: int) -> None:
    playback = Playback(record)
    for _ in playback:
        pass
    if seats != record.setup.seats or playback.table.record() != record:
        raise InvalidRecord("its moves do not give its results")


def as_game_file(game: RecordedGame) -> dict[str, Any]:
    """Returns the JSON of the game's game file."""
    record, ruleset = game.record, game.record.setup.ruleset
    faults = {seat: {"kind": fault.kind.value, "move": fault.move} for seat, fault in record.faults.items()}
    return {
        "format": FORMAT,
        "version": VERSION,
        "event": game.competition,
        "id": game.id,
        "game": record.setup.game,
        "rules": record.setup.as_dict()["rules"],
        "rules_version": record.setup.rules_version,
        "move_time": game.clocks.move_time,
        "time_bank": game.clocks.time_bank,
        "seats": [
            {
                "bot": name,
                "seed": record.seeds[seat],
                "score": result.score,
                "place": result.place,
                "fault": faults.get(seat),
            }
            for seat, (name, result) in enumerate(zip(game.names, record.results, strict=True))
        ],
        "shuffles": {str(number): list(order) for number, order in record.shuffles.items()},
        "moves": [ruleset.move_name(step.move) for step in Playback(record)],
    }
