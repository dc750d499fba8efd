"""Intervals over repeats, differences between points, and when to stop repeating."""

import math
import statistics
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from scipy.special import stdtr, stdtrit

from brokerlab.suite.model import FEWEST_REPEATS

ALPHA = 0.05
# A difference below this share is never called one: trials held at a set rate barely vary, so a
# test alone would tell 29,999 records a second from 30,000.
SMALLEST_DIFFERENCE = 0.01
# Stopping when the repeats agree favours samples that agree by luck, and a plain interval then covers
# the truth as seldom as 90% of the time. Widening it by this much restores about 95% in simulation.
EARLY_STOP_WIDENING = 1.25
# An effect "could have been seen" if it would be found this often.
POWER = 0.8
_MOST_REPEATS = 1000
# A sole winner's own repeats are held to a level this many times as lax, if it has as many rivals.
_MOST_LENIENCY = 3
# The risk is cut by this much, to leave room for unequal noise and for the looks that spare repeats take.
_MARGIN = 1.5
_OVERWHELMING = 5  # times less likely by chance than a difference needs to be

# A variance, and its degrees of freedom. Noise in rates and latencies is proportional to them, so
# variances are on a log scale.
_Part = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Pool:
    """What the estimates of alike points of one run have in common."""

    freedom: float  # of all their trials' noise together
    visit_variance: float = 0.0  # of the log of the shift that one visit to a stage gives all its trials
    visit_freedom: float = 1.0


@dataclass(frozen=True)
class Noise:
    """Where a pooled estimate's error comes from."""

    pool: Pool
    pooled: _Part  # of its mean, from the noise of trials
    alone: _Part  # the same, going by its own trials only
    visits: Mapping[int, float]  # the share of its trials in each visit


@dataclass(frozen=True)
class Estimate:
    """A mean over repeats. One repeat says nothing of the noise, so it has no error and no interval."""

    mean: float
    n: int
    error: float | None  # the standard error
    noise: Noise | None = field(default=None, compare=False, repr=False)  # None if it is of its own repeats

    @property
    def freedom(self) -> float:
        """The degrees of freedom of `error`."""
        return _combined(_parts(self))[1] if self.noise else self.n - 1

    @property
    def half_width(self) -> float | None:
        """Of the 95% interval."""
        return None if self.error is None else self.error * float(stdtrit(self.freedom, 1 - ALPHA / 2))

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
        # Scaled to nothing, it has no noise on a log scale.
        return replace(
            self,
            noise=self.noise if factor else None,
            mean=self.mean * factor,
            error=None if self.error is None else self.error * factor,
        )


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
    """The interval for the ratio, widened so that all of `comparisons` hold together 95% of the time.

    There is none from a figure of zero.
    """
    if before.mean <= 0:
        return None
    ratio = after.mean / before.mean
    if before.error is None or after.error is None:
        return Change(ratio - 1, None, None)
    if after.mean <= 0:
        return Change(-1.0, -1.0, -1.0)
    spread = math.exp(_reach(_parts_of_ratio(before, after), comparisons))
    return Change(ratio - 1, ratio / spread - 1, ratio * spread - 1)


def _parts(figure: Estimate, alone: bool = False) -> tuple[_Part, _Part]:
    """From its trials, and from its visits."""
    if not (noise := figure.noise):
        return (((figure.error or 0) / figure.mean) ** 2, figure.n - 1), (0, 1)
    weight = sum(share**2 for share in noise.visits.values())
    visits = noise.pool.visit_variance * weight, noise.pool.visit_freedom
    return noise.alone if alone else noise.pooled, visits


def _parts_of_ratio(first: Estimate, second: Estimate, alone: bool = False) -> tuple[_Part, _Part]:
    trials, visits = map(_combined, zip(_parts(first, alone), _parts(second, alone), strict=True))
    one, other = first.noise, second.noise
    if not (one and other and one.pool is other.pool):
        return trials, visits
    # A visit that both points were in shifted both, and their noise was estimated from the same trials.
    pool = one.pool
    apart = sum((one.visits.get(v, 0) - other.visits.get(v, 0)) ** 2 for v in {*one.visits, *other.visits})
    return (trials[0], min(trials[1], pool.freedom)), (pool.visit_variance * apart, pool.visit_freedom)


def _combined(parts: Sequence[_Part]) -> _Part:
    """Their sum, by Satterthwaite's rule."""
    total = sum(variance for variance, _ in parts)
    if not total:
        return 0.0, 1.0
    return total, 1 / sum((variance / total) ** 2 / freedom for variance, freedom in parts)


