"""One quantity of a search's trials, as a Gaussian process over the settings. Higher is better."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize
from sklearn.gaussian_process import GaussianProcessRegressor
from threadpoolctl import ThreadpoolController

from brokerlab.analysis.variances import Floats
from brokerlab.optimize import cliffs
from brokerlab.optimize.grid import Flags, Rows
from brokerlab.optimize.kernel import Shape, TrialKernel, prior

# A trial that is this many standard deviations under what the others predict may have met a stall.
_OUTLIER = 2.5
# A key's effect is clear if the trials are likelier with it by this much, on a log scale.
_CLEAR = 3.0
_NONE = -20.0  # the logarithm of a variance
_MOST_FOR_VARIANCES = 120  # trials: fitting the variances takes time as the cube of their number

# The matrices are small. More threads would only spin, on cores that a trial may need.
_Function = TypeVar("_Function")
_one_thread: Callable[[_Function], _Function] = ThreadpoolController().wrap(limits=1)


class Regression:
    """`trials` are rows as TrialKernel takes them. `extra` is each trial's variance beyond the usual."""

    @_one_thread
    def __init__(self, shape: Shape, trials: Rows, values: Floats, extra: Floats, stalls: bool) -> None:
        self._rows, self._level, self._cliffs = trials[:, :-2], float(values.mean()), cliffs.possible(shape)
        table = np.column_stack([trials, values, extra])
        # The variances move slowly, so they are fitted anew only as the trials grow by about an eighth.
        step = 1 << max(len(table).bit_length() - 4, 0)
        known = table[: len(table) // step * step]
        picked = np.linspace(0, len(known) - 1, min(len(known), _MOST_FOR_VARIANCES)).astype(int)
        logs, chosen = _likeliest(shape, known[picked].tobytes(), stalls)
        evidence = _Fit(shape, table, logs).evidence()
        fit = _Fit(shape, table, logs, evidence.choose(chosen))
        self._fit, self._edges = fit.without_stalls() if stalls else fit, evidence.edges(fit.chosen)
        self.noise, self.drift = self._fit.kernel.noise, self._fit.kernel.drift

    @_one_thread
    def strict(self) -> "Regression":
        """The same, but that a key has no effect unless the trials clearly show one."""
        found = copy(self)
        found._fit = self._fit.without_idle_keys()
        return found

    def keys(self) -> Flags:
        """Which keys have any effect."""
        logs = self._fit.kernel.logs[: self._rows.shape[1]]
        return np.asarray((logs != _NONE) | self._cliffs.keys(self._fit.chosen))

    @_one_thread
    def predict(self, rows: Rows, beside: Rows | None = None) -> tuple[Floats, Floats]:
        """Each row's true value, and the standard error of that, or of its difference from `beside`."""
        fit, kernel = self._fit, self._fit.kernel
        every = rows if beside is None else np.vstack([rows, beside])
        (sides, cross), variance = self._against_trials(every), kernel.own(every)
        mean = self._level + cross @ fit.weights
        # Where an edge may lie on either side of a row, all of the cliff's height is in doubt.
        variance += (cliffs.DEPTH**2 / 4 - sides**2) @ (fit.weights @ fit.sides) ** 2
        if beside is not None:
            variance = variance[:-1] + kernel.own(every[-1:]) - 2 * kernel.between(rows, every[-1:])[:, 0]
            mean, cross, sides = mean[:-1], cross[:-1] - cross[-1], sides[:-1] - sides[-1]
        variance += (sides**2).sum(axis=1) - ((cross @ fit.whiten.T) ** 2).sum(axis=1)
        return mean, np.sqrt(np.maximum(variance, 1e-10))

    def _against_trials(self, rows: Rows) -> tuple[Floats, Floats]:
        """Each row's likely side of each cliff, and its covariance with each trial."""
        sides = np.zeros((len(rows), len(self._edges)))
        for column, (places, chances) in enumerate(self._edges):
            sides[:, column] = self._cliffs.sides(rows, places) @ chances
        return sides, self._fit.kernel.between(rows, self._rows) + sides @ self._fit.sides.T


class _Fit:
    """`table` has a trial's row, its value and its extra variance. With `free`, `logs` are fitted too."""

    def __init__(
        self, shape: Shape, table: Floats, logs: Floats, chosen: Sequence[int] = (), free: bool = False
    ) -> None:
        self._shape, self._table, self._free, self.chosen = shape, table, free, list(chosen)
        self._rows, self._values = table[:, :-4].astype(np.int64), table[:, -2] - table[:, -2].mean()
        self.sides = cliffs.possible(shape).sides(self._rows, chosen)
        optimizer: Any = self._optimize if free else None
        process = GaussianProcessRegressor(TrialKernel(shape, logs), alpha=table[:, -1], optimizer=optimizer)
        process.fit(np.column_stack([table[:, :-2], self.sides]), self._values)
        self.kernel: TrialKernel = process.kernel_
        self.weights: Floats = process.alpha_
        self.whiten = np.asarray(solve_triangular(process.L_, np.eye(len(table)), lower=True), np.float64)
        self.support = (
            process.log_marginal_likelihood_value_ + cliffs.possible(shape).log_prior[self.chosen].sum()
        )

    def evidence(self) -> cliffs.Evidence:
        return cliffs.Evidence(cliffs.possible(self._shape), self._rows, self._values, self.whiten)

    def without_stalls(self) -> "_Fit":
        """With more variance for each trial that the others cannot explain."""
        variance = 1 / (self.whiten**2).sum(axis=0)
        surprise = self.weights * variance  # what leaving the trial out would have missed it by
        stalled = surprise < -_OUTLIER * np.sqrt(variance)
        if not stalled.any():
            return self
        table = self._table.copy()
        table[stalled, -1] += ((surprise / 2) ** 2 - variance)[stalled]
        return _Fit(self._shape, table, self.kernel.logs, self.chosen, self._free)

    def without_idle_keys(self) -> "_Fit":
        """Keys are taken out one by one, so that of two that could stand in for each other, one is left."""
        fit = self
        for key in np.argsort(self.kernel.logs[: len(self._shape)]):
            logs = fit.kernel.logs.copy()
            logs[key] = _NONE
            if (without := _Fit(self._shape, self._table, logs, self.chosen)).support > fit.support - _CLEAR:
                fit = without
        return fit

    def _optimize(
        self, misfit: Callable[[Floats], Any], first: Floats, bounds: Floats
    ) -> tuple[Floats, float]:
        """A few dozen trials cannot fix so many variances by themselves, so each has a prior."""
        usual, doubt = prior(self._shape)

        def with_prior(logs: Floats) -> tuple[float, Floats]:
            value, slope = misfit(logs)
            away = (logs - usual) / doubt
            return value + away @ away / 2, slope + away / doubt

        found = minimize(with_prior, first, jac=True, method="L-BFGS-B", bounds=bounds.tolist(), tol=1e-3)
        return found.x, found.fun


@lru_cache(maxsize=16)
def _likeliest(shape: Shape, packed: bytes, stalls: bool) -> tuple[Floats, list[int]]:
    """The logarithms of the kernel's variances, and the cliffs that go with them."""
    table, usual = np.frombuffer(packed).reshape(-1, len(shape) + 4), prior(shape)[0]
    best = _Fit(shape, table, usual, free=True)
    # Variances that were fitted without a cliff have grown to hide it, so the usual ones look for it.
    if chosen := _Fit(shape, table, usual).evidence().choose():
        best = max(best, _Fit(shape, table, usual, chosen, free=True), key=lambda fit: fit.support)
    return (best.without_stalls() if stalls else best).kernel.logs, best.chosen
