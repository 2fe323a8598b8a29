"""One game as the referee keeps it, with no I/O: the request now open, answers, forfeits and the record."""

from __future__ import annotations

from functools import cache, cached_property, lru_cache
from typing import Any, Protocol

from doubloon.internal.events import BaseEvent, Forfeited
from doubloon.internal.faults import FaultKind
from doubloon.internal.packing import BytesCache, cached_fields, field_headers
from doubloon.internal.wire import Wire
from doubloon.v1 import referee_pb2 as pb
from doubloon_rules.deals import Shuffler
from doubloon_rules.game import Note
from doubloon_rules.record import Fault, Record, SeatResult, results_of
from doubloon_rules.registry import Setup


class Chance(Shuffler, Protocol):
    def seat_seed(self, seat: int) -> int: ...


def may_see(seat: int | None, event: Any) -> bool:
    """Whether a seat, or with None a spectator, is told of an event."""
    return not event._private or event.seat == seat


_SEQUENCE = cached_fields(pb.Request, "sequence")
_EVENT = field_headers(pb.Request, "events")


@cache
def _view_heads(wire: Wire) -> BytesCache:
    return field_headers(pb.Request, wire.field)


# Most events, such as a seat playing a card, recur from game to game.
_EVENTS_REMEMBERED = 4096


@lru_cache(_EVENTS_REMEMBERED)
def _shared_event(wire: Wire, event: BaseEvent) -> pb.Event:
    """A message takes about a kilobyte, and a standing referee keeps those of every open table."""
    return wire.write_event(event)


@lru_cache(_EVENTS_REMEMBERED)
def _pack_event(wire: Wire, event: BaseEvent) -> bytes:
    body = wire.write_event(event).SerializeToString()
    return _EVENT[len(body)] + body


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
        self.faults: dict[int, Fault] = {}
        self.move_number = 1
        """The number of the move that is due."""
        self._ruleset = setup.ruleset
        self._wire = self._ruleset.wire
        self._shuffler = _NotingShuffler(chance)
        self._seeds = tuple(chance.seat_seed(seat) for seat in range(setup.seats))
        self._moves = bytearray()
        self._writer, self._view_heads = self._ruleset.writer(), _view_heads(self._wire)
        self._notes: list[Note] = []
        self._events: list[BaseEvent] = []
        self._packed_events: list[bytes] = []
        self._told: list[int | None] = [None] * setup.seats
        self.game = self._ruleset.game._refereed(setup.seats, setup.rules, self._shuffler, self._notes)

    @property
    def events(self) -> list[BaseEvent]:
        """All that has happened, private events included."""
        self._events += [kind(*details) for kind, *details in self._notes[len(self._events) :]]
        return self._events

    def packed_request(self, seat: int, with_events: bool) -> bytes:
        """A serialized Request, less its game id and clocks: the seat's decision, or the game's end.

        All that a seat is ever sent comes from here. Its events are those since the seat's last move.
        """
        game, told = self.game, self._told[seat]
        packed = _SEQUENCE[self.move_number]
        if told is None:
            packed += pb.Request(seed=self._seeds[seat]).SerializeToString()
        if with_events:
            packed += self._packed_news(seat, told or 0)
        if game.legal_moves:
            view = self._writer.write(game.view(seat))
            return packed + self._view_heads[len(view)] + view
        result = pb.Result(seat=seat, scores=game.scores, places=[result.place for result in self._results])
        return packed + pb.Request(result=result).SerializeToString()

    def request(self, seat: int, *, with_events: bool = True, **heading: Any) -> pb.Request:
        """The same as a message, with these fields besides."""
        request = pb.Request(**heading)
        request.MergeFromString(self.packed_request(seat, with_events))
        return request

    def _packed_news(self, seat: int, since: int) -> bytes:
        events, packed = self.events, self._packed_events
        packed += [_pack_event(self._wire, event) for event in events[len(packed) :]]
        return b"".join([packed[at] for at in range(since, len(events)) if may_see(seat, events[at])])

    def public_events(self, since: int) -> list[pb.Event]:
        """What a spectator is told of the events from this index on. Tables share these messages."""
        return [_shared_event(self._wire, event) for event in self.events[since:] if may_see(None, event)]

    def read(self, answer: pb.Answer) -> Any:
        """The move in an answer, legal or not. Raises IllegalMove if it holds none."""
        return self._wire.read_move(self.game.phase, getattr(answer, self._wire.field))

    def answer(self, move: Any) -> None:
        """Make the move that is due. Raises IllegalMove, and changes nothing, if it is not legal."""
        seat, told = self.game.turn, len(self._notes)
        self.game.apply(move)
        if seat not in self.faults:
            self._told[seat] = told
        self._moves.append(self._ruleset.move_code(move))
        self.move_number += 1

    def forfeit(self, kind: FaultKind, message: str, *, fatal: bool = False) -> Fault:
        """The seat whose turn it is forfeits. Its moves, this one included, are left to a stand-in."""
        seat = self.game.turn
        self.faults[seat] = Fault(kind, self.move_number, message, fatal)
        self._told[seat] = len(self._notes)
        self._notes.append((Forfeited, seat, kind.value, self.move_number))
        return self.faults[seat]

    @cached_property
    def _results(self) -> tuple[SeatResult, ...]:
        return results_of(self._ruleset, self.game, self.faults.keys())

    def record(self) -> Record:
        """The record so far. It has results only once the game is over."""
        return Record(
            setup=self.setup,
            shuffles=dict(self._shuffler.noted),
            seeds=self._seeds,
            moves=bytes(self._moves),
            faults=dict(self.faults),
            results=self._results if self.game.over else (),
        )
