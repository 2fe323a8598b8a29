"""The record of a game: its shuffles, moves and results."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from doubloon.internal.faults import FaultKind
from doubloon_rules.registry import Setup
from doubloon_rules.ruleset import Ruleset


class Blame(StrEnum):
    """Who is to blame for a fault. The machine can be blamed only for a timeout."""

    BOT = "bot"
    UNSURE = "unsure"
    """The bot was late only because it waited for its core, but it is not known what was using the core."""
    MACHINE = "machine"
    """The bot was late only because of work that belonged neither to Doubloon nor to any bot."""


@dataclass(frozen=True)
class Fault:
    """The reason why a seat forfeited.

    Other seats are told only the kind and the move number, because the message can reveal a hand.
    """

    kind: FaultKind
    move: int
    message: str
    fatal: bool = False
    """Whether the bot crashed or hung, so that its process had to be restarted."""
    blame: Blame = Blame.BOT

    def as_json(self) -> dict[str, Any]:
        """Returns the fault as it appears in JSON output."""
        return {"kind": self.kind.value, "message": self.message, "move": self.move}


@dataclass(frozen=True)
class SeatResult:
    """One seat's result in a finished game."""

    score: int
    place: int
    wins: float
    """This seat's share of the game's one win."""
    contested: bool
    """Whether the seat was a contender or faulted. Ratings compare two seats if this is true of either."""
    tally: tuple[tuple[int, ...], ...]
    """The seat's statistics: for each round, one row with the ruleset's `tally_columns`."""


@dataclass(frozen=True)
class Record:
    """Everything that is stored about one game. It can be replayed without the deal's key."""

    setup: Setup
    shuffles: Mapping[int, bytes]
    """The shuffle of each round, by round number."""
    seeds: tuple[int, ...]
    """The seed of each seat's `self.random`."""
    moves: bytes
    """The `move_code` of each move, including the moves of stand-ins."""
    faults: Mapping[int, Fault]
    """The fault of each seat that forfeited, by seat."""
    results: tuple[SeatResult, ...]


def seat_results(ruleset: Ruleset, game: Any, faulted: Set[int]) -> tuple[SeatResult, ...]:
    """Returns each seat's result in a finished game.

    Seats that faulted share the last place, and the others are ranked among themselves.
    """
    ranking, contenders = ruleset.ranking_scores(game), ruleset.contenders(game)
    unfaulted = [score for seat, score in enumerate(ranking) if seat not in faulted]
    places = [
        1 + (len(unfaulted) if seat in faulted else sum(other > score for other in unfaulted))
        for seat, score in enumerate(ranking)
    ]
    winners = [seat for seat in contenders - faulted if places[seat] == 1]
    return tuple(
        SeatResult(
            score=game.scores[seat],
            place=places[seat],
            wins=1 / len(winners) if seat in winners else 0.0,
            contested=seat in contenders or seat in faulted,
            tally=tuple(ruleset.tally(game, seat)),
        )
        for seat in range(game.seats)
    )
