"""The load at which CPU runs out, from a fixed cost and a cost for each byte."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import stdtrit

from brokerlab.analysis import stats
from brokerlab.analysis.ranges import Range, around

# How many times the highest load measured a line is followed to. Scaling all the CPU, idle cost
# included, underestimates capacity, so it may go further.
LINE_REACH = 5
SCALING_REACH = 10
# Repeats can agree by luck, so a rise in CPU under this share is never taken for a slope.
_SMALLEST_RISE = 0.1
# Batches grow with the load, so the bytes past the highest load may cost as little as this share each.
_CHEAPEST = 0.5


@dataclass(frozen=True)
class Load:
    mb_per_s: float
    shares: Sequence[float]  # of the CPU, in each repeat


@dataclass(frozen=True)
class Line:
    fixed: float  # the share of the CPU used with no load
    slope: float  # the share used by each MB/s
    full_at: Range


def full_at(loads: Sequence[Load]) -> tuple[Range, Line | None]:
    """In MB/s, with the line if there is one. Without it, only a floor is known."""
    top = max(loads, key=lambda load: load.mb_per_s)
    most = around(stats.estimate(top.shares)).top
    floor = top.mb_per_s * min(1 / most, SCALING_REACH)
    line = fit(loads)
    if line is None:
        return Range(floor, None), None
    # Scaling underestimates capacity only if there is a fixed cost.
    return line.full_at.at_least(floor) if line.fixed > 0 else line.full_at, line


def fit(loads: Sequence[Load]) -> Line | None:
    """Least squares over every trial, with noise in proportion to the CPU. None if no slope beats it."""
    x = np.array([load.mb_per_s for load in loads for _ in load.shares])
    y = np.array([share for load in loads for share in load.shares])
    highest = float(x.max())
    if len(x) < 3 or x.min() > 0.8 * highest:
        return None
    weights = np.array([1 / np.mean(load.shares) for load in loads for _ in load.shares])
    (slope, fixed), unscaled = np.polyfit(x, y, 1, w=weights, cov="unscaled")
    freedom = len(x) - 2
    variance = np.sum((weights * (y - fixed - slope * x)) ** 2) / freedom
    covariance = unscaled * variance * stdtrit(freedom, 1 - stats.ALPHA / 2) ** 2
    rise = slope * (highest - x.min())
    if slope <= np.sqrt(covariance[0, 0]) or rise < _SMALLEST_RISE * (fixed + slope * highest):
        return None
    furthest = LINE_REACH * highest

    def crossing(side: int) -> float | None:
        """Where an edge of the line's 95% band reaches all of the CPU, if it does within reach."""

        def over(load: float) -> float:
            at = np.array([load, 1])
            return float(fixed + slope * load + side * np.sqrt(max(at @ covariance @ at, 0)) - 1)

        if over(highest) >= 0:
            return highest
        return float(brentq(over, highest, furthest)) if over(furthest) >= 0 else None

    low, high = crossing(1) or furthest, crossing(-1)
    high = high and highest + (high - highest) / _CHEAPEST
    return Line(float(fixed), float(slope), Range(low, high if high and high <= furthest else None))
