"""Serializes Skull views. `doubloon.skull.wire` reads them on the bot's side."""

from __future__ import annotations

from typing import Any

from doubloon.internal.packing import cached_fields, converted_fields, field_headers
from doubloon.skull import Bid, Call, Card, Discard, Flip, Move, Pass, PastRound, Place, Turned, View
from doubloon.skull.wire import PHASE_CODES
from doubloon.v1.skull_pb2 import SkullPastRound, SkullView


def _calls(calls: tuple[Call, ...]) -> dict[str, Any]:
    return {"called_by": [call.seat for call in calls], "calls": [call.number for call in calls]}


def _turned(turned: tuple[Turned, ...]) -> dict[str, Any]:
    return {"turned_from": [seat for seat, _ in turned], "turned_cards": [card._code for _, card in turned]}


def _own_cards(piles: tuple[tuple[Card, ...], tuple[Card, ...]]) -> dict[str, Any]:
    hand, stack = piles
    return {"hand": [card._code for card in hand], "my_stack": [card._code for card in stack]}


def _legal_moves(moves: tuple[Move, ...]) -> dict[str, Any]:
    return {
        "legal_places": [move.card._code for move in moves if isinstance(move, Place)],
        "legal_bids": [move.number for move in moves if isinstance(move, Bid)],
        "legal_pass": Pass() in moves,
        "legal_flips": [move.seat for move in moves if isinstance(move, Flip)],
        "legal_discards": [move.card._code for move in moves if isinstance(move, Discard)],
    }


_TURN = cached_fields(SkullView, "phase", "seat", "starter", "stack_sizes")
_ROUND = cached_fields(SkullView, "round", "cards_owned", "scores")
_OWN_CARDS = converted_fields(SkullView, _own_cards)
_LEGAL_MOVES = converted_fields(SkullView, _legal_moves)
_CALLS = converted_fields(SkullView, _calls)
_TURNED = converted_fields(SkullView, _turned)
_PAST_ROUND = field_headers(SkullView, "past_rounds")
_PAST_TABLE = cached_fields(SkullPastRound, "starter", "stack_sizes")
_PAST_CALLS = converted_fields(SkullPastRound, _calls)
_PAST_TURNED = converted_fields(SkullPastRound, _turned)


def _past_round(past: PastRound) -> bytes:
    body = _PAST_TABLE[past.starter, past.stack_sizes] + _PAST_CALLS[past.calls] + _PAST_TURNED[past.turned]
    return _PAST_ROUND[len(body)] + body


class SkullViewEncoder:
    """The `ViewEncoder` of Skull. It joins cached fields, which is faster than building a message."""

    def __init__(self) -> None:
        # The finished rounds are in every later view of the game, so their bytes are kept.
        self._encoded_rounds = 0
        self._past_bytes = b""

    def encode(self, view: View) -> bytes:
        while self._encoded_rounds < len(view.past_rounds):
            self._past_bytes += _past_round(view.past_rounds[self._encoded_rounds])
            self._encoded_rounds += 1
        parts = (
            _TURN[PHASE_CODES[view.phase], view.seat, view.starter, view.stack_sizes],
            _ROUND[view.round, view.cards_owned, view.scores],
            _OWN_CARDS[view.hand, view.my_stack],
            _LEGAL_MOVES[view.legal_moves],
            _CALLS[view.calls],
            _TURNED[view.turned],
            self._past_bytes,
        )
        return b"".join(parts)
