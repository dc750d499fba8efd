"""How alike two trials are expected to be, as a kernel for scikit-learn's Gaussian process.

A trial's logarithm is each key's own effect, plus their interactions, plus the machine's drift, plus a shift
for its visit to a stage, plus noise. The size of each is fitted, so a key that does nothing drops out.
"""

from functools import cache
from typing import Any

import numpy as np
from sklearn.gaussian_process.kernels import Kernel, Matern

from brokerlab.analysis.variances import Floats
from brokerlab.optimize.grid import Rows

# For each key, how many values it has, and whether they are ordered.
Shape = tuple[tuple[int, bool], ...]

# Before any trial: each standard deviation's likeliest value, and the standard deviation of its logarithm.
_KEY = 0.1, 0.8
_INTERACTION = 0.45, 0.6  # relative to the keys' own effects
_DRIFT = 0.06, 0.6
_VISIT = 0.03, 0.5
_NOISE = 0.12, 0.4
_REACH = 0.35  # the share of a range over which values behave much the same
_DRIFT_TRIALS = 12  # over which the machine's speed stays much the same


@cache
def _likeness(size: int, ordered: bool) -> Floats:
    """Of one key's values. It is centred, so that the key's effect is apart from the common level."""
    table = np.eye(size)
    if ordered:
        places = np.linspace(0, 1, size)[:, None]
        table = Matern(_REACH, nu=1.5)(places)
    centre = np.eye(size) - 1 / size
    table = centre @ table @ centre
    scaled: Floats = table / (table.diagonal().mean() or 1)
    return scaled


def prior(shape: Shape) -> tuple[Floats, Floats]:
    """The mean and the standard deviation of the logarithm of each variance."""
    usual, doubt = np.array([*[_KEY] * len(shape), _INTERACTION, _DRIFT, _VISIT, _NOISE]).T
    return 2 * np.log(usual), 2 * doubt


class TrialKernel(Kernel):  # type: ignore[misc]
    """Over rows of a grid, each followed by its trial's number, its visit's, and its side of any cliffs."""

    def __init__(self, shape: Shape, logs: Floats) -> None:
        self.shape = shape
        self.logs = logs
        self._parts: tuple[Floats, Floats] | None = None  # of the trials that it was last fitted to

    @property
    def theta(self) -> Floats:
        return self.logs

    @theta.setter
    def theta(self, logs: Floats) -> None:
        self.logs = logs

    @property
    def bounds(self) -> Floats:
        usual, doubt = prior(self.shape)
        return np.column_stack([usual - 6 * doubt, usual + 4 * doubt])

    @property
    def noise(self) -> float:
        """The standard deviation of one trial."""
        return float(np.exp(self.logs[-1] / 2))

    @property
    def drift(self) -> float:
        """The standard deviation of what trials that run together have in common."""
        return float(np.sqrt(np.exp(self.logs[-3:-1]).sum()))

    def is_stationary(self) -> bool:
        return False

    def between(self, rows: Rows, others: Rows) -> Floats:
        """The covariance of the settings' true figures, each of the rows with each of the others."""
        product = np.ones((len(rows), len(others)))
        for column, table in enumerate(self._factors()):
            product *= table[:, others[:, column]][rows[:, column]]
        return 1 + (product - 1) / self._coupling()

    def own(self, rows: Rows) -> Floats:
        """The variance of each row's true figure."""
        product = np.ones(len(rows))
        for column, table in enumerate(self._factors()):
            product *= table.diagonal()[rows[:, column]]
        return 1 + (product - 1) / self._coupling()

    def diag(self, trials: Floats) -> Floats:
        return np.asarray(self(trials).diagonal())

    def __call__(self, trials: Floats, others: None = None, eval_gradient: bool = False) -> Any:
        """The covariance of the trials with each other. Predictions go through `between`."""
        if self._parts is None or not np.array_equal(self._parts[0], trials):
            self._parts = trials, self._unscaled(trials)
        keys, coupling = len(self.shape), self._coupling()
        parts = self._parts[1] * np.exp(self.logs)[:, None, None]
        factors = 1 + coupling * parts[:keys]
        product = factors.prod(axis=0)
        settings = (product - 1) / coupling
        sides = trials[:, keys + 2 :]
        covariance = 1 + settings + parts[-3:].sum(axis=0) + sides @ sides.T
        if not eval_gradient:
            return covariance
        parts[:keys] *= product / factors
        parts[keys] = parts[:keys].sum(axis=0) - settings
        variances = np.exp(self.logs[:keys])
        parts[:keys] -= (variances / variances.sum())[:, None, None] * parts[keys]
        return covariance, parts.transpose(1, 2, 0)

    def _coupling(self) -> float:
        keys = len(self.shape)
        return float(np.exp(self.logs[keys]) / np.exp(self.logs[:keys]).sum())

    def _factors(self) -> list[Floats]:
        weights = self._coupling() * np.exp(self.logs)
        return [1 + weight * _likeness(*key) for key, weight in zip(self.shape, weights, strict=False)]

    def _unscaled(self, trials: Floats) -> Floats:
        """A matrix for each variance. That of the interactions is worked out from the keys'."""
        *columns, number, visit = trials[:, : len(self.shape) + 2].astype(np.int64).T
        keys = [_likeness(*key)[:, at][at] for key, at in zip(self.shape, columns, strict=True)]
        drift = np.exp(-0.5 * (np.subtract.outer(number, number) / _DRIFT_TRIALS) ** 2)
        return np.array(
            [*keys, np.zeros_like(drift), drift, np.equal.outer(visit, visit), np.eye(len(visit))]
        )
