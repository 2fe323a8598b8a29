"""Converts Skull's rules, views and moves to and from protobuf messages."""

from collections.abc import Sequence
from typing import Any

from doubloon.internal.faults import IllegalMove
from doubloon.internal.view import lazy_view_type
from doubloon.internal.wire import Wire, bad_return_error, whole_number
from doubloon.skull._moves import Bid, Card, Discard, Flip, Move, Pass, Place
from doubloon.skull._view import Call, PastRound, Phase, Rules, Turned, View
from doubloon.v1 import skull_pb2 as pb

_CARDS = {card._code: card for card in Card}
_PHASES = {pb.SkullPhase.Value(f"SKULL_PHASE_{p.name}"): p for p in Phase if p is not Phase.OVER}
PHASE_CODES: dict[Phase, int] = {phase: code for code, phase in _PHASES.items()}

# Every move that can ever be legal is created once. Eight seats can have 32 cards on the table.
PLACES = {card: Place(card) for card in Card}
BIDS = tuple(Bid(number) for number in range(33))
PASS = Pass()
FLIPS = tuple(Flip(seat) for seat in range(8))
DISCARDS = {card: Discard(card) for card in Card}


def _cards(codes: Sequence[int]) -> tuple[Card, ...]:
    return tuple(map(_CARDS.__getitem__, codes[:]))


def _calls(message: pb.SkullView | pb.SkullPastRound) -> tuple[Call, ...]:
    return tuple(map(Call, message.called_by[:], message.calls[:]))


def _turned(message: pb.SkullView | pb.SkullPastRound) -> tuple[Turned, ...]:
    return tuple(map(Turned, message.turned_from[:], _cards(message.turned_cards)))


def _past_rounds(view: Any) -> tuple[PastRound, ...]:
    return tuple(
        PastRound(past.starter, tuple(past.stack_sizes[:]), _calls(past), _turned(past))
        for past in view._message.past_rounds
    )


def _legal_moves(view: Any) -> tuple[Move, ...]:
    message = view._message
    phase = message.phase
    if phase == pb.SKULL_PHASE_FLIP:
        return tuple([FLIPS[seat] for seat in message.legal_flips[:]])
    if phase == pb.SKULL_PHASE_DISCARD:
        return tuple([DISCARDS[_CARDS[code]] for code in message.legal_discards[:]])
    moves: list[Move] = [PLACES[_CARDS[code]] for code in message.legal_places[:]]
    moves += [BIDS[number] for number in message.legal_bids[:]]
    return (*moves, PASS) if message.legal_pass else tuple(moves)


class SkullWire(Wire):
    """Converts Skull's Python objects to and from the messages in skull.proto."""

    game = "skull"
    field = "skull"
    cards = _CARDS
    lazy_view = lazy_view_type(
        View,
        phase=lambda view: _PHASES[view._message.phase],
        starter=lambda view: view._message.starter,
        hand=lambda view: _cards(view._message.hand),
        legal_moves=_legal_moves,
        my_stack=lambda view: _cards(view._message.my_stack),
        stack_sizes=lambda view: tuple(view._message.stack_sizes[:]),
        cards_owned=lambda view: tuple(view._message.cards_owned[:]),
        calls=lambda view: _calls(view._message),
        turned=lambda view: _turned(view._message),
        past_rounds=_past_rounds,
    )

    def write_rules(self, rules: Rules) -> pb.SkullRules:
        return pb.SkullRules()

    def read_rules(self, message: pb.SkullRules) -> Rules:
        return Rules()

    def write_move(self, view: View, move: Any) -> dict[str, Any]:
        if isinstance(move, Place) and isinstance(move.card, Card):
            return {"place": move.card._code}
        if isinstance(move, Bid) and (number := whole_number(move.number)) is not None:
            return {"bid": number}
        if isinstance(move, Pass):
            return {"pass_bidding": {}}
        if isinstance(move, Flip) and (seat := whole_number(move.seat)) is not None:
            return {"flip": seat}
        if isinstance(move, Discard) and isinstance(move.card, Card):
            return {"discard": move.card._code}
        choices = ", ".join(map(repr, view.legal_moves))
        raise bad_return_error("move", move, f"Return one of view.legal_moves: {choices}.")

    def read_move(self, phase: Phase, message: pb.SkullMove) -> Move:
        match message.WhichOneof("move"):
            case "place":
                return PLACES[self.read_card(message.place)]
            case "bid":
                return BIDS[message.bid] if 0 <= message.bid < len(BIDS) else Bid(message.bid)
            case "pass_bidding":
                return PASS
            case "flip":
                return FLIPS[message.flip] if 0 <= message.flip < len(FLIPS) else Flip(message.flip)
            case "discard":
                return DISCARDS[self.read_card(message.discard)]
        raise IllegalMove("The answer holds no move.")


WIRE = SkullWire()
