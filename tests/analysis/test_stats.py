import numpy as np
import pytest
from scipy import stats as reference

from brokerlab.analysis.stats import change, drift, estimate, rank, tight_enough


def test_interval_is_students():
    values = [100.0, 104.0, 99.0, 107.0]
    low, high = reference.t.interval(0.95, 3, np.mean(values), reference.sem(values))
    assert (estimate(values).low, estimate(values).high) == pytest.approx((low, high))


def test_one_repeat_has_no_interval_and_wins_nothing():
    assert estimate([5.0]).low is None
    assert not rank([estimate([5.0]), estimate([500.0])]).beaten


@pytest.mark.parametrize("repeats", [2, 3, 5, 10])
def test_intervals_cover_the_truth(repeats):
    found = map(estimate, np.random.default_rng(repeats).normal(100, 5, (4000, repeats)).tolist())
    assert np.mean([each.low <= 100 <= each.high for each in found]) == pytest.approx(0.95, abs=0.012)


@pytest.mark.parametrize("most", [5, 10, 20])
@pytest.mark.parametrize("precision", [0.01, 0.02, 0.03, 0.05, 0.2])
def test_intervals_cover_the_truth_with_early_stopping(precision, most):
    covered = []
    for values in np.random.default_rng(most).normal(100, 3, (2000, most)).tolist():
        n = next((n for n in range(1, most) if tight_enough(values[:n], precision)), most)
        found = estimate(values[:n], stopped_early=n < most)
        covered.append(found.low <= 100 <= found.high)
        assert n == most or found.half_width <= precision * found.mean
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


def test_steady_repeats_stop_at_three_and_noisy_ones_go_on():
    assert not tight_enough([100, 100], 0.05)
    assert tight_enough([100, 100.5, 99.5], 0.05)
    assert not tight_enough([100, 110, 90], 0.05)


def sweeps(means, noise, repeats, count, seed):
    scale = np.random.default_rng(seed).normal(1, np.reshape(noise, (-1, 1)), (count, len(means), repeats))
    return [[estimate(point) for point in sweep] for sweep in (scale * np.c_[means]).tolist()]


@pytest.mark.parametrize("repeats", [3, 5])
@pytest.mark.parametrize("points", [2, 3, 5, 12])
def test_identical_points_seldom_name_a_winner_or_a_loser(points, repeats):
    found = sweeps([100] * points, 0.03, repeats, 40_000 // points**2 + 1000, seed=points)
    assert np.mean([bool(rank(sweep).beaten) for sweep in found]) <= 0.05


def test_one_noisy_point_among_identical_ones_is_not_named():
    found = sweeps([100] * 4, [0.02, 0.02, 0.02, 0.1], 5, 3000, seed=1)
    assert np.mean([bool(rank(sweep).beaten) for sweep in found]) <= 0.05


def test_of_two_equal_leaders_neither_is_named_the_winner():
    found = [rank(sweep) for sweep in sweeps([150, 150, 100], 0.03, 5, 3000, seed=2)]
    assert np.mean([each.winner for each in found]) <= 0.05
    assert all(2 in each.beaten for each in found)


@pytest.mark.parametrize("points", [2, 5, 10])
def test_a_tenth_more_is_found_at_three_percent_noise(points):
    found = map(rank, sweeps([110] + [100] * (points - 1), 0.03, 5, 1000, seed=points))
    assert np.mean([each.winner and each.best == 0 for each in found]) >= 0.8


def test_the_interval_of_a_change_covers_the_truth():
    found = [change(*pair) for pair in sweeps([100, 80], [0.03, 0.06], 5, 4000, seed=3)]
    assert np.mean([each.low <= -0.2 <= each.high for each in found]) == pytest.approx(0.95, abs=0.015)


def test_a_hair_between_steady_figures_is_no_difference():
    assert not rank([estimate([30000] * 3), estimate([29999] * 3)]).beaten


def test_lower_wins_for_latency_and_zero_loses_for_rates():
    assert rank([estimate([9, 10, 11]), estimate([2, 2.1, 2.2])], higher_is_better=False).best == 1
    assert rank([estimate([0, 0, 0]), estimate([9, 10, 11])]).winner
    assert not rank([estimate([0, 0]), estimate([0, 0])]).beaten


def test_drift_is_a_fall_and_not_noise():
    noise = np.random.default_rng(4).normal(1, 0.05, 30)
    assert drift((noise * 100).tolist()) is None
    assert drift((noise * ([100] * 15 + [40] * 15)).tolist()) == pytest.approx(-0.6, abs=0.03)