def _reach(parts: Sequence[_Part], comparisons: float, power: float = 0.5) -> float:
    """The log of the ratio that would be told from 1 with this power."""
    variance, freedom = _combined(parts)
    errors = float(stdtrit(freedom, 1 - ALPHA / 2 / comparisons) + stdtrit(freedom, power))
    return min(errors * math.sqrt(variance), 50) if variance > 1e-24 else 0.0


@dataclass(frozen=True)
class Resolution:
    """How small a difference between two figures could have been seen, as a share of the lower."""

    share: float
    # How many of each would show half of that. None if no number would: restarts move the figures too much.
    repeats: int | None


def resolution(first: Estimate, second: Estimate, points: int = 2, families: float = 1) -> Resolution | None:
    """In a ranking of so many points. None if either figure is zero, or has no interval."""
    if first.error is None or second.error is None or min(first.mean, second.mean) <= 0:
        return None
    now = statistics.harmonic_mean([first.n, second.n])
    both = _parts_of_ratio(first, second), _parts_of_ratio(first, second, alone=True)

    def visible(repeats: float) -> float:
        pooled, alone = (
            [(variance * now / repeats, freedom * (repeats - 1) / (now - 1)), visits]
            for (variance, freedom), visits in both
        )
        return math.expm1(_threshold(pooled, alone, *_levels(points, families), POWER))

    share = visible(now)
    more = range(math.floor(now) + 1, _MOST_REPEATS)
    place = bisect_left(more, True, key=lambda repeats: visible(repeats) <= share / 2)
    return Resolution(max(share, SMALLEST_DIFFERENCE), more[place] if place < len(more) else None)


def differ(first: Estimate, second: Estimate, comparisons: float = 1) -> bool:
    """Do two figures differ by more than their noise?"""
    return _differ(first, second, comparisons, math.sqrt(comparisons))


def _differ(first: Estimate, second: Estimate, comparisons: float, own_comparisons: float) -> bool:
    larger, smaller = sorted((first, second), key=lambda figure: -figure.mean)
    found = change(larger, smaller, comparisons)
    if found is None or not found.significant:
        return False
    if smaller.mean <= 0:
        return True
    pooled, alone = _parts_of_ratio(larger, smaller), _parts_of_ratio(larger, smaller, alone=True)
    return math.log(larger.mean / smaller.mean) > _threshold(pooled, alone, comparisons, own_comparisons)


def _threshold(
    pooled: Sequence[_Part],
    alone: Sequence[_Part],
    comparisons: float,
    own_comparisons: float,
    power: float = 0.5,
) -> float:
    """The log of the smallest ratio that counts as a difference.

    A noisy point whose few repeats agree by luck borrows too small a noise from the others. So the two
    points' own repeats must bear the difference out, unless it is twofold and far beyond the pooled noise.
    """
    overwhelming = max(math.log(2), _reach(pooled, comparisons * _OVERWHELMING, power))
    return max(_reach(pooled, comparisons, power), min(_reach(alone, own_comparisons, power), overwhelming))


@dataclass(frozen=True)
class Ranking:
    """Places in a list of estimates."""

    best: int
    beaten: tuple[int, ...]  # worse than the best by more than the noise
    tied: tuple[int, ...]  # the others

    @property
    def winner(self) -> bool:
        return bool(self.beaten) and not self.tied


def _levels(points: int, families: float) -> tuple[float, float]:
    """Into how many parts a sole winner's risk is cut: for the pooled noise, and for the points' own."""
    strict = families * (_MARGIN if points <= 3 else 1)
    return strict, strict / min(max(points - 1, 1), _MOST_LENIENCY)


def rank(estimates: Sequence[Estimate], higher_is_better: bool = True, families: float = 1) -> Ranking:
    """Which is best, and which it beats. `families` is how many such rankings share the 5% risk.

    A sole winner must pass a test against every rival. That gets harder with each rival, so it needs no
    further allowance. Beating only some is a pick among all the pairs, and allows for their number.
    """
    sign = 1 if higher_is_better else -1
    best = max(range(len(estimates)), key=lambda place: sign * estimates[place].mean)
    rivals = [place for place in range(len(estimates)) if place != best]
    levels = _levels(len(estimates), families)
    if all(_differ(estimates[best], estimates[place], *levels) for place in rivals):
        return Ranking(best, tuple(rivals), ())
    pairs = math.comb(len(estimates), 2) * families * _MARGIN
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
