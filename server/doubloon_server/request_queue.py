"""What one bot is still to be asked, and which answers it owes.

Decisions never share a batch with results or catch-up requests. Those draw on no bank, so a bot could
think about a decision at length and have the time booked to them.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from doubloon.internal.faults import FaultKind
from doubloon.internal.packing import cached_fields, field_headers
from doubloon.v1 import referee_pb2 as pb
from doubloon_rules.playback import Playback
from doubloon_server.clocks import GRACE, KILL_AFTER, Clocks
from doubloon_server.messages import BotLost
from doubloon_server.seat import OpenSeat

LARGEST_BATCH = 1024

_HEADING = cached_fields(pb.Request, "game_id", "move_time", "time_bank", "catch_up")
_REQUEST = field_headers(pb.Batch, "requests")
_BATCH = field_headers(pb.RefereeMessage, "batch")


class RequestQueue:
    def __init__(self, clocks: Clocks) -> None:
        self.outstanding: deque[tuple[OpenSeat, int]] = deque()
        """Each with its sequence number."""
        self.catching_up = False
        """The outstanding requests are old ones, all of one game, and their answers are dropped."""
        self._clocks = clocks
        self._seats: set[OpenSeat] = set()
        """Those that the bot knows of, or will."""
        self._decisions: deque[OpenSeat] = deque()
        self._results: deque[OpenSeat] = deque()
        self._behind: set[OpenSeat] = set()
        """Those whose earlier requests went to a process that has gone."""
        self._missed: deque[tuple[OpenSeat, int, bytes]] = deque()
        """Each with its sequence number and its request."""
        self._time_to_catch_up = 0.0
        self._answered: dict[int, int] = {}
        """By game id, the last sequence number that this stream has answered."""

    @property
    def due(self) -> int:
        """About how many answers the next batch would bring. Results wait for a lull, and count as one."""
        return len(self.outstanding) or len(self._decisions) or min(len(self._results), 1)

    @property
    def has_decisions(self) -> bool:
        return bool(self._decisions)

    def open(self, seat: OpenSeat) -> None:
        self._seats.add(seat)

    def call(self, seat: OpenSeat) -> None:
        if seat in self._seats:
            (self._decisions if seat.game.table.game.legal_moves else self._results).append(seat)

    def close(self, seat: OpenSeat) -> None:
        """For a seat that is not waiting to be asked. The bot hears no more of its game."""
        self._seats.discard(seat)
        self._behind.discard(seat)

    def give_up(self) -> list[OpenSeat]:
        """Closes the seats that are waiting to be asked, and returns those with a decision due."""
        due = list(self._decisions)
        for seat in *due, *self._results:
            self.close(seat)
        self._decisions.clear()
        self._results.clear()
        return due

    def next_batch(self, hello: pb.Hello) -> tuple[bytes, int]:
        """A serialized RefereeMessage, and how many requests it holds: none until the bot has answered all
        that it has been sent."""
        if self.outstanding:
            return _BATCH[0], 0
        requests, move_time = [], self._clocks.move_time
        room, with_events = min(hello.games_at_once or 1, LARGEST_BATCH), not hello.ignores_events
        waiting, outstanding, behind = self._decisions or self._results, self.outstanding, self._behind
        if not self._missed and waiting[0] in behind:
            self._recall(waiting[0], with_events)
        catching_up = self.catching_up = bool(self._missed)
        for _ in range(min(room, len(self._missed or waiting))):
            if catching_up:
                seat, sequence, packed = self._missed.popleft()
            elif waiting[0] in behind:
                break
            else:
                seat = waiting.popleft()
                table = seat.game.table
                sequence, packed = table.move_number, table.packed_request(seat.number, with_events)
            request = _HEADING[seat.game.id, move_time, seat.bank, catching_up] + packed
            requests.append(_REQUEST[len(request)] + request)
            outstanding.append((seat, sequence))
        batch = b"".join(requests)
        return _BATCH[len(batch)] + batch, len(requests)

    def _recall(self, seat: OpenSeat, with_events: bool) -> None:
        """A game is caught up only when it is needed, so a bot that keeps dying repeats little."""
        self._behind.remove(seat)
        playback = Playback(seat.game.table.record())
        for step in playback:
            if step.seat == seat.number:
                packed = playback.table.packed_request(seat.number, with_events)
                self._missed.append((seat, step.number, packed))
        first_time = len(self._missed) * (self._clocks.move_time + GRACE) + self._clocks.time_bank
        self._time_to_catch_up = 2 * first_time + KILL_AFTER

    def patience(self) -> float:
        """Seconds to wait for the next reply."""
        move_time = self._clocks.move_time
        if self.catching_up:
            return min(move_time + self._clocks.time_bank + KILL_AFTER, self._time_to_catch_up)
        # The bot may have gone on to any outstanding request before the slow one.
        return move_time + max([seat.bank for seat, _ in self.outstanding]) + KILL_AFTER

    def fresh(self, answers: Iterable[pb.Answer]) -> list[pb.Answer]:
        """Those to the first outstanding requests, in order. Repeats are dropped. Raises Gone."""
        fresh = []
        expected = iter(self.outstanding)
        due = next(expected, None)
        for answer in answers:
            game_id, sequence = answer.game_id, answer.sequence
            if due is not None and sequence == due[1] and game_id == due[0].game.id:
                fresh.append(answer)
                self._answered[game_id] = sequence
                due = next(expected, None)
            elif not 0 < sequence <= self._answered.get(game_id, 0):
                wanted = f"game_id {due[0].game.id}, sequence {due[1]}" if due else "nothing more"
                raise BotLost(
                    FaultKind.PROTOCOL,
                    f"It answered game_id {game_id}, sequence {sequence}; due was {wanted}.",
                )
        return fresh

    def caught_up(self, answers: int, seconds: float) -> None:
        self._time_to_catch_up -= seconds
        for _ in range(answers):
            self.outstanding.popleft()

    def suspect(self, game_id: int) -> OpenSeat:
        """Who pays for a death: the game that the bot names, if it owes an answer there, or the first."""
        seats = [seat for seat, _ in self.outstanding]
        return next((seat for seat in seats if seat.game.id == game_id), seats[0])

    def begin_again(self, without: OpenSeat | None) -> None:
        """The stream has gone. The next is told nothing of the games that the bot has forfeited."""
        unanswered = [] if self.catching_up else [seat for seat, _ in self.outstanding]
        waiting = [*unanswered, *self._decisions, *self._results]
        for queue in self.outstanding, self._decisions, self._results, self._missed:
            queue.clear()
        self._answered.clear()
        self._seats = {
            seat for seat in self._seats if seat is not without and seat.number not in seat.game.table.faults
        }
        self._behind = {seat for seat in self._seats if seat.decisions}
        for seat in waiting:
            self.call(seat)
