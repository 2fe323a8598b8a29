import statistics
from random import Random
from types import SimpleNamespace

import pytest

from benchmarks.score_errors import simulate, with_mean
from doubloon_common.errors import BadInput
from doubloon_rules.registry import Setup
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.entrant_tools.compare import Comparison, Measure
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.ratings.score_test import ScoreTest
from doubloon_tournaments.schedule import compare_schedule


def comparison(game="skull-king", rules=None, by=Measure.SCORE, min_gain=10):
    entries = [Entry("new", "new.py"), Entry("old", "old.py"), Entry("rival", "heuristic")]
    setup = Setup.read(game, 3, rules or {})
    return Comparison(setup, Limits(), entries, min_gain=min_gain, max_games=10_000, by=by)


def after(scores, faulty=(), **settings):
    """Returns a comparison that has counted games with these scores of NEW, OLD and the rival."""
    schedule, compared = compare_schedule(3, len(scores)), comparison(**settings)
    for index, by_bot in enumerate(scores):
        seating = schedule.seating(index)
        results = [
            SimpleNamespace(score=mine, place=1 + sum(other > mine for other in by_bot), contested=True)
            for mine in (by_bot[bot] for bot in seating)
        ]
        record = SimpleNamespace(results=results, faults=[seating.index(bot) for bot in faulty])
        compared.add_games([SimpleNamespace(game_id=index + 1, record=record)])
    return compared


def test_large_wins_outweigh_more_frequent_narrow_losses():
    scores = [(200, 0, 0), (0, 10, 0), (0, 10, 0)] * 200
    by_score = after(scores).as_json()
    assert (by_score["verdict"], by_score["by"]) == ("better", "score")
    assert by_score["elo"] < 0 < by_score["points_low"] < 60 < by_score["points_high"]
    by_place = after(scores, by=Measure.PLACE).as_json()
    assert by_place["verdict"] == "no_gain"
    assert by_score.keys() - by_place.keys() == {"by", "points", "points_low", "points_high"}


@pytest.mark.parametrize(
    ("scores", "phrase"),
    [
        (
            [(50, 20, 0)] * 400,
            "new is 30.0 points a game ahead, and with 95% confidence its lead is between +",
        ),
        ([(20, 50, 0)] * 400, "new is worse than old"),
        ([(20, 20, 0)] * 400, "or by less than 10 points a game"),
        ([(50, 20, 0)] * 2, "so few games"),
    ],
)
def test_the_sentence_is_in_points(scores, phrase):
    assert phrase in after(scores).summary()


@pytest.mark.parametrize(
    ("faulty", "rules", "margin"),
    [([0], {}, -180), ([1], {}, 430), ([0, 1], {}, 0), ([2], {}, 250), ([0], {"rounds": [1, 3, 2]}, -110)],
)
def test_a_forfeit_scores_below_the_whole_table_even_for_a_bot_that_led(faulty, rules, margin):
    assert after([(300, 50, -30)] * 2, faulty, rules=rules).as_json()["points"] == margin


def test_the_sentence_says_what_a_forfeit_costs():
    assert "count as 100 points below the table's lowest score" in after([(0, 0, 0)] * 2, [0]).summary()


def test_a_game_without_margins_is_refused():
    with pytest.raises(BadInput, match="Skull has no score margins"):
        comparison("skull")


@pytest.mark.parametrize("min_gain", [0, -1, 1001, float("nan")])
def test_the_minimum_gain_is_checked_in_points(min_gain):
    with pytest.raises(BadInput, match="points a game"):
        comparison(min_gain=min_gain)


def test_the_interval_is_students():
    margins, test = [10, -30, 45, 5, 0, 20, -15, 60, 25, -5], ScoreTest(1, large_margin=0)
    for margin in margins:
        test.add(margin)
    lead = test.estimate()
    # The two virtual margins are zero here. The quantile for nine degrees of freedom is from a table.
    variance = statistics.variance(margins) + 2 * 11.5**2 / 9
    assert lead.points == 11.5
    assert lead.high - lead.points == pytest.approx(2.262 * (variance / 10) ** 0.5, rel=1e-3)


@pytest.mark.parametrize("alike", [0, 0.8])
def test_each_kind_of_error_stays_near_one_in_twenty(alike):
    random = Random(1)
    margins = [0 if random.random() < alike else random.gauss(0, 100) for _ in range(1000)]
    gain = 30 * (1 - alike) ** 0.5
    equal, ahead = (
        simulate(lambda: ScoreTest(gain, 100), *with_mean(margins, mean), runs=1000) for mean in (0, gain)
    )
    assert equal.better <= 0.06
    assert ahead.better >= 0.94
