"""`Table`: one game as the referee runs it, with its requests, answers, forfeits and record."""

from __future__ import annotations

from functools import cache, cached_property, lru_cache
from typing import Any, Protocol

from doubloon.internal.events import BaseEvent, Forfeited
from doubloon.internal.faults import FaultKind
from doubloon.internal.packing import BytesCache, cached_fields, field_headers
from doubloon.internal.wire import Wire
from doubloon.v1 import referee_pb2 as pb
from doubloon_rules.deals import Shuffler
from doubloon_rules.game import LazyEvent
from doubloon_rules.record import Blame, Fault, Record, SeatResult, seat_results
from doubloon_rules.registry import Setup


class RandomSource(Shuffler, Protocol):
    """The source of a table's shuffles and bot seeds: a `Deal`, or a record that is being replayed."""

    def seat_seed(self, seat: int) -> int:
        """Returns the seed for the `self.random` of the bot in this seat."""


def may_see(seat: int | None, event: Any) -> bool:
    """Returns whether a seat may be sent an event. A `seat` of None stands for a spectator."""
    return not event._private or event.seat == seat


_SEQUENCE = cached_fields(pb.Request, "sequence")
_EVENT_HEADERS = field_headers(pb.Request, "events")


@cache
def _view_headers(wire: Wire) -> BytesCache:
    return field_headers(pb.Request, wire.field)


# Most events, such as a seat playing a card, recur from game to game.
_EVENT_CACHE_SIZE = 4096


@lru_cache(_EVENT_CACHE_SIZE)
def _shared_event(wire: Wire, event: BaseEvent) -> pb.Event:
    """Returns the event's message, which all tables share to save memory.

    A message takes about a kilobyte, and a standing referee keeps those of every open table.
    """
    return wire.write_event(event)


@lru_cache(_EVENT_CACHE_SIZE)
def _pack_event(wire: Wire, event: BaseEvent) -> bytes:
    body = wire.write_event(event).SerializeToString()
    return _EVENT_HEADERS[len(body)] + body


class _RecordingShuffler:
    """Wraps a shuffler, and keeps each shuffle for the game's record."""

    def __init__(self, source: Shuffler) -> None:
        self._source = source
        self.shuffles: dict[int, bytes] = {}

    def shuffle(self, round_number: int, size: int) -> bytes:
        order = self.shuffles[round_number] = self._source.shuffle(round_number, size)
        return order


class Table:
    """One refereed game. It builds each seat's requests, applies the answers and keeps the record.

    A table does no I/O and has no clock. One move is due at a time.
    """

    def __init__(self, setup: Setup, randomness: RandomSource) -> None:
        self.setup = setup
        self.faults: dict[int, Fault] = {}
        """The fault of each seat that has forfeited, by seat."""
        self.move_number = 1
        """The number of the move that is due, counted from 1."""
        self._ruleset = setup.ruleset
        self._wire = self._ruleset.wire
        self._shuffler = _RecordingShuffler(randomness)
        self._seeds = tuple(randomness.seat_seed(seat) for seat in range(setup.seats))
        self._moves = bytearray()
        self._view_encoder, self._view_headers = self._ruleset.view_encoder(), _view_headers(self._wire)
        self._event_log: list[LazyEvent] = []
        self._events: list[BaseEvent] = []
        self._packed_events: list[bytes] = []
        # For each seat, the index of the first event of its next request. None until it has moved.
        self._first_unseen: list[int | None] = [None] * setup.seats
        self.game = self._ruleset.game._with_shuffler(
            setup.seats, setup.rules, self._shuffler, self._event_log
        )

    @property
    def events(self) -> list[BaseEvent]:
        """Every event so far, including the private ones."""
        self._events += [kind(*details) for kind, *details in self._event_log[len(self._events) :]]
        return self._events

    def packed_request(self, seat: int, with_events: bool) -> bytes:
        """Returns a serialized Request with the seat's view, or with the result if the game is over.

        Everything that a seat is sent about a game comes from here, except the game id and the clocks, which
        the caller adds. The request's events are those since the seat's last move.
        """
        game, first_unseen = self.game, self._first_unseen[seat]
        packed = _SEQUENCE[self.move_number]
        if first_unseen is None:
            packed += pb.Request(seed=self._seeds[seat]).SerializeToString()
        if with_events:
            packed += self._packed_events_since(seat, first_unseen or 0)
        if game.legal_moves:
            view = self._view_encoder.encode(game.view(seat))
            return packed + self._view_headers[len(view)] + view
        result = pb.Result(seat=seat, scores=game.scores, places=[result.place for result in self._results])
        return packed + pb.Request(result=result).SerializeToString()

    def request(self, seat: int, *, with_events: bool = True, **fields: Any) -> pb.Request:
        """Returns `packed_request` as a message, with the given `fields` set as well."""
        request = pb.Request(**fields)
        request.MergeFromString(self.packed_request(seat, with_events))
        return request

    def _packed_events_since(self, seat: int, since: int) -> bytes:
        events, packed = self.events, self._packed_events
        packed += [_pack_event(self._wire, event) for event in events[len(packed) :]]
        return b"".join([packed[i] for i in range(since, len(events)) if may_see(seat, events[i])])

    def public_events(self, since: int) -> list[pb.Event]:
        """Returns the public events from index `since` on. The messages are shared, so do not modify them."""
        return [_shared_event(self._wire, event) for event in self.events[since:] if may_see(None, event)]

    def read_move(self, answer: pb.Answer) -> Any:
        """Returns the move in an answer, whether or not it is legal. Raises IllegalMove if it has none."""
        return self._wire.read_move(self.game.phase, getattr(answer, self._wire.field))

    def apply_move(self, move: Any) -> None:
        """Makes the move that is due. Raises IllegalMove, and changes nothing, if it is not legal."""
        seat, first_unseen = self.game.turn, len(self._event_log)
        self.game.apply(move)
        if seat not in self.faults:
            self._first_unseen[seat] = first_unseen
        self._moves.append(self._ruleset.move_code(move))
        self.move_number += 1

    def forfeit(
        self, kind: FaultKind, message: str, *, fatal: bool = False, blame: Blame = Blame.BOT
    ) -> Fault:
        """Records that the seat whose turn it is forfeits, and returns the fault.

        The caller must have a stand-in make the seat's remaining moves, including the one that is due.
        """
        seat = self.game.turn
        self.faults[seat] = Fault(kind, self.move_number, message, fatal, blame)
        self._first_unseen[seat] = len(self._event_log)
        self._event_log.append((Forfeited, seat, kind.value, self.move_number))
        return self.faults[seat]

    @cached_property
    def _results(self) -> tuple[SeatResult, ...]:
        return seat_results(self._ruleset, self.game, self.faults.keys())

    def record(self) -> Record:
        """Returns the record so far. It has results only once the game is over."""
        shuffles, results = dict(self._shuffler.shuffles), self._results if self.game.over else ()
        return Record(self.setup, shuffles, self._seeds, bytes(self._moves), dict(self.faults), results)
