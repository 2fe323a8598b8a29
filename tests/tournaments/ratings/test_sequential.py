import math

import numpy as np
import pytest
from scipy import stats

from benchmarks.sequential_errors import simulate
from doubloon_common.errors import BadInput
from doubloon_tournaments.ratings import Rating, SequentialTest, log_likelihood_ratio


def run_test(samples, min_gain=20):
    test = SequentialTest(min_gain)
    for sample in samples:
        test.add(sample)
    return test


def test_the_statistic_is_the_ratio_of_the_best_normal_likelihoods():
    counts = {0: 2000, 0.5: 5000, 1: 2300}
    samples = np.repeat(list(counts), list(counts.values()))

    def likelihood(elo):
        mean = 1 / (1 + 10 ** (-elo / 400))
        return stats.norm.logpdf(samples, mean, np.sqrt(np.mean((samples - mean) ** 2))).sum()

    assert log_likelihood_ratio(counts, 0, 10) == pytest.approx(likelihood(10) - likelihood(0), rel=1e-3)


def test_each_kind_of_wrong_verdict_stays_within_six_percent():
    assert simulate(true_gain=0, min_gain=80, alike=0, runs=2000).better <= 0.06
    assert simulate(true_gain=80, min_gain=80, alike=0, runs=2000).better >= 0.94


@pytest.mark.parametrize("min_gain", [100, 400, 1000])
def test_a_verdict_never_contradicts_the_interval_that_is_shown_with_it(min_gain):
    random = np.random.default_rng(1)
    for strength in np.linspace(0, 1, 60):
        test = run_test((random.binomial(2, strength, 500) / 2).tolist(), min_gain)
        lead = test.estimate()
        assert lead.low > 0 if test.verdict == "better" else lead.high < min_gain


def test_a_bot_compared_with_itself_shows_no_gain():
    test = run_test([0.5] * 200)
    assert test.verdict == "no_gain"
    assert test.estimate().low < test.estimate().elo == 0 < test.estimate().high


def test_a_bot_that_wins_all_is_better_by_a_finite_lead_with_an_open_end():
    test = run_test([1] * 200)
    assert test.verdict == "better"
    assert 0 < test.estimate().low < test.estimate().elo < math.inf
    assert test.estimate().high is None


def test_blocks_after_the_verdict_are_left_out():
    decided, longer = run_test([1] * 200), run_test([1] * 200 + [0] * 500)
    assert (longer.verdict, longer.samples, longer.llr) == ("better", decided.samples, decided.llr)


def test_the_estimate_is_the_textbook_interval_of_a_log_odds():
    lead = run_test([1, 1, 1, 0] * 100, min_gain=0.01).estimate()
    assert lead.elo == pytest.approx(400 * math.log10(3), abs=1)
    assert lead.high - lead.elo == pytest.approx(1.966 * math.sqrt(1 / 300 + 1 / 100) * 173.7, rel=0.01)


def test_nothing_is_known_before_the_first_block():
    assert (run_test([]).verdict, run_test([]).estimate()) == (None, Rating(0, None, None))


@pytest.mark.parametrize("min_gain", [0, -5, math.nan, 1001])
def test_a_gain_out_of_range_is_refused(min_gain):
    with pytest.raises(BadInput, match="minimum gain"):
        SequentialTest(min_gain)
