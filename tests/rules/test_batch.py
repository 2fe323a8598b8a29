"""Holds each game's Batch to its Game, move by move."""

from importlib import import_module
from random import Random

import numpy as np
import pytest
from scipy.stats import chisquare

from doubloon_rules import IllegalMove
from doubloon_rules.registry import GAMES
from tests.rules.tables import GAMES_AND_SEATS, every_setup, usual_setup, with_all_variants

WITH_BATCH = ["skull-king", "skull"]
every_game = pytest.mark.parametrize("game", WITH_BATCH)
every_table = pytest.mark.parametrize(
    ("game", "seats"),
    [
        pytest.param(game, seats, marks=[] if seats in (2, 4) else pytest.mark.slow)
        for game, seats in GAMES_AND_SEATS
        if game in WITH_BATCH
    ],
)


def module_of(game):
    return import_module(f"doubloon_rules.{GAMES[game].wire.field}.batch")


def new_batch(setup, size, seed=1):
    return module_of(setup.game).Batch(size, setup.seats, seed=seed, rules=setup.rules)


def play_side_by_side(module, batch, rng, steps=10_000):
    """Makes the same random moves in a batch and in its Games, and compares them before each."""
    games = [batch.game(row) for row in range(len(batch))]
    for _ in range(steps):
        views = [game.view(game.turn) for game in games]
        assert [module.PHASES[phase] for phase in batch.phase] == [game.phase for game in games]
        assert batch.turn.tolist() == [game.turn for game in games]
        assert batch.round.tolist() == [game.round for game in games]
        assert batch.scores.tolist() == [list(game.scores) for game in games]
        assert batch.over.tolist() == [game.over for game in games]
        assert np.array_equal(batch.observe(), [module.encode(view) for view in views])
        actions = module.random_actions(batch.legal, rng)
        for game, view, legal, action in zip(games, views, batch.legal, actions, strict=True):
            moves = {module.action_of(view, move): move for move in view.legal_moves}
            assert legal.nonzero()[0].tolist() == sorted(moves)
            if moves:
                game.apply(moves[action])
        if batch.over.all():
            break
        batch.apply(actions)
    return games


@every_table
def test_a_batch_plays_as_its_games_do(game, seats):
    rng = np.random.default_rng(seats)
    for setup in dict.fromkeys([with_all_variants(game, seats), next(every_setup(game, seats))]):
        batch = new_batch(setup, 12, seats)
        games = play_side_by_side(module_of(game), batch, rng)
        assert batch.over.all() and batch.game(-1).view(0) == games[-1].view(0)


@pytest.mark.slow
@pytest.mark.parametrize("seats", [3, 4, 5])
def test_a_batch_plays_as_its_games_do_under_every_combination_of_variants(seats):
    """Each combination is played at one of the seat counts."""
    rng = np.random.default_rng(seats)
    for seed, setup in list(enumerate(every_setup("skull-king", seats)))[seats % 3 :: 3]:
        batch = new_batch(setup, 6, seed)
        play_side_by_side(module_of(setup.game), batch, rng)
        assert batch.over.all()


@every_table
def test_samples_agree_with_the_view_and_play_on_as_their_games_do(game, seats):
    module, random, rng = module_of(game), Random(seats), np.random.default_rng(seats)
    real = GAMES[game].game(seats, seed=seats, rules=with_all_variants(game, seats).rules)
    while True:
        if real.over or random.random() < 0.1:
            view = real.view(random.choice([real.turn, random.randrange(seats)]))
            batch = module.Batch.sample(view, 3, rng)
            assert [batch.game(row).view(view.seat) for row in range(3)] == [view] * 3
            play_side_by_side(module, batch, rng, steps=2 * seats)
        if real.over:
            return
        real.apply(random.choice(real.legal_moves))


@every_game
def test_playing_out_stops_each_game_at_the_end_of_its_round(game):
    batch, rng = new_batch(with_all_variants(game, 4), 50), np.random.default_rng(0)
    batch.play_out(rng)
    assert (batch.round == 2).all()
    assert all(batch.game(row).view(0).round == 2 and not batch.phase[row] for row in range(50))
    batch.play_out(rng, until="game")
    assert batch.over.all() and not batch.legal.any()
    batch.apply(np.zeros(50, int))
    assert batch.scores[7].tolist() == list(batch.game(7).scores)


@every_game
def test_a_policy_chooses_the_moves(game):
    module, batch = module_of(game), new_batch(with_all_variants(game, 4), 5)
    expected = batch.game(2)
    while not expected.over:
        view = expected.view(expected.turn)
        expected.apply(module.move_of(view, min(module.action_of(view, move) for move in view.legal_moves)))
    batch.play_out(np.random.default_rng(0), "game", policy=lambda games: games.legal.argmax(axis=1))
    assert batch.game(2).view(0) == expected.view(0)


