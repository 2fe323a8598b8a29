"""A finished game: its own cards, every move, and the results. It plays back without any key."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

from doubloon.internal.faults import FaultKind
from doubloon_rules.registry import Setup
from doubloon_rules.ruleset import Ruleset


@dataclass(frozen=True)
class Fault:
    """Why a seat forfeited. Only the kind and the move are public: the message can hold a hand."""

    kind: FaultKind
    move: int
    message: str
    fatal: bool = False
    """The bot crashed or hung, so that it had to be started again."""

    def as_json(self) -> dict[str, Any]:
        return {"kind": self.kind.value, "message": self.message, "move": self.move}


@dataclass(frozen=True)
class SeatResult:
    score: int
    place: int
    wins: float
    """This seat's share of the game's one win."""
    contested: bool
    """Two seats count as a pair for the ratings if this holds for either."""
    tally: tuple[tuple[int, ...], ...]
    """A row of the game's `tally_columns` for each round."""


@dataclass(frozen=True)
class Record:
    setup: Setup
    shuffles: Mapping[int, bytes]
    """By round."""
    seeds: tuple[int, ...]
    """What each seat's `self.random` was seeded with."""
    moves: bytes
    """A `move_code` for each move, the stand-in's included."""
    faults: Mapping[int, Fault]
    """By seat."""
    results: tuple[SeatResult, ...]


def results_of(ruleset: Ruleset, game: Any, faulted: Set[int]) -> tuple[SeatResult, ...]:
    """Seats that faulted share the last place, and the others are placed among themselves."""
    merits, contenders = ruleset.merits(game), ruleset.contenders(game)
    sound = [merit for seat, merit in enumerate(merits) if seat not in faulted]
    places = [
        1 + (len(sound) if seat in faulted else sum(other > merit for other in sound))
        for seat, merit in enumerate(merits)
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
