"""Cuts and ranks, from results that are given as scores between two bots."""

from itertools import combinations

import pytest

from doubloon_tournaments.config.stages import Stage
from doubloon_tournaments.stages import Ranking


def add_games(ranking, strengths, games=20):
    """Adds games between all these bots, in which each takes its exact share by the Bradley-Terry model."""
    for a, b in combinations(strengths, 2):
        share = strengths[a] / (strengths[a] + strengths[b])
        ranking.pairings.add_pairs(range(games), [a] * games, [b] * games, [share] * games)
    return ranking


def test_an_exact_tie_at_the_cut_keeps_both():
    ranking = add_games(Ranking(4), {0: 1, 1: 2, 2: 2, 3: 3})
    assert ranking.cut(Stage(2, 1)) == ranking.cut(Stage(3, 1)) == [1, 2, 3]


@pytest.mark.parametrize(
    ("house", "seats", "lineup"),
    [({0, 1}, 2, [3, 4]), ({0, 1}, 3, [1, 3, 4]), ({0}, 4, [0, 2, 3, 4]), ({0}, 6, [0, 1, 2, 3, 4, 5])],
)
def test_seats_are_filled_by_house_bots_then_by_cut_bots_then_by_disqualified_ones(house, seats, lineup):
    ranking = add_games(Ranking(6, house=house, disqualified={5}), {bot: bot + 1 for bot in range(5)})
    assert ranking.lineup(ranking.cut(Stage(2, 1)), range(6), seats) == lineup


def test_cut_bots_keep_their_order_below_those_that_went_on_whatever_happens_later():
    ranking = add_games(Ranking(4), {0: 4, 1: 3, 2: 2, 3: 1})
    ranking.begin_stage(Stage(2, 1), [0, 1], [0, 1, 3])
    add_games(ranking, {0: 1, 1: 2, 3: 50}, games=200)
    keys = ranking.sort_keys()
    assert sorted(keys, key=keys.get) == [1, 0, 2, 3]
    filler = ranking.estimates()[3].place
    assert (filler.chance_first, filler.rank_low, filler.rank_high) == (1, 1, 4)
    assert ranking.cut(Stage(3, 1)) == [0, 1]
    assert ranking.cut(Stage(3, 1), recall=True) == [0, 1, 2]
