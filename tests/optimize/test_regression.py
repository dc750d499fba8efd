"""The model by itself."""

import numpy as np
from scipy.optimize import approx_fprime

from brokerlab.optimize.kernel import TrialKernel, prior
from brokerlab.optimize.regression import Regression

SHAPE = ((8, True), (6, True), (3, False), (1, True))


def trials(count):
    rows = np.random.default_rng(0).integers([size for size, _ in SHAPE], size=(count, len(SHAPE)))
    return np.column_stack([rows, np.arange(count), np.arange(count) // 20])


def fitted(table, values):
    noise = np.random.default_rng(1).normal(0, 0.05, len(table))
    return Regression(SHAPE, table, values + noise, np.zeros(len(table)), stalls=True)


def test_the_kernels_gradient_is_its_slope():
    table, logs = trials(6).astype(float), prior(SHAPE)[0] + np.linspace(-1, 1, 8)
    slope = approx_fprime(logs, lambda at: TrialKernel(SHAPE, at)(table).ravel())
    gradient = TrialKernel(SHAPE, logs)(table, eval_gradient=True)[1]
    assert np.allclose(gradient.reshape(slope.shape), slope, atol=1e-6)


def test_it_finds_a_cliff_between_two_keys_and_no_effect_of_the_others():
    table = trials(50)
    model = fitted(table, 0.1 * table[:, 0] - (table[:, 0] > table[:, 1] + 2))
    edge, beyond = model.predict(np.array([[5, 3, 0, 0], [6, 3, 0, 0]]))[0]
    assert 0.75 < edge - beyond < 1.05
    assert model.strict().keys().tolist() == [True, True, False, False]


def test_neither_drift_nor_a_stall_is_taken_for_a_keys_effect():
    table = trials(50)
    table[:, 2] = np.arange(50) % 10 < np.arange(50) // 6  # ever more often as the machine gets faster
    values = 0.008 * np.arange(50) - 0.8 * (np.arange(50) == 7)
    first, second = fitted(table, values).predict(np.array([[3, 3, 0, 0], [3, 3, 1, 0]]))[0]
    assert values[table[:, 2] == 1].mean() - values[table[:, 2] == 0].mean() > 0.12
    assert abs(second - first) < 0.06
