"""One quantity of a search's trials, as a Gaussian process over the settings. Higher is better."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize
from sklearn.gaussian_process import GaussianProcessRegressor
from threadpoolctl import ThreadpoolController

from brokerlab.analysis.variances import Floats
from brokerlab.optimize.grid import Rows
from brokerlab.optimize.kernel import Shape, TrialKernel, prior

# A trial that is this many standard deviations under what the others predict may have met a stall.
_OUTLIER = 2.5
_MOST_FOR_VARIANCES = 120  # trials: fitting the variances takes time as the cube of their number

# The matrices are small. More threads would only spin, on cores that a trial may need.
_Function = TypeVar("_Function")
one_thread: Callable[[_Function], _Function] = ThreadpoolController().wrap(limits=1)


class Regression:
    """`trials` are rows as TrialKernel takes them. `extra` is each trial's variance beyond the usual."""

    @one_thread
    def __init__(self, shape: Shape, trials: Rows, values: Floats, extra: Floats, stalls: bool) -> None:
        self._rows, self._level = trials[:, :-2], float(values.mean())
        table = np.column_stack([trials, values, extra])
        # The variances move slowly, so they are fitted anew only as the trials grow by about an eighth.
        step = 1 << max(len(table).bit_length() - 4, 0)
        known = table[: len(table) // step * step]
        picked = np.linspace(0, len(known) - 1, min(len(known), _MOST_FOR_VARIANCES)).astype(int)
        self._kernel = TrialKernel(shape, _variances(shape, known[picked].tobytes(), stalls))
        process = _fit(self._kernel, table)
        if stalls and (doubted := _with_stalls(process, table)) is not None:
            process = _fit(self._kernel, doubted)
        self._weights, self._whiten = process.alpha_, _whitening(process)
        self.noise = self._kernel.noise

    @one_thread
    def predict(self, rows: Rows, beside: Rows | None = None) -> tuple[Floats, Floats]:
        """Each row's true value, and the standard error of that, or of its difference from `beside`."""
        cross, variance = self._kernel.between(rows, self._rows), self._kernel.own(rows)
        mean = self._level + cross @ self._weights
        if beside is not None:
            other = beside[None]
            cross = cross - self._kernel.between(other, self._rows)
            variance = variance + self._kernel.own(other) - 2 * self._kernel.between(rows, other)[:, 0]
        explained = ((cross @ self._whiten.T) ** 2).sum(axis=1)
        return mean, np.sqrt(np.maximum(variance - explained, 1e-10))


def _fit(kernel: TrialKernel, table: Floats, optimizer: Any = None) -> GaussianProcessRegressor:
    trials, values, extra = table[:, :-2], table[:, -2], table[:, -1]
    process = GaussianProcessRegressor(kernel, alpha=extra + 1e-8, optimizer=optimizer)
    return process.fit(trials, values - values.mean())


def _whitening(process: GaussianProcessRegressor) -> Floats:
    return np.asarray(solve_triangular(process.L_, np.eye(len(process.L_)), lower=True), dtype=np.float64)


def _with_stalls(process: GaussianProcessRegressor, table: Floats) -> Floats | None:
    """The table with more variance for each trial that the others cannot explain. None if there is none."""
    variance = 1 / (_whitening(process) ** 2).sum(axis=0)
    surprise = process.alpha_ * variance  # what leaving the trial out would have missed it by
    stalled = surprise < -_OUTLIER * np.sqrt(variance)
    if not stalled.any():
        return None
    doubted = table.copy()
    doubted[stalled, -1] += ((surprise / 2) ** 2 - variance)[stalled]
    return doubted


@lru_cache(maxsize=16)
def _variances(shape: Shape, packed: bytes, stalls: bool) -> Floats:
    """The logarithms of the kernel's likeliest variances."""
    table = np.frombuffer(packed).reshape(-1, len(shape) + 4)
    usual, doubt = prior(shape)

    def likeliest(misfit: Callable[[Floats], Any], first: Floats, bounds: Floats) -> tuple[Floats, float]:
        def with_prior(logs: Floats) -> tuple[float, Floats]:
            value, slope = misfit(logs)
            away = (logs - usual) / doubt
            return value + away @ away / 2, slope + away / doubt

        found = minimize(with_prior, first, jac=True, method="L-BFGS-B", bounds=bounds.tolist(), tol=1e-3)
        return found.x, found.fun

    process = _fit(TrialKernel(shape, usual), table, likeliest)
    if stalls and (doubted := _with_stalls(process, table)) is not None:
        process = _fit(process.kernel_, doubted, likeliest)
    return np.asarray(process.kernel_.theta)
