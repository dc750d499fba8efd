"""How like production a run of a captured suite was."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Literal

from brokerlab import formatting as fmt
from brokerlab.analysis import cautions, figures, stats
from brokerlab.analysis.results import Analysis, Measured, Result
from brokerlab.analysis.settings import BOOKKEEPING
from brokerlab.analysis.stats import Estimate
from brokerlab.analysis.usage import Usage
from brokerlab.results.model import Run
from brokerlab.suite import mix
from brokerlab.suite.captured import broker_count_warnings
from brokerlab.suite.model import Captured, Point, Traffic

Verdict = Literal["alike", "unlike", "unsure"]


@dataclass(frozen=True)
class Measure:
    label: str
    metric: str  # in probe/names.py
    bound: float | None  # the share of production's figure within which the lab's is alike


# By the fields of Traffic. Fetches follow the consumers' own settings, which no broker can tell a capture.
MEASURES = {
    "bytes_in": Measure("bytes in", "bytes_in_per_s", 0.1),
    "bytes_out": Measure("bytes out", "bytes_out_per_s", 0.1),
    "records_in": Measure("records in", "records_in_per_s", 0.1),
    "produce_requests": Measure("produce requests", "produce_requests_per_s", 0.25),
    "fetch_requests": Measure("fetch requests", "fetch_requests_per_s", None),
    "cpu_cores": Measure("CPU", "broker_cpu_cores", 0.3),
}
# These name a point, or say when and how often it runs and how it is judged. They change no traffic.
_NOT_TRAFFIC = (*BOOKKEEPING, "slo")
_TROUBLES = ("trials failed", "errors", "fell short", "lag grew", *cautions.STALLS, cautions.NOT_SETTLED)


@dataclass(frozen=True)
class Figure:
    """The mean for one broker, each second, on both sides. What a side could not see is None."""

    measure: Measure
    production: float | None
    repeats: list[float]  # the lab's
    partial: bool = False  # a side saw it on only some of its brokers

    @property
    def lab(self) -> Estimate | None:
        return stats.estimate(self.repeats) if self.repeats else None

    @property
    def ratio(self) -> float | None:
        """The lab's over production's."""
        return self.lab.mean / self.production if self.lab and self.production else None

    @property
    def verdict(self) -> Verdict | None:
        """None for a figure that has no bound."""
        if self.measure.bound is None:
            return None
        if self.production is None or not self.repeats or self.partial or self.is_split:
            return "unsure"
        return "alike" if self.is_near(fmean(self.repeats), self.production) else "unlike"

    @property
    def is_split(self) -> bool:
        """Whether the repeats and their mean lie on both sides of the bound."""
        if not (self.production and self.repeats and self.measure.bound):
            return False
        return len({self.is_near(each, self.production) for each in (*self.repeats, fmean(self.repeats))}) > 1

    def is_near(self, lab: float, production: float) -> bool:
        return abs(lab - production) <= (self.measure.bound or 0) * production


@dataclass(frozen=True)
class Likeness:
    captured: Captured
    point: Point | None  # the one that was compared
    figures: dict[str, Figure]  # by the keys of MEASURES
    # Each side's brokers, busiest first. An external lab has none.
    production: dict[str, Traffic]
    lab: dict[str, Traffic]
    cautions: list[str]

    def labels(self, verdict: Verdict) -> list[str]:
        return [each.measure.label for each in self.figures.values() if each.verdict == verdict]

    @property
    def verdict(self) -> Verdict:
        """Alike only if every figure with a bound was seen, and is."""
        return "unlike" if self.labels("unlike") else "unsure" if self.labels("unsure") else "alike"


def likeness(analysis: Analysis) -> Likeness | None:
    """None unless the run's suite was captured."""
    run, captured = analysis.run, analysis.run.suite.captured
    if not captured:
        return None
    result = _unchanged_base(analysis)
    measured = result.measured if result else None
    names = [host.name for host in run.cluster.group("kafka_broker")] if run.cluster and measured else []
    lab = _traffic(measured.usage, names) if measured else {}
    found = {
        key: Figure(
            measure,
            figures.mean(_seen(captured.production, key)),
            _by_repeat(key, measured, names, run) if measured else [],
            any(0 < len(_seen(side, key)) < len(side) for side in (captured.production, lab)),
        )
        for key, measure in MEASURES.items()
    }
    if measured:
        said = [
            *_other_setup(run, captured, measured.point),
            *_troubles(measured),
            *_unseen(found, lab),
            *_unsteady(found),
            *_uneven(found, captured.production, lab),
        ]
    else:
        said = [_why_nothing(result)]
    point = measured.point if measured else None
    return Likeness(captured, point, found, _busiest_first(captured.production), _busiest_first(lab), said)


def _unchanged_base(analysis: Analysis) -> Result | None:
    """The result of the suite's base at a load factor of 1, whatever factor the base itself has."""
    if not (base := analysis.run.suite.base):
        return None
    wanted = _settings(base)

    def as_base(point: Point) -> Point:
        if base.load_factor == "search":
            return mix.changed(point, load_factor="search")
        return mix.at_factor(point, base.load_factor)

    same = [
        result
        for result in analysis.results
        if result.point.load_factor == 1 and _settings(as_base(result.point)) == wanted
    ]
    return max(same, key=lambda result: result.measured is not None, default=None)


