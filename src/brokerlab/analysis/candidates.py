"""The points among which `recommend` chooses, and how each stands against its set rate and its `slo`.

A sweep's contests leave out the points that fell short or failed. The starting value may be one of them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from brokerlab.analysis import figures, settings, stats, verdicts
from brokerlab.analysis.bounds import Status
from brokerlab.analysis.results import Result
from brokerlab.analysis.settings import Settings
from brokerlab.analysis.stats import Estimate
from brokerlab.analysis.sweeps import Metric, Sweep, work
from brokerlab.suite import twins
from brokerlab.suite.model import Point, uses_kafka


@dataclass(frozen=True)
class Candidate:
    result: Result
    settings: Settings
    verdict: verdicts.Verdict | None
    short: int  # the repeats that missed a set rate which another candidate held

    @property
    def point(self) -> Point:
        return self.result.point

    @property
    def status(self) -> Status:
        return self.verdict.status if self.verdict else "met"

    @property
    def repeats(self) -> int:
        return len(self.result.measured.repeats) if self.result.measured else 0

    @property
    def misses_rate(self) -> bool:
        """One short repeat may be a stall, and is no reason to change a setting."""
        return self.short > max(1, self.repeats / 2)

    @property
    def must_move(self) -> bool:
        return self.status == "missed" or self.misses_rate

    @property
    def eligible(self) -> bool:
        """May it be moved to? Dropping work is an easy way to be fast, so errors rule it out."""
        measured = self.result.measured
        sound = self.result.status == "ok" and measured is not None and not measured.errors
        return sound and not self.short and self.status != "missed"

    def figure(self, metric: Metric) -> Estimate | None:
        if not (measured := self.result.measured):
            return None
        return measured.rate if metric == "rate" else measured.p99


@dataclass(frozen=True)
class Group:
    """The points of a sweep that did the same work."""

    sweep: str
    candidates: list[Candidate]
    metric: Metric
    unmeasured: list[Result]  # with neither a figure nor a missed bound
    holdable: bool  # whether any of them held a set rate


def groups(sweeps: Sequence[Sweep]) -> Iterator[Group]:
    for sweep in sweeps:
        originals = twins.originals(result.point for result in sweep.results)
        alike = defaultdict(list)
        for result in sweep.results:
            point = result.point
            if uses_kafka(point) and not point.ramp and originals[point.id] == point.id:
                alike[point.mode, point.rate, point.record_size, tuple(work(point).items())].append(result)
        yield from (group for members in alike.values() if (group := _group(sweep.name, members)).candidates)


def _group(sweep: str, results: Sequence[Result]) -> Group:
    holding = [each.measured for each in results if each.measured and each.measured.held]
    candidates, unmeasured = [], []
    for result in results:
        repeats = result.measured.measurements if result.measured and holding else []
        short = sum(not figures.held_rate(result.point, each) for each in repeats)
        found = Candidate(result, settings.flat(result.point), verdicts.of_result(result), short)
        if result.measured or found.status == "missed":
            candidates.append(found)
        else:
            unmeasured.append(result)
    # Points that held a set rate all have the same throughput, so they compete on latency.
    metric: Metric = "p99" if any(each.p99 for each in holding) else "rate"
    return Group(sweep, candidates, metric, unmeasured, bool(holding))


def beating(start: Candidate, others: Sequence[Candidate], metric: Metric) -> list[Candidate]:
    """Those that are better than the start by more than the noise."""
    before, sign = start.figure(metric), 1 if metric == "rate" else -1
    return [
        each
        for each in others
        if before
        and (after := each.figure(metric))
        and sign * after.mean > sign * before.mean
        and stats.differ(before, after, len(others))
    ]


def pick(start: Candidate, others: Sequence[Candidate], metric: Metric) -> Candidate | None:
    """The eligible candidate to move to, if any. It never stands worse against the bound than the start."""
    met = [each for each in others if each.status == "met"]
    if start.misses_rate:
        return best(start, met or others, metric)
    if start.status == "missed":
        return best(start, met or beating(start, others, "p99"), metric)
    better = beating(start, others, metric)
    sure = [each for each in better if each.status == "met"]
    return best(start, sure if sure or start.status == "met" else better, metric)


def best(start: Candidate, others: Sequence[Candidate], metric: Metric) -> Candidate | None:
    """Of those that are as good as the best, the one with the fewest changes."""
    sign = 1 if metric == "rate" else -1
    scored = [(each, figure) for each in others if (figure := each.figure(metric))]
    if not scored:
        return None
    top = max((figure for _, figure in scored), key=lambda figure: sign * figure.mean)
    return min(
        (pair for pair in scored if not stats.differ(top, pair[1])),
        key=lambda pair: (len(settings.differing(start.settings, pair[0].settings)), -sign * pair[1].mean),
    )[0]
