import json
import math
import tracemalloc
from dataclasses import asdict, astuple
from itertools import combinations

import choix
import numpy as np
import pytest
from scipy import stats

from benchmarks.interval_coverage import simulate
from doubloon_common.errors import BadInput
from doubloon_tournaments.ratings import HeadToHead, Pairings, Rating, fit
from doubloon_tournaments.ratings.elo import student_t

ELO = 400 / math.log(10)


def duels(bots, results):
    """Returns the pairings for games given as (a, b, score of a), each in a block of its own."""
    pairings = Pairings(bots)
    pairings.add_pairs(range(len(results)), *zip(*results, strict=True))
    return pairings


def series(a, b, wins, losses):
    return [(a, b, 1)] * wins + [(a, b, 0)] * losses


def random_games(bots, games, seed=0):
    random = np.random.default_rng(seed)
    seated = random.random((games, bots)).argsort()[:, :4]
    return np.arange(games) // 4, seated, random.integers(1, 5, (games, 4)), np.ones((games, 4), dtype=bool)


def test_ratings_agree_with_choix():
    random = np.random.default_rng(1)
    pairs = [random.choice(12, 2, replace=False) for _ in range(600)]
    won = [(a, b) if random.logistic() < (a - b) / 4 else (b, a) for a, b in pairs]
    expected = choix.ilsr_pairwise(12, won, tol=1e-12) * ELO
    ratings = fit(duels(12, [(winner, loser, 1) for winner, loser in won]), prior=0)
    assert [ratings[bot].elo - 1500 for bot in range(12)] == pytest.approx(
        expected - expected.mean(), abs=1e-4
    )


@pytest.mark.parametrize("degrees", [1, 2, 3, 4, 7, 30, 255, 1000])
def test_the_t_quantile_agrees_with_scipy(degrees):
    assert student_t(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=1e-8)


def test_two_bots_get_the_textbook_interval_of_a_log_odds():
    lead = fit(duels(2, series(0, 1, 150, 50)), prior=0).difference(0, 1)
    assert lead.elo == pytest.approx(400 * math.log10(3))
    assert lead.high - lead.elo == pytest.approx(1.972 * math.sqrt(1 / 150 + 1 / 50) * ELO, rel=0.01)


@pytest.mark.parametrize("seats", [2, 4, 6])
def test_intervals_cover_the_truth_though_games_in_a_block_are_alike(seats):
    assert 0.92 <= simulate(seats, games_per_bot=100, shared_luck=0.8, leagues=80).coverage <= 0.98


def test_one_bot_wins_all_one_loses_all_and_two_always_tie():
    results = [(a, b, 0.5 if (a, b) == (1, 2) else 1) for a, b in combinations(range(4), 2)] * 20
    ratings = fit(duels(4, results))
    best, one, other, worst = (ratings[bot] for bot in range(4))
    json.dumps([asdict(ratings[bot]) for bot in range(4)], allow_nan=False)
    assert (best.high, worst.low) == (None, None)
    assert worst.high < 1500 < best.low
    assert one.elo == pytest.approx(1500) == other.elo
    assert one.low < 1500 < one.high
    assert [ratings.told_apart(bot, bot + 1) for bot in range(3)] == [True, False, True]


def test_a_bot_that_never_scores_does_not_move_or_widen_the_others():
    among_three = series(0, 1, 60, 40) + series(1, 2, 60, 40)
    before, after = fit(duels(3, among_three)), fit(duels(4, among_three + series(2, 3, 50, 0)))
    for bot in range(3):
        assert astuple(after[bot]) == pytest.approx(astuple(before[bot]), abs=3)


@pytest.mark.parametrize(("blocks", "is_open"), [([0, 256, 256, 256], True), ([0, 256, 512, 512], False)])
def test_an_end_is_open_until_a_bot_has_taken_points_in_three_blocks(blocks, is_open):
    pairings = duels(2, series(0, 1, 600, 0))
    for block in blocks:
        pairings.add_pairs([block], [1], [0], [0.5])
    ratings = fit(pairings)
    assert (ratings[1].low is None, ratings[0].high is None) == (is_open, is_open)


