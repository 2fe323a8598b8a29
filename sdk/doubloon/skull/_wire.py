"""Skull on the wire."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from doubloon._bot import IllegalMove
from doubloon._view import lazy
from doubloon._wire import Wire, not_a_move, whole_number
from doubloon.skull._moves import (
    BIDS,
    DISCARDS,
    FLIPS,
    PASS,
    PLACES,
    Bid,
    Card,
    Discard,
    Flip,
    Move,
    Pass,
    Place,
)
from doubloon.skull._view import Call, PastRound, Phase, Rules, Turned, View
from doubloon.v1 import skull_pb2 as pb

_CARDS = {card._code: card for card in Card}
_PHASE_CODES: dict[Phase, int] = {
    p: pb.SkullPhase.Value(f"SKULL_PHASE_{p.name}") for p in Phase if p is not Phase.OVER
}
_PHASES = {code: phase for phase, code in _PHASE_CODES.items()}


def _cards(codes: Iterable[int]) -> tuple[Card, ...]:
    return tuple(map(_CARDS.__getitem__, codes))


def _calls(message: pb.SkullView | pb.SkullPastRound) -> tuple[Call, ...]:
    return tuple(map(Call, message.called_by, message.calls))


def _turned(message: pb.SkullView | pb.SkullPastRound) -> tuple[Turned, ...]:
    return tuple(map(Turned, message.turned_from, _cards(message.turned_cards)))


def _past_rounds(view: Any) -> tuple[PastRound, ...]:
    return tuple(
        PastRound(past.starter, tuple(past.stack_sizes), _calls(past), _turned(past))
        for past in view._message.past_rounds
    )


def _legal_moves(view: Any) -> tuple[Move, ...]:
    message = view._message
    if view.phase is Phase.FLIP:
        return tuple([FLIPS[seat] for seat in message.legal_flips])
    if view.phase is Phase.DISCARD:
        return tuple([DISCARDS[card] for card in _cards(message.legal_discards)])
    moves: list[Move] = [PLACES[card] for card in _cards(message.legal_places)]
    moves += [BIDS[number] for number in message.legal_bids]
    return (*moves, PASS) if message.legal_pass else tuple(moves)


def _write_table(seen: View | PastRound) -> dict[str, Any]:
    fields: dict[str, Any] = {"starter": seen.starter, "stack_sizes": seen.stack_sizes}
    if seen.calls:
        fields["called_by"], fields["calls"] = zip(*seen.calls, strict=True)
    if seen.turned:
        fields["turned_from"] = [turned.seat for turned in seen.turned]
        fields["turned_cards"] = [turned.card._code for turned in seen.turned]
    return fields


def _write_past_round(past: PastRound) -> pb.SkullPastRound:
    # A finished round is in every later request of its game, so its message is kept with it.
    kept = vars(past)
    if "_message" not in kept:
        kept["_message"] = pb.SkullPastRound(**_write_table(past))
    message: pb.SkullPastRound = kept["_message"]
    return message


def _write_legal_moves(moves: Sequence[Move], fields: dict[str, Any]) -> None:
    for move in moves:
        if type(move) is Bid:
            fields.setdefault("legal_bids", []).append(move.number)
        elif type(move) is Place:
            fields.setdefault("legal_places", []).append(move.card._code)
        elif type(move) is Flip:
            fields.setdefault("legal_flips", []).append(move.seat)
        elif type(move) is Discard:
            fields.setdefault("legal_discards", []).append(move.card._code)
        else:
            fields["legal_pass"] = True


class SkullWire(Wire):
    game = "skull"
    field = "skull"
    cards = _CARDS
    lazy_view = lazy(
        View,
        {
            "phase": lambda view: _PHASES[view._message.phase],
            "starter": lambda view: view._message.starter,
            "hand": lambda view: _cards(view._message.hand),
            "legal_moves": _legal_moves,
            "my_stack": lambda view: _cards(view._message.my_stack),
            "stack_sizes": lambda view: tuple(view._message.stack_sizes),
            "cards_owned": lambda view: tuple(view._message.cards_owned),
            "calls": lambda view: _calls(view._message),
            "turned": lambda view: _turned(view._message),
            "past_rounds": _past_rounds,
        },
    )

    def write_rules(self, rules: Rules) -> pb.SkullRules:
        return pb.SkullRules()

    def read_rules(self, message: pb.SkullRules) -> Rules:
        return Rules()

    def write_view(self, view: View) -> dict[str, Any]:
        fields = {
            "phase": _PHASE_CODES[view.phase],
            "seat": view.seat,
            "round": view.round,
            "hand": [card._code for card in view.hand],
            "my_stack": [card._code for card in view.my_stack],
            "cards_owned": view.cards_owned,
            "scores": view.scores,
            "past_rounds": [_write_past_round(past) for past in view.past_rounds],
            **_write_table(view),
        }
        _write_legal_moves(view.legal_moves, fields)
        return fields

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
        raise not_a_move(
            "move", move, f"Return one of view.legal_moves: {', '.join(map(repr, view.legal_moves))}."
        )

    def read_move(self, phase: Phase, message: pb.SkullMove) -> Move:
        match message.WhichOneof("move"):
            case "place":
                return PLACES[self.read_card(message.place)]
            case "bid":
                return BIDS[message.bid] if 0 <= message.bid < len(BIDS) else Bid(message.bid)
            case "pass_bidding":
                return PASS
            case "flip":
                return Flip(message.flip)
            case "discard":
                return DISCARDS[self.read_card(message.discard)]
        raise IllegalMove("The answer holds no move.")


WIRE = SkullWire()
