"""Where a stage with `settle` looks, and how sure it must be. benchmarks/stages.py counts its errors."""

import pytest

from doubloon_tournaments.config.stages import Stage
from doubloon_tournaments.ratings.elo import student_t
from doubloon_tournaments.stages import Ranking, format_of


@pytest.mark.parametrize(
    ("bots", "games_per_bot", "looks"),
    [(4, 1000, [124, 248, 500, 1000]), (4, 100, [100]), (5, 256, [80, 160, 320])],
)
def test_the_looks_halve_down_to_sixteen_blocks_for_each_bot(bots, games_per_bot, looks):
    stage_format = format_of(Stage(bots, games_per_bot, settle=1))
    schedule = stage_format.schedule([None] * bots, 4, True)
    assert stage_format.looks(schedule) == looks
    assert schedule.games == looks[-1]


def test_a_lead_that_is_enough_for_one_look_is_not_for_many():
    # 119 wins of 200 are 2.7 standard errors above a half. One look needs 1.97, and twenty need 3.06.
    ranking = Ranking(2)
    ranking.pairings.add_pairs(range(200), [0] * 200, [1] * 200, [game < 119 for game in range(200)])
    for games_per_bot, unsettled in (32, []), (32 * 2**19, [1, 2]):
        stage_format = format_of(Stage(2, games_per_bot, settle=2))
        assert stage_format.unsettled(stage_format.schedule([None] * 2, 2, True), ranking) == unsettled


def test_the_t_quantile_at_99_per_cent_is_that_of_the_printed_tables():
    assert [student_t(degrees, 0.99) for degrees in (1, 10, 120)] == pytest.approx(
        [63.657, 3.169, 2.617], abs=0.001
    )