@every_game
def test_a_copy_has_the_same_cards_to_come_and_arrays_that_were_read_do_not_change(game):
    batch = new_batch(with_all_variants(game, 4), 20)
    clone, scores, seen = batch.copy(), batch.scores, batch.observe()
    batch.play_out(np.random.default_rng(3), "game")
    assert not scores.any() and np.array_equal(clone.observe(), seen)
    clone.play_out(np.random.default_rng(3), "game")
    assert batch.scores.any() and np.array_equal(clone.scores, batch.scores)


@every_game
def test_games_that_are_taken_from_a_batch_go_on_as_they_would_have(game):
    module, rng = module_of(game), np.random.default_rng(0)
    batch = module.Batch.sample(new_batch(with_all_variants(game, 4), 1).game(0).view(0), 6, rng)
    batch.apply(module.random_actions(batch.legal, rng))
    taken = batch.take([5, 2, 5])
    assert [taken.game(row).view(3) for row in range(3)] == [batch.game(row).view(3) for row in (5, 2, 5)]
    play_side_by_side(module, taken, rng, steps=40)


@every_game
def test_the_seed_fixes_the_cards(game):
    def scores(seed):
        batch = new_batch(with_all_variants(game, 4), 50, seed)
        batch.play_out(np.random.default_rng(0), "game")
        return batch.scores.tolist()

    assert scores(-1) == scores(-1) != scores(2)


@every_game
@pytest.mark.parametrize(
    ("wrong", "message"),
    [(-1, "not legal in game 1"), (1000, "not legal in game 1"), (30, "not legal in game 1"), (0.5, "whole")],
)
def test_a_wrong_action_is_refused_and_changes_nothing(game, wrong, message):
    batch = new_batch(usual_setup(game), 3)
    seen, actions = batch.observe(), batch.legal.argmax(axis=1).tolist()
    with pytest.raises(IllegalMove, match=message):
        batch.apply([actions[0], wrong, actions[2]])
    with pytest.raises(IllegalMove, match="each of the 3 games"):
        batch.apply(actions[:2])
    with pytest.raises(IllegalMove, match="The legal ones are"):
        module_of(game).move_of(batch.game(0).view(0), wrong)
    assert np.array_equal(batch.observe(), seen)


@every_game
def test_wrong_arguments_are_explained(game):
    batch = new_batch(usual_setup(game), 3)
    with pytest.raises(ValueError, match="1 to 1,000,000 games, not 0"):
        type(batch)(0)
    with pytest.raises(ValueError, match="2 to 8 seats"):
        type(batch)(1, seats=9)
    for seed in "1", np.random.default_rng(0):
        with pytest.raises(ValueError, match="seed must be a whole number"):
            type(batch)(1, seed=seed)
    with pytest.raises(ValueError, match="default_rng"):
        batch.sample(batch.game(0).view(0), 3, Random(0))
    with pytest.raises(ValueError, match="default_rng"):
        batch.play_out(Random(0))
    with pytest.raises(ValueError, match="Did you mean 'round'"):
        batch.play_out(np.random.default_rng(0), until="rounds")
    other_game = GAMES[next(name for name in WITH_BATCH if name != game)].game(4)
    for wrong, name in (other_game.view(0), r"doubloon\.\w+\.View"), (batch.game(0), ".*Game"), ({}, "dict"):
        for call, more in (
            (batch.sample, [3, np.random.default_rng(0)]),
            (module_of(game).encode, []),
            (module_of(game).action_of, [0]),
            (module_of(game).move_of, [0]),
        ):
            with pytest.raises(ValueError, match=rf"Give a doubloon\.\w+\.View.* not a {name}"):
                call(wrong, *more)
    for indices, message in ([], "no game"), ([False] * 3, "no game"), ([0.5], "whole"), ([[0, 1]], "shape"):
        with pytest.raises(ValueError, match=message):
            batch.take(indices)
    for choose in batch.take, batch.game:
        with pytest.raises(IndexError, match="are 0 to 2"):
            choose(3)


def test_random_actions_are_legal_and_equally_likely():
    legal = np.tile([[0, 1, 0, 1, 1], [0, 0, 0, 0, 0]], (3000, 1)).astype(bool)
    chosen = module_of("skull").random_actions(legal, np.random.default_rng(0))[::2]
    assert set(chosen) == {1, 3, 4} and chisquare(np.bincount(chosen)[[1, 3, 4]]).pvalue > 0.001
