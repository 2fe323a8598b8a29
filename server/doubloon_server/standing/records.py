"""Keeps a finished game in little memory, and expands it to a full record on request."""

import pickle
from typing import Any

from doubloon.internal.wire import FAULT_CODES
from doubloon.v1 import tables_pb2 as pb
from doubloon.v1.referee_pb2 import Event, Forfeited
from doubloon_rules.playback import Playback
from doubloon_server.sitting_spec import PlayedGame


class PackedGame:
    """A finished game, pickled, with its scores and places kept at hand."""

    def __init__(self, played: PlayedGame) -> None:
        self.scores = tuple(result.score for result in played.record.results)
        self.places = tuple(result.place for result in played.record.results)
        # One bytes object replaces hundreds of small objects. The pickle never leaves this process.
        self._packed = pickle.dumps(played)

    def public_events(self) -> list[Event]:
        """Replays the game and returns the events that spectators may see."""
        playback = Playback(self._unpack().record)
        for _ in playback:
            pass
        return playback.table.public_events(0)

    def to_response(self, summary: pb.TableSummary) -> pb.GetRecordResponse:
        """Returns the full record: the shuffles, moves, events, and each seat's time and fault."""
        played = self._unpack()
        record = played.record
        wire, playback = record.setup.ruleset.wire, Playback(record)
        message = pb.GetRecordResponse(table=summary, rules_version=record.setup.rules_version)
        for round_number, order in sorted(record.shuffles.items()):
            message.shuffles.add(round=round_number, order=list(order))
        for step in playback:
            view = playback.table.game.view(step.seat)
            answer: dict[str, Any] = {"sequence": step.number, wire.field: wire.write_move(view, step.move)}
            message.moves.add(seat=step.seat, by_stand_in=step.by_stand_in, answer=answer)
        message.events.extend(map(wire.write_event, playback.table.events))
        message.seats.extend(_seat_record(played, seat) for seat in range(record.setup.seats))
        return message

    def _unpack(self) -> PlayedGame:
        played: PlayedGame = pickle.loads(self._packed)
        return played


def _seat_record(played: PlayedGame, seat: int) -> pb.SeatRecord:
    seed, thinking = played.record.seeds[seat], played.thinking[seat]
    message = pb.SeatRecord(seed=seed, decisions=thinking.decisions, thinking_time=thinking.total)
    if fault := played.record.faults.get(seat):
        message.fault.CopyFrom(Forfeited(seat=seat, kind=FAULT_CODES[fault.kind], move=fault.move))
        message.fault_message = fault.message
    return message