def test_the_same_results_in_another_order_give_the_very_same_ratings():
    games = random_games(6, 3000)
    in_order, shuffled = Pairings(6), Pairings(6)
    in_order.add_games(*games)
    for chunk in np.array_split(np.random.default_rng(1).permutation(3000), 7):
        shuffled.add_games(*(column[chunk] for column in games))
        fit(shuffled)
    assert list(fit(shuffled)) == list(fit(in_order))


@pytest.mark.parametrize("prior", [0, 1])
def test_four_copies_of_one_bot_cannot_be_told_apart(prior):
    # Copies play a deal alike, so the seat decides the place.
    seated = [np.roll(range(4), game) for game in range(400)]
    pairings = Pairings(4)
    pairings.add_games(np.arange(400) // 4, seated, [[1, 2, 3, 4]] * 400, np.ones((400, 4)))
    ratings = fit(pairings, prior)
    assert [ratings[bot].elo for bot in range(4)] == [1500] * 4
    assert not any(ratings.told_apart(a, b) for a, b in combinations(range(4), 2))


def test_bots_are_told_apart_by_their_difference_even_when_their_intervals_overlap():
    ratings = fit(duels(3, series(0, 1, 140, 90) + series(1, 2, 5, 5)))
    assert ratings[0].low < ratings[1].high
    assert ratings.told_apart(0, 1)
    assert ratings.told_apart(1, 0)


def test_an_anchor_is_exactly_1500_and_the_others_are_measured_from_it():
    ratings = fit(duels(3, series(0, 1, 30, 10) + series(1, 2, 30, 10)), anchor=2)
    assert ratings[2] == Rating(1500, 1500, 1500)
    assert astuple(ratings[0]) == pytest.approx([1500 + end for end in astuple(ratings.difference(0, 2))])


def test_bots_not_connected_to_the_rest_are_unrated():
    pairings = duels(6, series(0, 1, 5, 5) + series(2, 3, 5, 5) + series(3, 4, 5, 5))
    assert [bot for bot, rating in enumerate(fit(pairings)) if rating] == [2, 3, 4]
    assert [bot for bot, rating in enumerate(fit(pairings, anchor=0)) if rating] == [0, 1]
    assert fit(pairings, anchor=5).anchor is None
    assert not fit(pairings).told_apart(0, 2)
    assert list(fit(Pairings(2))) == [None, None]


def test_a_single_game_gives_finite_ratings_that_tell_nobody_apart():
    ratings = fit(duels(2, [(0, 1, 1)]))
    assert astuple(ratings.difference(0, 1)) == (pytest.approx(400 * math.log10(3)), None, None)


def test_without_a_prior_a_perfect_score_is_refused():
    with pytest.raises(BadInput, match="no finite ratings"):
        fit(duels(2, series(0, 1, 9, 0)), prior=0)


@pytest.mark.parametrize("prior", [-1, math.nan, math.inf, 1e-300])
def test_a_prior_out_of_range_is_refused(prior):
    with pytest.raises(BadInput, match="The prior must be"):
        fit(Pairings(2), prior)


def test_a_game_is_split_into_pairs_weighted_by_the_number_of_opponents():
    pairings = Pairings(4)
    pairings.add_games([0], [[3, 1, 0, 2]], [[1, 2, 2, 4]], [[True] * 4])
    assert pairings.points().sum(axis=1) == pytest.approx([1 / 2, 1 / 2, 0, 1])
    assert pairings.head_to_head(3, 2) == HeadToHead(points=1, meetings=1)
    assert pairings.head_to_head(0, 1) == HeadToHead(points=0.5, meetings=1)


def test_uncontested_disqualified_and_same_bot_seats_form_no_pair():
    pairings = Pairings(3)
    pairings.add_games([0], [[0, 1, 2, -1, 0]], [[1, 2, 2, 2, 2]], [[True, False, False, True, False]])
    met = [[pairings.head_to_head(a, b).meetings for b in range(3)] for a in range(3)]
    assert met == [[0, 1, 1], [1, 0, 0], [1, 0, 0]]


def test_more_games_take_no_more_memory():
    blocks, *columns = random_games(8, 1000)
    tracemalloc.start()
    pairings = Pairings(8)
    memory_used = []
    for chunk in range(20):
        pairings.add_games(blocks + 250 * chunk, *columns)
        memory_used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert memory_used[-1] < 1.2 * memory_used[1]
