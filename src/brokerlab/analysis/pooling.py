"""One figure of several alike points, estimated from all their trials as they were run.

On a log scale a trial is its point's level, plus a drift in time, plus a shift for its visit to the stage,
plus noise. docs/statistics.md has the reasons.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from brokerlab.analysis.stats import EARLY_STOP_WIDENING, Estimate, Noise, Pool, estimate
from brokerlab.analysis.variances import Floats, moderate

# A drift is taken out only if noise alone would look like it this seldom.
_CLEAR_DRIFT = 0.01
_FEWEST_FREEDOM_FOR_DRIFT = 4
_SOME_FREEDOM = 0.9  # with less, residuals say nothing of the noise
# Two settings get three visits, which say next to nothing of how far a restart moves a figure. This guess
# counts as one more pair of visits, so that two that agree by luck do not make a winner.
_USUAL_VISIT_SHIFT = 0.05


@dataclass(frozen=True)
class Sample:
    """One point's trials."""

    values: Sequence[float]
    times: Sequence[float]  # in seconds
    visits: Sequence[int]
    stopped_early: bool = False


@dataclass(frozen=True)
class Fitted:
    estimate: Estimate
    adjustment: float | None = None  # for drift, as a share of the plain mean


def fit(samples: Sequence[Sample]) -> list[Fitted]:
    """A point with one repeat or a figure of zero stands alone, as does one with no other like it."""
    found = [Fitted(estimate(each.values, each.stopped_early)) for each in samples]
    places = [place for place, each in enumerate(samples) if len(each.values) > 1 and min(each.values) > 0]
    if len(places) > 1:
        for place, fitted in zip(places, _fit([samples[place] for place in places]), strict=True):
            found[place] = fitted
    return found


class _Trials:
    """The trials of all the points in columns, weighted by the inverse of each point's variance."""

    def __init__(self, samples: Sequence[Sample], variances: Floats) -> None:
        self.counts = np.array([len(each.values) for each in samples])
        self.point = np.repeat(np.arange(len(samples)), self.counts)
        self.weight = 1 / variances[self.point]
        self.values = np.array([value for each in samples for value in each.values], dtype=float)
        self.visit = np.unique([visit for each in samples for visit in each.visits], return_inverse=True)[1]
        times = np.array([time for each in samples for time in each.times], dtype=float)
        self.time = (times - times.mean()) / (np.ptp(times) or 1)
        # The points of a stage that was visited twice show together how its second visit differed.
        ends = [(min(each.visits), max(each.visits)) for each in samples]
        numbers = {pair: number for number, pair in enumerate(dict.fromkeys(ends))}
        self._stage = np.array([numbers[pair] for pair in ends])[self.point]
        later = [float(visit > min(each.visits)) for each in samples for visit in each.visits]
        self._later = self._centred(np.array(later))
        information = np.bincount(self._stage, self.weight * self._later**2)
        self._revisited = information > 0
        self._information = np.where(self._revisited, information, 1)

    def sums(self, column: Floats) -> Floats:
        return np.bincount(self.point, column).astype(float)

    def means(self, column: Floats) -> Floats:
        means: Floats = self.sums(column) / self.counts
        return means

    def visit_means(self, column: Floats) -> Floats:
        """For each trial, the mean of its visit."""
        means: Floats = np.bincount(self.visit, column) / np.bincount(self.visit)
        return means[self.visit]

    def shifts(self, column: Floats) -> Floats:
        """From the first visit to the second, for each stage that had two."""
        return self._shifts(column)[self._revisited]

    def shift_variances(self) -> Floats:
        """What the noise of trials alone gives those."""
        return 1 / self._information[self._revisited]

    def residuals(self, column: Floats) -> Floats:
        """What the points' levels and the visits' shifts leave."""
        left: Floats = self._centred(column) - self._shifts(column)[self._stage] * self._later
        return left

    def freedom(self) -> Floats:
        """Of each point's residuals."""
        used = self.sums(self.weight * self._later**2 / self._information[self._stage])
        left: Floats = np.maximum(self.counts - 1 - used, 0)
        return left

    def _centred(self, column: Floats) -> Floats:
        return column - np.take(self.means(column), self.point)

    def _shifts(self, column: Floats) -> Floats:
        shifts: Floats = np.bincount(self._stage, self.weight * self._later * column) / self._information
        return shifts


@dataclass(frozen=True)
class _Drift:
    by_trial: Floats
    variance: Floats  # that taking it out adds to each point's mean
    freedom: Floats  # that fitting it took from each point


