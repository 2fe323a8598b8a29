"""Converts Skull King's rules, views and moves to and from protobuf messages."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from typing import Any

from doubloon.internal.faults import IllegalMove
from doubloon.internal.view import lazy_view_type
from doubloon.internal.wire import Wire, bad_return_error, whole_number
from doubloon.skull_king._cards import CARDS, Card, Play
from doubloon.skull_king._view import Move, Phase, Rules, View
from doubloon.v1 import skull_king_pb2 as pb

_PHASES = {pb.SkullKingPhase.Value(f"SKULL_KING_PHASE_{p.name}"): p for p in Phase if p is not Phase.OVER}
PHASE_CODES: dict[Phase, int] = {phase: code for code, phase in _PHASES.items()}
CARD_PHASES = frozenset({Phase.PLAY, Phase.DISCARD})
# With two seats, Graybeard plays the third card.
_MIN_TRICK_SIZE = 3
# Every possible play is created once, and is looked up as PLAYS[seat][card._code].
PLAYS = tuple({code: Play(seat, card) for code, card in CARDS.items()} for seat in range(8))


def _cards(codes: Sequence[int]) -> tuple[Card, ...]:
    return tuple(map(CARDS.__getitem__, codes[:]))


def _legal_moves(view: Any) -> tuple[Move, ...]:
    if view.phase in CARD_PHASES:
        return _cards(view._message.legal_cards)
    numbers = view._message.legal_numbers[:]
    return tuple(map(bool, numbers) if view.phase is Phase.CANNONBALL else numbers)


def _trick(view: Any) -> tuple[Play, ...]:
    seats, codes = view._message.played_by, view._message.played_cards
    start = len(codes) - len(codes) % max(view.seats, _MIN_TRICK_SIZE)
    return tuple(map(Play, seats[start:], _cards(codes[start:])))


def _past_tricks(view: Any) -> tuple[tuple[Play, ...], ...]:
    plays = tuple(map(Play, view._message.played_by[:], _cards(view._message.played_cards)))
    size = max(view.seats, _MIN_TRICK_SIZE)
    return tuple(plays[end - size : end] for end in range(size, len(plays) + 1, size))


class SkullKingWire(Wire):
    """Converts Skull King's Python objects to and from the messages in skull_king.proto."""

    game = "skull-king"
    field = "skull_king"
    cards = CARDS
    lazy_view = lazy_view_type(
        View,
        phase=lambda view: _PHASES[view._message.phase],
        cards_dealt=lambda view: view._message.cards_dealt,
        hand=lambda view: _cards(view._message.hand),
        legal_moves=_legal_moves,
        leader=lambda view: view._message.leader,
        bids=lambda view: tuple(view._message.bids[:]),
        tricks_taken=lambda view: tuple(view._message.tricks_taken[:]),
        trick=_trick,
        past_tricks=_past_tricks,
        cannonballs=lambda view: tuple(view._message.cannonballs[:]),
        wagers=lambda view: tuple(view._message.wagers[:]),
        drawn=lambda view: _cards(view._message.drawn),
        discarded=lambda view: _cards(view._message.discarded),
        undealt_seen=lambda view: _cards(view._message.undealt_seen),
    )

    def write_rules(self, rules: Rules) -> pb.SkullKingRules:
        values: dict[str, Any] = asdict(rules) | {"scoring": f"SKULL_KING_SCORING_{rules.scoring.upper()}"}
        return pb.SkullKingRules(**values)

    def read_rules(self, message: pb.SkullKingRules) -> Rules:
        values = {field.name: getattr(message, field.name) for field in fields(Rules)}
        values["scoring"] = "rascal" if message.scoring == pb.SKULL_KING_SCORING_RASCAL else "classic"
        values["rounds"] = tuple(message.rounds) or Rules.rounds
        return Rules(**values)

    def write_move(self, view: View, move: Any) -> dict[str, Any]:
        method = view.phase._value_
        if method in CARD_PHASES:
            if isinstance(move, Card):
                return {method: move._code}
            advice = "Return one of view.legal_cards."
            if isinstance(move, str):
                with suppress(ValueError):
                    advice = f"Return the card and not its name: {Card(move)!r}, or one of view.legal_cards."
            raise bad_return_error(method, move, advice)
        if method == "cannonball":
            if type(move).__name__ in ("bool", "bool_") or whole_number(move) in (0, 1):
                return {method: bool(move)}
            raise bad_return_error(method, move, "Return True or False.")
        number = whole_number(move)
        if number is None:
            choices = ", ".join(map(str, view.legal_moves))
            hint = " Use round(...) or //." if isinstance(move, float) else ""
            raise bad_return_error(method, move, f"Return a whole number: one of {choices}.{hint}")
        return {method: number}

    def read_move(self, phase: Phase, message: pb.SkullKingMove) -> Any:
        case = message.WhichOneof("move")
        if case is None or case != phase:
            found = f"`{case}`" if case else "no move"
            raise IllegalMove(f"The answer holds {found}, where `{phase}` was asked for.")
        value = getattr(message, case)
        return self.read_card(value) if phase in CARD_PHASES else value


WIRE = SkullKingWire()
