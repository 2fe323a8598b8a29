"""Serializes Skull King views. `doubloon.skull_king.wire` reads them on the bot's side."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from doubloon.internal.packing import cached_fields, field_headers
from doubloon.skull_king import Play, View
from doubloon.skull_king.wire import CARD_PHASES, PHASE_CODES
from doubloon.v1.skull_king_pb2 import SkullKingView

_TURN = cached_fields(SkullKingView, "phase", "seat", "leader")
_TRICKS_TAKEN = cached_fields(SkullKingView, "tricks_taken")
_ROUND = cached_fields(SkullKingView, "round", "cards_dealt", "scores", "bids", "cannonballs", "wagers")
_LEGAL_NUMBERS = cached_fields(SkullKingView, "legal_numbers")
_ABILITIES = cached_fields(SkullKingView, "drawn", "discarded", "undealt_seen")
_HAND = field_headers(SkullKingView, "hand")
_LEGAL_CARDS = field_headers(SkullKingView, "legal_cards")
_PLAYED_BY = field_headers(SkullKingView, "played_by")
_PLAYED_CARDS = field_headers(SkullKingView, "played_cards")


def _codes(cards: Iterable[Any]) -> bytes:
    return bytes([card._code for card in cards])


class SkullKingViewEncoder:
    """The `ViewEncoder` of Skull King. It joins cached fields, which is faster than building a message."""

    def __init__(self) -> None:
        # The finished tricks are in every later view of their round, so their bytes are kept.
        self._tricks: tuple[tuple[Play, ...], ...] = ()
        self._seats, self._cards = bytearray(), bytearray()

    def encode(self, view: View) -> bytes:
        if view.past_tricks is not self._tricks:
            self._cache_past_tricks(view.past_tricks)
        seats, cards = self._seats.copy(), self._cards.copy()
        for play in view.trick:
            seats.append(play.seat)
            cards.append(play.card._code)
        hand = _codes(view.hand)
        if view.phase in CARD_PHASES:
            legal = hand if view.legal_moves == view.hand else _codes(view.legal_moves)
            legal = _LEGAL_CARDS[len(legal)] + legal
        else:
            legal = _LEGAL_NUMBERS[tuple(map(int, view.legal_moves))]  # type: ignore[arg-type]
        parts = (
            _TURN[PHASE_CODES[view.phase], view.seat, view.leader],
            _TRICKS_TAKEN[view.tricks_taken],
            _ROUND[view.round, view.cards_dealt, view.scores, view.bids, view.cannonballs, view.wagers],
            _HAND[len(hand)] + hand,
            legal,
            _PLAYED_BY[len(seats)] + seats,
            _PLAYED_CARDS[len(cards)] + cards,
            _abilities(view) if view.drawn or view.undealt_seen else b"",
        )
        return b"".join(parts)

    def _cache_past_tricks(self, tricks: tuple[tuple[Play, ...], ...]) -> None:
        if tricks[: len(self._tricks)] != self._tricks:
            self._tricks, self._seats, self._cards = (), bytearray(), bytearray()
        for trick in tricks[len(self._tricks) :]:
            for play in trick:
                self._seats.append(play.seat)
                self._cards.append(play.card._code)
        self._tricks = tricks


def _abilities(view: View) -> bytes:
    return _ABILITIES[
        tuple(_codes(view.drawn)), tuple(_codes(view.discarded)), tuple(_codes(view.undealt_seen))
    ]
