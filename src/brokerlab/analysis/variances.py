"""Each point's noise, estimated from its own repeats and from those of the points like it.

Three repeats say little about a point's noise, and one figure for all points would hide a noisy one. So
the points' standard deviations are taken to scatter around a common one, with now and then one far from
it. The common one and the scatter are unknown too, and are integrated out on a grid.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, polygamma

Floats = NDArray[np.float64]

# Logs of standard deviations, themselves on a log scale: from 0.001% to far beyond any real noise.
_GRID = np.arange(np.log(1e-5), np.log(300), 0.1)
_LEAST_VARIANCE = 1e-8
# How widely the log of a point's standard deviation scatters, and how likely that is before any trial.
_SCATTERS = {0.1: 0.35, 0.4: 0.35, 1.0: 0.3}
# The share of points whose noise has nothing to do with the others', and how far off theirs is.
_ODD_SHARE, _ODD_SCATTER = 0.15, 2.0


def moderate(squares: Floats, freedom: Floats) -> tuple[Floats, Floats]:
    """Each point's variance and degrees of freedom, from its sum of squared residuals and theirs."""
    squares = np.maximum(squares, _LEAST_VARIANCE * freedom)
    fit = -np.outer(freedom, _GRID) - np.outer(squares / 2, np.exp(-2 * _GRID))
    likelihood = np.exp(fit - fit.max(axis=1, keepdims=True))
    kernel, prior = _hypotheses()
    evidence = likelihood @ kernel.T
    support = np.log(evidence).sum(axis=0) + np.log(prior)
    belief = likelihood * ((np.exp(support - support.max()) / evidence) @ kernel)
    belief /= belief.sum(axis=1, keepdims=True)
    # The scaled inverse chi-square with the same mean and variance of its log gives a Student's interval.
    middle = belief @ (2 * _GRID)
    spread = belief @ (2 * _GRID) ** 2 - middle**2
    halves, spreads = _trigammas()
    half = np.minimum(np.interp(spread, spreads, halves), freedom.sum() / 2)
    return np.exp(middle + digamma(half) - np.log(half)), 2 * half


@cache
def _hypotheses() -> tuple[Floats, Floats]:
    """For each common deviation and scatter, the chance of each deviation on the grid; and its own chance."""

    def bell(scatter: float) -> Floats:
        heights: Floats = np.exp(-0.5 * (np.subtract.outer(_GRID, _GRID) / scatter) ** 2) / scatter
        return heights

    kernel = np.vstack(
        [(1 - _ODD_SHARE) * bell(each) + _ODD_SHARE * bell(_ODD_SCATTER) for each in _SCATTERS]
    )
    return kernel, np.repeat(list(_SCATTERS.values()), len(_GRID))


@cache
def _trigammas() -> tuple[Floats, Floats]:
    halves = np.geomspace(1e4, 0.25, 2000)
    return halves, polygamma(1, halves)
