"""Redeals all that a seat cannot know, at each point of a game, and checks that it is sent the same bytes."""

from dataclasses import replace
from random import Random
from typing import Any, NamedTuple
from zlib import crc32

import pytest

from doubloon import skull, skull_king
from doubloon.internal.events import Forfeited
from doubloon.internal.faults import FaultKind
from doubloon.v1 import referee_pb2 as pb
from doubloon_rules import IllegalMove
from doubloon_rules.game import first_deal
from doubloon_rules.registry import GAMES
from doubloon_rules.skull import Game as Skull
from doubloon_rules.skull_king import Game as SkullKing
from doubloon_rules.table import Table
from doubloon_server.lines.writer import LineWriter
from tests.rules.tables import GAMES_AND_SEATS, game_test_module, usual_setup, with_all_variants


class Leak(AssertionError):
    pass


class Turn(NamedTuple):
    seat: int
    round: int
    phase: Any
    move: Any
    forfeits: bool


class RedealtRandomness:
    """Returns the given shuffles and the viewer's own seed, and takes everything else from another deal."""

    def __init__(self, shuffles, viewer, seed):
        self._shuffles, self._seeds, self._deal = shuffles, {viewer: seed}, first_deal(-1)

    def shuffle(self, round_number, size):
        return self._shuffles.get(round_number) or self._deal.shuffle(round_number, size)

    def seat_seed(self, seat):
        return self._seeds.get(seat) or self._deal.seat_seed(seat)


class RecordingTable:
    """A table that keeps every byte that one of its seats has been sent."""

    def __init__(self, setup, randomness, viewer):
        self.table, self._viewer = Table(setup, randomness), viewer
        self._wrong_moves = [None, *game_test_module(setup.game).WRONG_MOVES]
        self._writer = LineWriter(setup)
        self._sent = [setup.welcome().SerializeToString(), self._writer.settings({})]

    def apply(self, move, forfeits):
        table = self.table
        if table.game.turn == self._viewer:
            self._sent.append(table.packed_request(self._viewer, with_events=True))
            wrong = self._wrong_moves[table.move_number % len(self._wrong_moves)]
            if wrong not in table.game.legal_moves:
                self._sent.append(self._error_for(wrong).encode())
        if forfeits:
            # A fault's message can give the seat's hand away.
            table.forfeit(
                FaultKind.ILLEGAL, f"{self._error_for(None)} {table.game.view(table.game.turn).hand}"
            )
        table.apply_move(move)

    def sent(self):
        """Returns all that was sent, plus the request that the seat would get now, even out of turn.

        That request is also given as the text of the line protocol.
        """
        packed, writer = self.table.packed_request(self._viewer, with_events=True), self._writer
        request = pb.Request.FromString(packed)
        return [*self._sent, packed, writer.request(request, writer.legal_moves(writer.view(request)))]

    def _error_for(self, move):
        try:
            self.table.apply_move(move)
        except IllegalMove as refusal:
            return str(refusal)
        raise AssertionError(f"{move!r} was accepted")


def check_secrecy(setup, seed, every=1):
    random, viewer = Random(seed), seed % setup.seats
    real, turns = RecordingTable(setup, first_deal(seed), viewer), []
    game, redeal = real.table.game, game_test_module(setup.game, "redeal").redeal
    while True:
        if game.over or (seed + len(turns)) % every == 0:
            shuffles, moves = redeal(real.table, turns, viewer, random)
            redealt = RecordingTable(
                setup, RedealtRandomness(shuffles, viewer, first_deal(seed).seat_seed(viewer)), viewer
            )
            for turn, move in zip(turns, moves, strict=True):
                redealt.apply(move, turn.forfeits)
            if redealt.sent() != real.sent():
                raise Leak(
                    f"Seat {viewer} can tell two games apart after {len(turns)} moves, on seed {seed}."
                )
        if game.over:
            return
        forfeits = game.turn not in real.table.faults and random.random() < 0.03
        turns.append(Turn(game.turn, game.round, game.phase, random.choice(game.legal_moves), forfeits))
        real.apply(turns[-1].move, forfeits)