def _fit(samples: Sequence[Sample]) -> list[Fitted]:
    trials = _Trials(samples, np.ones(len(samples)))
    logs = np.log(trials.values)
    if trials.freedom().sum() < _SOME_FREEDOM:
        return [Fitted(estimate(each.values, each.stopped_early)) for each in samples]

    def noise(logs: Floats, freedom: Floats) -> tuple[Floats, Floats]:
        return moderate(trials.sums(trials.residuals(logs) ** 2), freedom)

    freedom = trials.freedom()
    variances, freedoms = noise(logs, freedom)
    trials = _Trials(samples, variances)
    drifts = []
    if within := _drift_within_visits(trials, logs):
        drifts.append(within)
        logs = logs - within.by_trial
        freedom = np.maximum(trials.freedom() - within.freedom, 0)
        variances, freedoms = noise(logs, freedom)
        trials = _Trials(samples, variances)
    if across := _drift_across_visits(trials, logs):
        drifts.append(across)
        logs = logs - across.by_trial
    pool = Pool(float(freedom.sum()), *_visit_noise(trials, logs, fitted=across is not None))
    plain = trials.means(trials.values)
    level = np.mean(trials.values / np.exp(logs))  # the drift's average over the run
    means = trials.means(np.exp(logs)) * level if drifts else plain
    added = sum((drift.variance for drift in drifts), np.zeros(len(samples)))
    pooled = np.column_stack([variances / trials.counts + added, freedoms])
    # Repeats that stopped because they agreed understate their own noise. In the pool the others offset that.
    widening = np.array([EARLY_STOP_WIDENING**2 if each.stopped_early else 1 for each in samples])
    squares = trials.sums(trials.residuals(logs) ** 2) * widening
    own = np.column_stack([squares / np.maximum(freedom, _SOME_FREEDOM) / trials.counts + added, freedom])
    alone = np.where(freedom[:, None] >= _SOME_FREEDOM, own, pooled)
    found = []
    for sample, mean, before, first, second in zip(
        samples, means.tolist(), plain.tolist(), pooled.tolist(), alone.tolist(), strict=True
    ):
        n = len(sample.values)
        shares = {visit: count / n for visit, count in Counter(sample.visits).items()}
        error = mean * math.sqrt(first[0] + pool.visit_variance * sum(share**2 for share in shares.values()))
        figure = Estimate(mean, n, error, Noise(pool, tuple(first), tuple(second), shares))
        found.append(Fitted(figure, mean / before - 1 if drifts else None))
    return found


def _drift_within_visits(trials: _Trials, logs: Floats) -> _Drift | None:
    """A line or a parabola in time, whichever is clearer. It leaves each visit's own level alone."""
    left = trials.residuals(logs)
    total, freedom = float(trials.weight @ left**2), float(trials.freedom().sum())
    clearest, found = _CLEAR_DRIFT / 2, None
    curves = [column - trials.visit_means(column) for column in (trials.time, trials.time**2)]
    for degree in (1, 2):
        if freedom - degree < _FEWEST_FREEDOM_FOR_DRIFT or total < 1e-6:
            break
        columns = np.column_stack([trials.residuals(curve) for curve in curves[:degree]])
        weighted = columns * trials.weight[:, None]
        information = weighted.T @ columns
        if np.linalg.eigvalsh(information)[0] < 1e-9 * trials.weight.sum():
            break
        inverse = np.linalg.inv(information)
        slopes = inverse @ (weighted.T @ left)
        rest = max(float(trials.weight @ (left - columns @ slopes) ** 2), 1e-12) / (freedom - degree)
        chance = fdtrc(degree, freedom - degree, max(total / rest - freedom + degree, 0) / degree)
        if chance < clearest:
            offsets = np.column_stack([trials.means(curve) for curve in curves[:degree]])
            clearest = float(chance)
            found = _Drift(
                np.column_stack(curves[:degree]) @ slopes,
                rest * ((offsets @ inverse) * offsets).sum(axis=1),
                trials.sums(((weighted @ inverse) * columns).sum(axis=1)),
            )
    return found


def _drift_across_visits(trials: _Trials, logs: Floats) -> _Drift | None:
    """A line in time, if the stages' second visits differ from their first in step with the time between."""
    time = trials.visit_means(trials.time)
    gaps, shifts = trials.shifts(time), trials.shifts(logs)
    if len(gaps) < 3 or (information := gaps @ gaps) < 1e-9:
        return None
    slope = gaps @ shifts / information
    rest = max(float(((shifts - slope * gaps) ** 2).sum()) / (len(gaps) - 1), 1e-12)
    if fdtrc(1, len(gaps) - 1, slope**2 * information / rest) >= _CLEAR_DRIFT:
        return None
    return _Drift(slope * time, rest / information * trials.means(time) ** 2, np.zeros(len(trials.counts)))


def _visit_noise(trials: _Trials, logs: Floats, fitted: bool) -> tuple[float, float]:
    """The variance of a visit's shift, and its degrees of freedom. `fitted`: a drift took one of those."""
    if not trials.visit.any():
        return 0.0, 1.0
    shifts = trials.shifts(logs)
    freedom = len(shifts) - fitted + 1
    excess = max(float((shifts**2 - trials.shift_variances()).sum()) / 2, 0)
    return (excess + _USUAL_VISIT_SHIFT**2) / freedom, freedom
