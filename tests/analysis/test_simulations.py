"""The statistics' promises, on few enough runs to be quick. benchmarks/statistics_check.py runs more."""

import numpy as np
import pytest
from scipy.stats import binom

from brokerlab.analysis import pooling, stats
from tests.support import simulation

RUNS = 100


def beyond_chance(share, promised):
    """Would a share this high come less than once in 100 tries, were the true one `promised`?"""
    return binom.sf(round(share * RUNS) - 1, RUNS, promised) < 0.01


@pytest.mark.parametrize("case", simulation.LEVEL)
def test_intervals_cover_the_truth_and_equal_points_get_no_winner(case):
    found = simulation.tally(simulation.LEVEL[case], RUNS)
    assert not beyond_chance(1 - found.covered, 0.05)
    assert not beyond_chance(found.beaten, 0.05)


def test_half_as_much_again_is_found_among_seven_noisy_points():
    assert simulation.tally(simulation.GAINS["gain of 50% in 7 points"], 3 * RUNS).winner >= 0.8


def test_a_real_gain_is_found_across_restarts():
    assert simulation.tally(simulation.GAINS["gain of 50% in 2 stages, 3% noise"], RUNS).winner >= 0.8


def test_the_quick_suite_gets_intervals_within_a_fifth_and_finds_the_slow_batch():
    found = simulation.tally(simulation.GAINS["gains like those of quick, 15% noise"], RUNS // 2)
    assert found.width <= 0.2
    assert found.beaten >= 0.9


def fitted(values, times=None):
    times = np.zeros_like(values) if times is None else times
    return pooling.fit([pooling.Sample(v, t, [0] * len(v)) for v, t in zip(values, times, strict=True)])


def test_pooled_intervals_are_no_wider_than_they_need_be():
    runs = np.random.default_rng(1).normal(100, 12, (300, 7, 3)).tolist()
    covered = [each.estimate.low <= 100 <= each.estimate.high for run in runs for each in fitted(run)]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


def test_a_noisy_point_neither_hides_behind_the_others_nor_spoils_them():
    quiet = [[99, 100, 101]] * 6
    calm = fitted(quiet)[0].estimate.half_width
    first, *_, noisy = (each.estimate for each in fitted([*quiet, [70, 100, 130]]))
    assert calm < stats.estimate(quiet[0]).half_width * 0.7
    assert first.half_width < calm * 1.2
    assert noisy.half_width > stats.estimate([70, 100, 130]).half_width * 0.5


def test_a_clear_drift_is_taken_out_and_noise_is_not():
    times = np.arange(12).reshape(3, 4).T
    noise = np.random.default_rng(2).normal(100, 0.2, (4, 3))
    assert [each.estimate.mean for each in fitted(noise, times)] == pytest.approx(noise.mean(axis=1))
    rising = noise * np.exp(0.03 * (times - 5.5))
    assert np.ptp(rising.mean(axis=1)) > 8
    assert [each.estimate.mean for each in fitted(rising, times)] == pytest.approx(
        [rising.mean()] * 4, abs=0.5
    )


def test_the_smallest_visible_effect_is_found_four_times_in_five():
    random = np.random.default_rng(3)
    first, second = (stats.Estimate(100, 5, 5 / 5**0.5),) * 2
    seen = stats.resolution(first, second)
    for repeats, gain in ((5, seen.share), (seen.repeats, seen.share / 2)):
        pairs = random.lognormal(0, 0.05, (1000, 2, repeats)) * [[1], [1 + gain]]
        found = [stats.rank([*map(stats.estimate, pair)]).winner for pair in pairs.tolist()]
        assert np.mean(found) == pytest.approx(0.8, abs=0.06)