def _settings(point: Point) -> dict[str, dict[str, Any]]:
    loads = point.workloads or {"": point}
    return {name: load.model_dump(exclude=set(_NOT_TRAFFIC)) for name, load in loads.items()}


def _traffic(usage: Usage, brokers: Sequence[str]) -> dict[str, Traffic]:
    return {
        name: Traffic(**{key: usage.hosts.get(name, {}).get(each.metric) for key, each in MEASURES.items()})
        for name in brokers
    }


def _seen(brokers: Mapping[str, Traffic], key: str) -> list[float]:
    return [value for each in brokers.values() if (value := getattr(each, key)) is not None]


def _by_repeat(key: str, measured: Measured, brokers: Sequence[str], run: Run) -> list[float]:
    """The mean for one broker, in each repeat that has one."""
    means = [fmean(seen) for each in measured.repeats if (seen := _seen(_traffic(each.usage, brokers), key))]
    # Only records mean the same to an agent: it counts bytes without keys, batches or compression.
    if not means and key == "records_in" and run.cluster and run.cluster.brokers:
        return [figures.records_per_s(each.produced) / run.cluster.brokers for each in measured.measurements]
    return means


def _busiest_first(brokers: Mapping[str, Traffic]) -> dict[str, Traffic]:
    return dict(sorted(brokers.items(), key=lambda each: [-(getattr(each[1], key) or 0) for key in MEASURES]))


def _why_nothing(result: Result | None) -> str:
    if result:
        return f"The suite's base has no finished trial. {fmt.sentence(result.reason)}"
    return (
        "No point is the suite's unchanged base at a load factor of 1. "
        "To compare one, add a sweep with `vary: {load_factor: [1]}`."
    )


def _other_setup(run: Run, captured: Captured, point: Point) -> Iterator[str]:
    if run.suite.scale < 1:
        yield (
            f"lab_scale shrank the rates to {run.suite.scale:g} of the suite's, so this was not "
            "production's load. Run it at full scale."
        )
    yield from broker_count_warnings(run.suite, run.cluster.brokers if run.cluster else None)
    if captured.brokers != len(captured.production):
        yield (
            f"The suite scales production's {fmt.count(len(captured.production), 'broker')} to "
            f"{captured.brokers}, with the same traffic for each. Their connections and replication differ."
        )
    ours, theirs = point.kafka_version or (run.cluster and run.cluster.kafka_version), captured.kafka_version
    # A cluster may tell only its release, such as 4.1.
    if ours and theirs and any(a != b for a, b in zip(ours.split("."), theirs.split("."), strict=False)):
        yield f"Production ran Kafka {theirs} and the lab {ours}, which may use CPU differently."


def _troubles(measured: Measured) -> Iterator[str]:
    """What went wrong in the trials. A mix's workloads have warnings that the whole has not."""
    first: dict[str, str] = {}
    for each in (measured, *measured.workloads.values()):
        for caution in each.cautions:
            if caution.label in _TROUBLES:
                where = f" in {each.workload}" if each.workload else ""
                first.setdefault(caution.label, f"{caution.label.capitalize()}{where}. {caution}")
    yield from first.values()


def _unseen(found: Mapping[str, Figure], lab: Mapping[str, Traffic]) -> Iterator[str]:
    def listed(chosen: Iterator[Figure]) -> str:
        return fmt.listed((each.measure.label for each in chosen), len(MEASURES))

    if names := listed(each for each in found.values() if each.production is None):
        yield f"The capture could not see production's {names}."
    if names := listed(each for each in found.values() if each.lab is None):
        yield f"The lab has no broker metrics for {names}."
    if found["records_in"].lab and not _seen(lab, "records_in"):
        yield (
            "The lab's records are those that its own producers had acknowledged, shared evenly among "
            "its brokers. Other clients' records are not counted."
        )
    if names := listed(each for each in found.values() if each.partial):
        yield f"Only some brokers gave {names}, and their mean may not be the cluster's."
    if found["cpu_cores"].ratio is not None:
        yield (
            "A core of one kind of machine is not a core of another. CPU compares only on like machines, "
            "with production's profile and security."
        )


def _unsteady(found: Mapping[str, Figure]) -> Iterator[str]:
    for each in found.values():
        if each.is_split and each.production:
            low, high = min(each.repeats) / each.production, max(each.repeats) / each.production
            yield (
                f"The repeats' {each.measure.label} ran from {low:.2f} to {high:.2f} times production's, "
                "on both sides of the bound. Longer trials or a quieter machine may tell."
            )


def _uneven(
    found: Mapping[str, Figure], production: Mapping[str, Traffic], lab: Mapping[str, Traffic]
) -> Iterator[str]:
    """Means that are alike can hide a busiest broker that is not, and that one reaches its limit first."""
    apart = []
    for key, each in found.items():
        if each.verdict == "alike" and each.production and _seen(lab, key):
            ours, theirs = max(_seen(lab, key)), max(_seen(production, key))
            if not each.is_near(ours, theirs):
                apart.append(f"{ours / theirs:.2f} times the {each.measure.label}")
    if apart:
        yield (
            f"The load is spread differently: the lab's busiest broker has {fmt.listed(apart, len(apart))} "
            "of production's busiest."
        )
