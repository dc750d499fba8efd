"""Which points of a sweep can be set against each other, and which of them won."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from brokerlab.analysis import figures, verdicts
from brokerlab.analysis.holding import holds
from brokerlab.analysis.results import Measured, Result
from brokerlab.analysis.stats import Estimate, Ranking, rank
from brokerlab.suite.model import Point, Scalar

# These say what work was asked for. Of points that differ in one, neither beats the other.
_WORKLOAD = {
    *("mode", "rate", "record_size", "compressibility", "payload_file", "keys", "key_count", "slo"),
    *("backlog", "cache", "consumer_groups", "duration", "records", "warmup"),
}

Metric = Literal["rate", "p99"]


@dataclass(frozen=True)
class Contest:
    """Two or more points that did the same work with different settings."""

    given: dict[str, Scalar]  # the work, where the sweep varies that too
    entrants: list[Measured]
    metric: Metric
    estimates: list[Estimate]
    ranking: Ranking
    # The entrants that the ranking leaves out, by place, each with why: such as "missed its slo".
    barred: dict[int, str] = field(default_factory=dict)
    families: int = 1  # the contests of its sweep, which share the risk

    @property
    def best(self) -> Measured:
        return self.entrants[self.ranking.best]

    def nearest_first(self, places: Iterable[int]) -> list[int]:
        best = self.estimates[self.ranking.best]
        return sorted(places, key=lambda place: abs(self.estimates[place].mean - best.mean))


@dataclass(frozen=True)
class Sweep:
    name: str
    results: list[Result]
    contests: list[Contest]

    @property
    def measured(self) -> list[Measured]:
        return [result.measured for result in self.results if result.measured]

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(key for result in self.results for key in result.point.varied))

    @property
    def is_ramp(self) -> bool:
        return any(result.point.ramp for result in self.results)


def work(point: Point) -> dict[str, Scalar]:
    return {key: value for key, value in point.varied.items() if key.split(".")[0] in _WORKLOAD}


def choices(point: Point) -> dict[str, Scalar]:
    return {key: value for key, value in point.varied.items() if key.split(".")[0] not in _WORKLOAD}


def group(results: Sequence[Result]) -> list[Sweep]:
    by_name = defaultdict(list)
    for result in results:
        by_name[result.point.sweep].append(result)
    return [Sweep(name, members, contests(members)) for name, members in by_name.items()]


def contests(results: Sequence[Result]) -> list[Contest]:
    """A point with errors or failed trials does not enter: dropping work is an easy way to be fast."""
    alike = defaultdict(list)
    for result in results:
        point, measured = result.point, result.measured
        if measured and result.status == "ok" and not measured.errors and not point.ramp:
            alike[point.mode, point.rate, point.record_size, tuple(work(point).items())].append(measured)
    fields = [found for members in alike.values() if (found := _field(members))]
    return [_contest(*each, len(fields)) for each in fields]


def _contest(entrants: list[Measured], metric: Metric, values: list[Estimate], families: int) -> Contest:
    """A point that failed at what was asked of it leads only if all did."""
    ranking, barred = rank(values, metric == "rate", families), {}
    faults = {place: fault for place, each in enumerate(entrants) if (fault := _fault(each))}
    if len(faults) < len(entrants) and faults.keys() & {ranking.best, *ranking.tied}:
        sound = [place for place in range(len(entrants)) if place not in faults]
        among = rank([values[place] for place in sound], metric == "rate", families)
        beaten, tied = (tuple(sound[place] for place in places) for places in (among.beaten, among.tied))
        ranking, barred = Ranking(sound[among.best], beaten, tied), faults
    return Contest(work(entrants[0].point), entrants, metric, values, ranking, barred, families)


def _fault(measured: Measured) -> str | None:
    if figures.set_rate(measured.point) and not measured.held:
        return "fell short of its set rate"
    return "missed its slo" if missed(measured) else None


def missed(measured: Measured) -> bool:
    verdict = verdicts.judge(measured)
    return verdict is not None and verdict.status == "missed"


def _field(members: list[Measured]) -> tuple[list[Measured], Metric, list[Estimate]] | None:
    """Points that held a set rate all have the same throughput, so they compete on latency."""
    held = [each for each in members if each.held]
    if len(held) < 2:
        return (members, "rate", [each.rate for each in members]) if len(members) > 1 else None
    timed = [each for each in held if each.latency and each.latency.origin == "due" and each.p99]
    timed = timed or [each for each in held if each.p99]
    return (timed, "p99", [each.p99 for each in timed if each.p99]) if len(timed) > 1 else None


def broke(measured: Measured) -> str | None:
    """Why a step of a ramp did not hold, by the rule that stopped the ramp."""
    verdicts = (holds(measured.point, each) for each in measured.measurements)
    return next((why for held, why in verdicts if not held), None)
