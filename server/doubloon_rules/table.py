"""One game as the referee keeps it, with no I/O: the request now open, answers, forfeits and the record."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import Any, Protocol

from doubloon._bot import BaseEvent, Forfeited
from doubloon._wire import Wire
from doubloon.v1 import referee_pb2 as pb
from doubloon_rules.deals import Shuffler
from doubloon_rules.games import Setup
from doubloon_rules.record import Fault, Record, SeatResult, results_of


class Chance(Shuffler, Protocol):
    def seat_seed(self, seat: int) -> int: ...


def may_see(seat: int | None, event: Any) -> bool:
    """Whether a seat, or with None a spectator, is told of an event."""
    return not event._private or event.seat == seat


@lru_cache(maxsize=4096)
def _write_event(wire: Wire, event: BaseEvent) -> pb.Event:
    # Most events, such as a seat playing a card, recur from game to game.
    return wire.write_event(event)


class _NotingShuffler:
    def __init__(self, source: Shuffler) -> None:
        self._source = source
        self.noted: dict[int, bytes] = {}

    def shuffle(self, round_number: int, size: int) -> bytes:
        order = self.noted[round_number] = self._source.shuffle(round_number, size)
        return order


class Table:
    def __init__(self, setup: Setup, chance: Chance) -> None:
        self.setup = setup
        self.events: list[BaseEvent] = []
        """All that has happened, private events included."""
        self.faults: dict[int, Fault] = {}
        self.move_number = 1
        """The number of the move that is due."""
        self._ruleset = setup.ruleset
        self._wire = self._ruleset.wire
        self._shuffler = _NotingShuffler(chance)
        self._seeds = tuple(chance.seat_seed(seat) for seat in range(setup.seats))
        self._moves = bytearray()
        self._written: list[pb.Event] = []
        self._told: list[int | None] = [None] * setup.seats
        self.game = self._ruleset.game._refereed(setup.seats, setup.rules, self._shuffler, self.events)

    def request(self, seat: int, *, with_events: bool = True) -> dict[str, Any]:
        """The fields of a Request: the decision that is due from this seat, or the game's end.

        All that a seat is ever sent comes from here. Its events are those since the seat's last move.
        """
        fields: dict[str, Any] = {"sequence": self.move_number}
        told = self._told[seat]
        if told is None:
            fields["seed"] = self._seeds[seat]
        if with_events:
            fields["events"] = self.news(seat, told or 0)
        if self.game.legal_moves:
            fields[self._wire.field] = self._wire.write_view(self.game.view(seat))
        else:
            fields["result"] = {"seat": seat, "scores": self.game.scores, "places": self._places}
        return fields

    def news(self, seat: int | None, since: int) -> list[pb.Event]:
        """The events from this index on that a seat, or with None a spectator, may see."""
        events, written = self.events, self._written
        for event in events[len(written) :]:
            written.append(_write_event(self._wire, event))
        return [written[index] for index in range(since, len(events)) if may_see(seat, events[index])]

    def read(self, answer: pb.Answer) -> Any:
        """The move in an answer, legal or not. Raises IllegalMove if it holds none."""
        return self._wire.read_move(self.game.phase, getattr(answer, self._wire.field))

    def answer(self, move: Any) -> None:
        """Make the move that is due. Raises IllegalMove, and changes nothing, if it is not legal."""
        seat, told = self.game.turn, len(self.events)
        self.game.apply(move)
        if seat not in self.faults:
            self._told[seat] = told
        self._moves.append(self._ruleset.move_code(move))
        self.move_number += 1

    def forfeit(self, kind: str, message: str, *, fatal: bool = False) -> Fault:
        """The seat whose turn it is forfeits. Its moves, this one included, are left to a stand-in."""
        seat = self.game.turn
        self.faults[seat] = Fault(kind, self.move_number, message, fatal)
        self._told[seat] = len(self.events)
        self.events.append(Forfeited(seat, kind, self.move_number))
        return self.faults[seat]

    @cached_property
    def _results(self) -> tuple[SeatResult, ...]:
        return results_of(self._ruleset, self.game, self.faults.keys())

    @property
    def _places(self) -> list[int]:
        return [result.place for result in self._results]

    def record(self) -> Record:
        """The record so far. It has results only once the game is over."""
        return Record(
            setup=self.setup,
            rules_version=self._ruleset.version,
            shuffles=dict(self._shuffler.noted),
            seeds=self._seeds,
            moves=bytes(self._moves),
            faults=dict(self.faults),
            results=self._results if self.game.over else (),
        )
