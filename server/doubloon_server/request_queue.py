"""Tracks the requests that one bot has yet to be sent, and those that it has yet to answer.

Decisions never share a batch with results or catch-up requests. Those are not charged to a time bank, so a
bot could think about a decision at length and report the time against them.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from doubloon.internal.faults import FaultKind
from doubloon.internal.packing import cached_fields, field_headers
from doubloon.v1 import referee_pb2 as pb
from doubloon_rules.playback import Playback
from doubloon_server.clocks import KILL_DELAY, LATENCY_ALLOWANCE, Clocks
from doubloon_server.messages import BotLost
from doubloon_server.seat import OpenSeat

MAX_BATCH_SIZE = 1024

_REQUEST_FIELDS = cached_fields(pb.Request, "game_id", "move_time", "time_bank", "catch_up")
_REQUEST_HEADER = field_headers(pb.Batch, "requests")
_BATCH_HEADER = field_headers(pb.RefereeMessage, "batch")


class RequestQueue:
    """One bot's requests, across all its open games.

    After a restart the bot must catch up: it is sent a game's earlier requests again, to rebuild its memory.
    """

    def __init__(self, clocks: Clocks) -> None:
        self.outstanding: deque[tuple[OpenSeat, int]] = deque()
        """The seat and sequence number of each request that was sent and is not yet answered."""
        self.catching_up = False
        """Whether the outstanding requests are catch-ups, all of one game, whose answers are ignored."""
        self._clocks = clocks
        self._seats: set[OpenSeat] = set()
        """The seats that the bot is still sent requests for."""
        self._decisions: deque[OpenSeat] = deque()
        self._results: deque[OpenSeat] = deque()
        self._needs_catch_up: set[OpenSeat] = set()
        """The seats that need catching up, because their earlier requests went to a stream that has ended."""
        self._catch_ups: deque[tuple[OpenSeat, int, bytes]] = deque()
        """The seat, sequence number and serialized request of each catch-up request that is not yet sent."""
        self._catch_up_budget = 0.0
        self._answered: dict[int, int] = {}
        """The last sequence number that this stream has answered, by game id."""

    @property
    def due(self) -> int:
        """Roughly how many answers the next batch would bring. Results can wait, and count as one in all."""
        return len(self.outstanding) or len(self._decisions) or min(len(self._results), 1)

    @property
    def has_decisions(self) -> bool:
        """Whether any seat has a decision that is waiting to be sent."""
        return bool(self._decisions)

    def add(self, seat: OpenSeat) -> None:
        """Registers a seat in a new game."""
        self._seats.add(seat)

    def enqueue(self, seat: OpenSeat) -> None:
        """Queues the seat's next decision, or its result if the game is over. Ignores a closed seat."""
        if seat in self._seats:
            (self._decisions if seat.game.table.game.legal_moves else self._results).append(seat)

    def close(self, seat: OpenSeat) -> None:
        """Stops sending the bot requests for this seat, which must have none queued."""
        self._seats.discard(seat)
        self._needs_catch_up.discard(seat)

    def close_waiting_seats(self) -> list[OpenSeat]:
        """Closes every seat that has a request queued, and returns those that had a decision due."""
        due = list(self._decisions)
        for seat in *due, *self._results:
            self.close(seat)
        self._decisions.clear()
        self._results.clear()
        return due

    def next_batch(self, hello: pb.Hello) -> tuple[bytes, int]:
        """Returns the next batch as a serialized RefereeMessage, and the number of requests in it.

        The batch is empty until the bot has answered every outstanding request.
        """
        if self.outstanding:
            return _BATCH_HEADER[0], 0
        requests, move_time = [], self._clocks.move_time
        max_size, with_events = min(hello.games_at_once or 1, MAX_BATCH_SIZE), not hello.ignores_events
        waiting, outstanding, behind = (
            self._decisions or self._results,
            self.outstanding,
            self._needs_catch_up,
        )
        if not self._catch_ups and waiting[0] in behind:
            self._queue_catch_up(waiting[0], with_events)
        catching_up = self.catching_up = bool(self._catch_ups)
        for _ in range(min(max_size, len(self._catch_ups or waiting))):
            if catching_up:
                seat, sequence, packed = self._catch_ups.popleft()
            elif waiting[0] in behind:
                break
            else:
                seat = waiting.popleft()
                table = seat.game.table
                sequence, packed = table.move_number, table.packed_request(seat.number, with_events)
            request = _REQUEST_FIELDS[seat.game_id, move_time, seat.bank, catching_up] + packed
            requests.append(_REQUEST_HEADER[len(request)] + request)
            outstanding.append((seat, sequence))
        batch = b"".join(requests)
        return _BATCH_HEADER[len(batch)] + batch, len(requests)

    def _queue_catch_up(self, seat: OpenSeat, with_events: bool) -> None:
        """Queues the seat's earlier requests.

        This is done only when the seat is next needed, so a bot that keeps crashing repeats little.
        """
        self._needs_catch_up.remove(seat)
        playback = Playback(seat.game.table.record())
        for step in playback:
            if step.seat == seat.number:
                packed = playback.table.packed_request(seat.number, with_events)
                self._catch_ups.append((seat, step.number, packed))
        # Catching up may take twice as long as the clocks allowed for the same moves the first time.
        moves_time = len(self._catch_ups) * (self._clocks.move_time + LATENCY_ALLOWANCE)
        self._catch_up_budget = 2 * (moves_time + self._clocks.time_bank) + KILL_DELAY

    def reply_timeout(self) -> float:
        """Returns how many seconds to wait for the next reply."""
        move_time = self._clocks.move_time
        if self.catching_up:
            return min(move_time + self._clocks.time_bank + KILL_DELAY, self._catch_up_budget)
        # The bot may be thinking about any outstanding request, so the largest bank applies.
        return move_time + max([seat.bank for seat, _ in self.outstanding]) + KILL_DELAY

    def new_answers(self, answers: Iterable[pb.Answer]) -> list[pb.Answer]:
        """Returns the answers that match the first outstanding requests, in order, and drops repeated ones.

        Raises BotLost for an answer that is neither the next one due nor a repeat.
        """
        accepted = []
        expected = iter(self.outstanding)
        due = next(expected, None)
        for answer in answers:
            game_id, sequence = answer.game_id, answer.sequence
            if due is not None and sequence == due[1] and game_id == due[0].game_id:
                accepted.append(answer)
                self._answered[game_id] = sequence
                due = next(expected, None)
            elif not 0 < sequence <= self._answered.get(game_id, 0):
                wanted = f"game_id {due[0].game_id}, sequence {due[1]}" if due else "nothing more"
                answered = f"game_id {game_id}, sequence {sequence}"
                raise BotLost(FaultKind.PROTOCOL, f"It answered {answered}, but {wanted} was due.")
        return accepted

    def record_catch_up(self, answers: int, seconds: float) -> None:
        """Records that the bot answered this many catch-up requests, and took `seconds` to do so."""
        self._catch_up_budget -= seconds
        for _ in range(answers):
            self.outstanding.popleft()

    def seat_to_blame(self, game_id: int) -> OpenSeat:
        """Returns the seat whose game is forfeited when the bot's process or stream is lost.

        That is its seat in `game_id` if it owes an answer there, and otherwise the first seat that owes one.
        """
        seats = [seat for seat, _ in self.outstanding]
        return next((seat for seat in seats if seat.game_id == game_id), seats[0])

    def reset_for_new_stream(self, without: OpenSeat | None) -> None:
        """Queues the unanswered requests again, after the bot's stream has ended.

        The next stream is sent nothing about the seat `without`, or about games that the bot has forfeited.
        """
        unanswered = [] if self.catching_up else [seat for seat, _ in self.outstanding]
        waiting = [*unanswered, *self._decisions, *self._results]
        for queue in self.outstanding, self._decisions, self._results, self._catch_ups:
            queue.clear()
        self._answered.clear()
        self._seats = {
            seat for seat in self._seats if seat is not without and seat.number not in seat.game.table.faults
        }
        self._needs_catch_up = {seat for seat in self._seats if seat.decisions}
        for seat in waiting:
            self.enqueue(seat)
