"""Properties that every registered game must have, at every seat count and with all rule combinations."""

import pickle
from dataclasses import replace
from random import Random

import pytest

from doubloon.internal.view import assemble
from doubloon.v1 import referee_pb2 as pb
from doubloon_rules import IllegalMove
from doubloon_rules.game import first_deal
from doubloon_rules.playback import Playback
from doubloon_rules.registry import GAMES
from doubloon_rules.table import Table
from tests.rules.tables import (
    GAMES_AND_SEATS,
    every_setup,
    game_test_module,
    played_at_random,
    usual_setup,
    with_all_variants,
)

MAX_MOVES = 5000
MIN_GAMES = 6

every_table = pytest.mark.parametrize(("game", "seats"), GAMES_AND_SEATS)


def setups(game, seats):
    """Returns pairs of a seed and a setup, with each combination of rules at least once."""
    found = list(every_setup(game, seats))
    return enumerate(found * -(-MIN_GAMES // len(found)), 1000 * seats)


def positions(game, seats):
    """Yields the table before each move of some random games, and at the end of each."""
    for seed, setup in setups(game, seats):
        table, random = Table(setup, first_deal(seed)), Random(seed)
        yield table
        while not table.game.over:
            assert table.move_number < MAX_MOVES
            table.apply_move(random.choice(table.game.legal_moves))
            yield table


def all_views(game):
    return [game.view(seat) for seat in range(game.seats)]


@pytest.mark.parametrize("game", GAMES)
def test_every_seat_count_has_at_least_one_setup_to_test(game):
    assert all(any(every_setup(game, seats)) for seats in GAMES[game].seat_counts)


@every_table
def test_a_game_ends_and_its_cards_are_conserved(game, seats):
    conserved = game_test_module(game).cards_are_conserved
    for table in positions(game, seats):
        assert conserved(table)


@every_table
def test_a_move_is_accepted_exactly_when_it_was_listed(game, seats):
    random, offers = Random(seats), [*game_test_module(game).EVERY_MOVE, None, "pass"]
    for table in positions(game, seats):
        legal, before = table.game.legal_moves, vars(table.game).copy()
        assert list(legal) == sorted(set(legal))
        assert len(set(bytes(map(table.setup.ruleset.move_code, legal)))) == len(legal)
        assert len(set(map(table.setup.ruleset.move_name, legal))) == len(legal)
        for move in legal:
            table.game.copy().apply(move)
        for move in offers if random.random() < 0.02 else random.sample(offers, 2):
            if move not in legal:
                try:
                    table.apply_move(move)
                except IllegalMove:
                    continue
                pytest.fail(f"{move!r} was accepted, but the list was {legal}")
        assert vars(table.game) == before


@every_table
def test_a_record_plays_back_to_the_same_game(game, seats):
    for seed, setup in setups(game, seats):
        table = played_at_random(setup, seed, forfeits=[seed % 40])
        playback = Playback(table.record())
        assert [step.number for step in playback] == list(range(1, table.move_number))
        assert (playback.table.record(), playback.table.events) == (table.record(), table.events)


@every_table
def test_a_copy_is_independent_and_has_the_same_future(game, seats):
    for seed, setup in setups(game, seats):
        table, random = Table(setup, first_deal(seed)), Random(seed)
        for _ in range(random.randrange(5 * seats)):
            if not table.game.over:
                table.apply_move(random.choice(table.game.legal_moves))
        before, clone, moves = (all_views(table.game), table.events.copy()), table.game.copy(), []
        while not clone.over:
            moves.append(random.choice(clone.legal_moves))
            clone.apply(moves[-1])
        assert (all_views(table.game), table.events) == before
        for move in moves:
            table.apply_move(move)
        assert all_views(table.game) == all_views(clone)


@every_table
def test_rules_views_moves_and_events_survive_the_wire(game, seats):
    wire = GAMES[game].wire
    for table in positions(game, seats):
        if table.game.over:
            assert wire.read_rules(getattr(table.setup.welcome(), wire.field)) == table.setup.rules
            sent = [wire.write_event(event).SerializeToString() for event in table.events]
            assert [wire.read_event(pb.Event.FromString(event)) for event in sent] == table.events
            continue
        view = table.game.view(table.game.turn)
        sent = table.packed_request(view.seat, with_events=False)
        known = {"seats": seats, "rules": view.rules}
        read = assemble(
            wire.lazy_view, {"_message": getattr(pb.Request.FromString(sent), wire.field), **known}
        )
        for name in vars(view).keys() - {"move_time", "time_bank"}:
            assert getattr(read, name) == getattr(view, name)
        move = view.legal_moves[table.move_number % len(view.legal_moves)]
        assert table.read_move(pb.Answer(**{wire.field: wire.write_move(view, move)})) == move


@pytest.mark.parametrize("game", GAMES)
def test_games_and_views_can_be_pickled_and_views_hashed(game):
    table = played_at_random(usual_setup(game), seed=1)
    playback = Playback(table.record())
    for step in playback:
        playback.table.request(step.seat)
        view = playback.table.game.view(step.seat)
        assert pickle.loads(pickle.dumps(view)) in {view}
    simulated = GAMES[game].game(seed=1)
    clone = pickle.loads(pickle.dumps(simulated))
    for step in Playback(table.record()):
        clone.apply(pickle.loads(pickle.dumps(step.move)))
    assert clone.scores == table.game.scores


@every_table
def test_a_sample_looks_the_same_to_its_seat_and_can_be_played_out(game, seats):
    random = Random(seats)
    playback = Playback(played_at_random(with_all_variants(game, seats), seed=seats).record())
    for step in playback:
        view = playback.table.game.view(step.seat)
        guess = GAMES[game].game.sample(view, random)
        assert guess.view(step.seat) == view
    while not guess.over:
        guess.apply(random.choice(guess.legal_moves))


@pytest.mark.parametrize("game", GAMES)
def test_a_view_s_key_leaves_out_only_the_clocks(game):
    played = Table(usual_setup(game), first_deal(1)).game
    view = played.view(0)
    with_other_clocks = replace(view, move_time=2.0, time_bank=0.5)
    assert view != with_other_clocks and {view.key: "found"}[with_other_clocks.key] == "found"
    assert len({view.key, played.view(1).key, replace(view, round=2).key}) == 3
