"""Intervals over repeats, differences between points, and when to stop repeating."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import stdtr, stdtrit

ALPHA = 0.05
# A difference below this share is never called one: trials held at a set rate barely vary, so a
# test alone would tell 29,999 records a second from 30,000.
SMALLEST_DIFFERENCE = 0.01
# Stopping when the repeats agree favours samples that agree by luck, and a plain interval then covers
# the truth as seldom as 90% of the time. Widening it by this much restores about 95% in simulation.
EARLY_STOP_WIDENING = 1.25
FEWEST_REPEATS = 3


@dataclass(frozen=True)
class Estimate:
    """A mean over repeats. One repeat says nothing of the noise, so it has no error and no interval."""

    mean: float
    n: int
    error: float | None  # the standard error

    @property
    def half_width(self) -> float | None:
        """Of the 95% interval."""
        return None if self.error is None else self.error * float(stdtrit(self.n - 1, 1 - ALPHA / 2))

    @property
    def low(self) -> float | None:
        """Rates and latencies cannot be negative, so the interval ends at zero."""
        half = self.half_width
        return None if half is None else max(0.0, self.mean - half)

    @property
    def high(self) -> float | None:
        half = self.half_width
        return None if half is None else self.mean + half

    def times(self, factor: float) -> "Estimate":
        return Estimate(self.mean * factor, self.n, None if self.error is None else self.error * factor)


def estimate(values: Sequence[float], stopped_early: bool = False) -> Estimate:
    """The mean of one or more repeats."""
    n = len(values)
    mean = math.fsum(values) / n
    if n == 1:
        return Estimate(mean, 1, None)
    error = math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (n - 1) / n)
    return Estimate(mean, n, error * EARLY_STOP_WIDENING if stopped_early else error)


def tight_enough(values: Sequence[float], precision: float) -> bool:
    """Would the interval reported, were the repeats to stop here, be within `precision` of the mean?"""
    if len(values) < FEWEST_REPEATS:
        return False
    found = estimate(values, stopped_early=True)
    return found.half_width is not None and found.half_width <= precision * abs(found.mean)


@dataclass(frozen=True)
class Change:
    """From one figure to another, as a share of the first: 0.1 is 10% more."""

    share: float
    low: float | None
    high: float | None

    @property
    def significant(self) -> bool:
        if self.low is None or self.high is None:
            return False
        return (self.low > 0 or self.high < 0) and abs(self.share) >= SMALLEST_DIFFERENCE


def change(before: Estimate, after: Estimate, comparisons: float = 1) -> Change | None:
    """Welch's interval for the ratio, widened so that all of `comparisons` hold together 95% of the time.

    There is none from a figure of zero.
    """
    if before.mean <= 0:
        return None
    ratio = after.mean / before.mean
    if before.error is None or after.error is None:
        return Change(ratio - 1, None, None)
    if after.mean <= 0:
        return Change(-1.0, -1.0, -1.0)
    # Noise in rates and latencies is proportional to them, so the interval is built on a log scale.
    first, second = (before.error / before.mean) ** 2, (after.error / after.mean) ** 2
    if first + second < 1e-24:
        return Change(ratio - 1, ratio - 1, ratio - 1)
    freedom = (first + second) ** 2 / (first**2 / (before.n - 1) + second**2 / (after.n - 1))
    reach = float(stdtrit(freedom, 1 - ALPHA / 2 / comparisons)) * math.sqrt(first + second)
    spread = math.exp(min(reach, 50))
    return Change(ratio - 1, ratio / spread - 1, ratio * spread - 1)


def differ(first: Estimate, second: Estimate, comparisons: int = 1) -> bool:
    """Do two figures differ by more than their noise?"""
    larger, smaller = sorted((first, second), key=lambda figure: -figure.mean)
    found = change(larger, smaller, comparisons)
    return found is not None and found.significant


@dataclass(frozen=True)
class Ranking:
    """Places in a list of estimates."""

    best: int
    beaten: tuple[int, ...]  # worse than the best by more than the noise
    tied: tuple[int, ...]  # the others

    @property
    def winner(self) -> bool:
        return bool(self.beaten) and not self.tied


def rank(estimates: Sequence[Estimate], higher_is_better: bool = True, families: int = 1) -> Ranking:
    """Which is best, and which it beats. `families` is how many such rankings share the 5% risk.

    A sole winner must pass a test against every rival. That gets harder with each rival, so it needs no
    further allowance. Beating only some is a pick among all the pairs, and allows for their number.
    """
    sign = 1 if higher_is_better else -1
    best = max(range(len(estimates)), key=lambda place: sign * estimates[place].mean)
    rivals = [place for place in range(len(estimates)) if place != best]
    if all(differ(estimates[best], estimates[place], families) for place in rivals):
        return Ranking(best, tuple(rivals), ())
    pairs = math.comb(len(estimates), 2) * families
    beaten = {place for place in rivals if differ(estimates[best], estimates[place], pairs)}
    return Ranking(best, tuple(sorted(beaten)), tuple(place for place in rivals if place not in beaten))


def drift(per_second: Sequence[float]) -> float | None:
    """How the last third of a series differs from its first, as a share, if by more than its noise."""
    third = len(per_second) // 3
    if third < 3:
        return None
    first, last = estimate(per_second[:third]), estimate(per_second[-third:])
    if first.mean <= 0:
        return None
    noise = math.hypot(first.error or 0, last.error or 0)
    # Neighbouring seconds are not independent, hence a stricter level than elsewhere.
    if noise and stdtr(third - 1, -abs(last.mean - first.mean) / noise) > 0.005:
        return None
    return last.mean / first.mean - 1
