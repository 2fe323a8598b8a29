"""The chance of first and the range of ranks, against the normal distribution and symmetry."""

from itertools import combinations
from statistics import NormalDist

import pytest

from doubloon_tournaments.ratings import Pairings, estimate_places, fit


def rate(bots, wins):
    """Rates 1,000 games for each pair, of which the bot with the lower number wins `wins`."""
    pairings = Pairings(bots)
    for number, (a, b) in enumerate(combinations(range(bots), 2)):
        blocks = range(number * 1000, number * 1000 + 1000)
        # These numbers spread the wins irregularly over the blocks.
        scores = [game * game * 7919 % 1009 for game in blocks]
        lowest = set(sorted(range(1000), key=scores.__getitem__)[:wins])
        pairings.add_pairs(blocks, [a] * 1000, [b] * 1000, [game in lowest for game in range(1000)])
    return fit(pairings)


def test_the_chance_of_the_better_of_two_follows_from_the_interval_of_their_difference():
    ratings = rate(2, 515)
    lead = ratings.difference(0, 1)
    expected = NormalDist().cdf(lead.elo / (lead.high - lead.elo) * 1.96)
    places = estimate_places(ratings, [0, 1])
    assert places[0].chance_first == pytest.approx(expected, abs=0.02)
    assert places == estimate_places(rate(2, 515), [0, 1])


def test_equal_bots_share_the_chance_and_clearly_different_ones_have_one_rank_each():
    for place in estimate_places(rate(4, 500), range(4)).values():
        assert (place.chance_first, place.rank_low, place.rank_high) == (pytest.approx(0.25, abs=0.04), 1, 4)
    places = estimate_places(rate(4, 700), [1, 2, 3]).values()
    assert [tuple(vars(place).values()) for place in places] == [(1, 1, 1), (0, 2, 2), (0, 3, 3)]