@pytest.mark.parametrize(("game", "seats"), GAMES_AND_SEATS)
def test_at_no_point_can_a_seat_tell_the_game_from_one_with_other_hidden_cards(game, seats):
    for seed in range(max(1, 24 // seats - 3)):
        check_secrecy(with_all_variants(game, seats), 100 * seats + seed)


@pytest.mark.parametrize("seats", [2, 3, 4, 8])
def test_nothing_leaks_from_long_hands_in_which_most_abilities_act(seats):
    for seed in range(12):
        check_secrecy(with_all_variants("skull-king", seats, rounds=[10, 10]), seed, every=4 * seats + 1)


@pytest.mark.parametrize("game", GAMES)
def test_nothing_leaks_from_the_base_game(game):
    check_secrecy(usual_setup(game), seed=1, every=7)


def assert_caught(game, seats=3):
    # Most abilities act only in a long hand.
    changes = {"rounds": [9]} if game == "skull-king" else {}
    with pytest.raises(Leak):
        for seed in range(100):
            check_secrecy(with_all_variants(game, seats, **changes), seed, every=4)


@pytest.mark.parametrize(
    ("game", "event"),
    [
        ("skull-king", skull_king.HandDealt),
        ("skull-king", skull_king.CardsDrawn),
        ("skull-king", skull_king.CardDiscarded),
        ("skull-king", skull_king.UndealtSeen),
        ("skull", skull.LostCardSeen),
    ],
)
def test_a_private_event_that_is_told_to_all_is_caught(game, event, monkeypatch):
    monkeypatch.setattr(event, "_private", False)
    assert_caught(game)


def sealed(game, phase):
    return game._sealed if game.phase == phase else ()


SKULL_KING_LEAKS = {
    "a rival's hand": lambda game, view: {"undealt_seen": game._hands[view.seat - 1][:1]},
    "the next undealt card": lambda game, view: {"undealt_seen": game._undealt[:1]},
    "sealed bids": lambda game, view: {"bids": view.bids or sealed(game, "bid")},
    "sealed cannonballs": lambda game, view: {"cannonballs": view.cannonballs or sealed(game, "cannonball")},
    "Bendt's draw": lambda game, view: {"drawn": game._drawn},
    "Bendt's discards": lambda game, view: {"undealt_seen": game._discarded},
    "Juanita's sight": lambda game, view: {"undealt_seen": game._undealt_seen},
    "Juanita's order": lambda game, view: {"undealt_seen": view.undealt_seen and game._undealt},
    "the legal moves of another": lambda game, view: {"legal_moves": game.legal_moves},
}
SKULL_LEAKS = {
    "a face-down card": lambda game, view: {"my_stack": game._stacks[view.seat - 1][:1]},
    "whether a skull was lost": lambda game, view: {"hand": game._owned[view.seat - 1][-1:]},
}


def inject_leak(monkeypatch, game_type, leak):
    real_view = game_type.view
    monkeypatch.setattr(
        game_type, "view", lambda game, seat: replace(view := real_view(game, seat), **leak(game, view))
    )


@pytest.mark.parametrize("leak", SKULL_KING_LEAKS)
def test_a_leak_in_skull_kings_view_is_caught(leak, monkeypatch):
    inject_leak(monkeypatch, SkullKing, SKULL_KING_LEAKS[leak])
    assert_caught("skull-king")


def test_a_glimpse_of_graybeards_pile_is_caught(monkeypatch):
    inject_leak(monkeypatch, SkullKing, lambda game, view: {"undealt_seen": game._hands[2][:1]})
    assert_caught("skull-king", seats=2)


@pytest.mark.parametrize("leak", SKULL_LEAKS)
def test_a_leak_in_skulls_view_is_caught(leak, monkeypatch):
    inject_leak(monkeypatch, Skull, SKULL_LEAKS[leak])
    assert_caught("skull")


def test_a_refusal_that_says_where_a_card_is_is_caught(monkeypatch):
    monkeypatch.setattr(
        SkullKing, "_explain_illegal", lambda game, move: f"Undealt: {move in game._undealt}."
    )
    assert_caught("skull-king")


@pytest.mark.parametrize("game", GAMES)
def test_a_trace_of_another_seats_fault_message_is_caught(game, monkeypatch):
    def forfeit(table, kind, message):
        table._event_log.append((Forfeited, table.game.turn, kind, crc32(message.encode())))

    monkeypatch.setattr(Table, "forfeit", forfeit)
    assert_caught(game, GAMES[game].default_seats(3))
