"""The load to plan for: each workload's rate, and what it asks of the disks and the network."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from brokerlab import formatting as fmt
from brokerlab.analysis import figures, offered, storage
from brokerlab.analysis.ceiling import Ceilings
from brokerlab.analysis.ranges import Range
from brokerlab.analysis.rate_steps import same_work
from brokerlab.analysis.results import Analysis, Measured
from brokerlab.analysis.storage import Log, Storage
from brokerlab.errors import InputError
from brokerlab.lab.cluster import Cluster
from brokerlab.suite import payloads, rates
from brokerlab.suite.model import Point, holders

# lab_scale lowers no rate below this, so such a rate does not show what was typed.
_LOWEST_SCALED = 10


@dataclass(frozen=True)
class Target:
    """With no rate, the target is the highest rate that the suite set, or else the rate measured.

    For a mix, or a search for the load factor, it is the rates at a factor of 1.
    """

    records_per_s: float | None = None  # with bursts, the mean
    mb_per_s: float | None = None
    retention_seconds: float = 7 * 86400.0  # in a mix, for the workloads that set no retention.ms
    utilisation: float = 0.8  # of throughput and of disk space, with the failure in progress
    consumer_groups: int | None = None
    record_size: int | None = None
    point: str | None = None
    times: float | None = None  # the rates that the suite typed
    workload_retention: Mapping[str, float] | None = None  # seconds, by name

    @property
    def has_rate(self) -> bool:
        return bool(self.records_per_s or self.mb_per_s or self.times)


@dataclass(frozen=True)
class Stream:
    """One workload that writes."""

    name: str  # empty for a plain point
    point: Point
    log: Log
    rate: float  # records a second where its pattern is at 1, aborted ones included
    groups: int
    retention_seconds: float
    retention_bytes: float = math.inf  # of a partition

    @property
    def mean(self) -> float:
        return self.rate * offered.cycle_mean(self.point)

    @property
    def peak(self) -> float:
        return self.rate * rates.peak_times(self.point)

    def bytes_each(self, low: float, high: float, exact: bool) -> Range:
        """With `exact`, a meter's error cannot make a record that no codec shrank smaller than its value."""
        plain = payloads.codec(self.point) == "none" and self.log.kept == self.log.sent
        least = self.log.size if exact and plain else 0
        return Range(max(low, least), max(high, least))

    @cached_property
    def storage(self) -> Storage:
        return self.log.storage(self.mean, self.retention_seconds, self.retention_bytes)


@dataclass(frozen=True)
class Demand:
    streams: list[Stream]
    # The workloads that only read, at a set rate: each with its MB/s at the peak, before compression.
    readers: list[tuple[Point, float]]
    factor: float | None  # times the rates that the suite typed; None if it typed none, or nobody asked

    @property
    def records_per_s(self) -> float:
        return sum(each.mean for each in self.streams)

    @property
    def mb_per_s(self) -> float:
        return sum(each.mean * each.log.size for each in self.streams) / 1e6

    @property
    def peak_mb_per_s(self) -> float:
        """With all the bursts at once."""
        return sum(each.peak * each.log.size for each in self.streams) / 1e6

    @property
    def stored(self) -> Range:
        return _total(each.storage.stored for each in self.streams)

    def times(self, by: float) -> "Demand":
        return Demand(
            [replace(each, rate=each.rate * by) for each in self.streams],
            [(point, mb_per_s * by) for point, mb_per_s in self.readers],
            self.factor and self.factor * by,
        )

    def holders(self, brokers: int) -> int:
        return min(brokers, sum(holders(each.point, brokers) for each in self.streams))

    def disk_share(self, ceilings: Ceilings, exact: bool = False) -> Range | None:
        """Of the disks' speed, at the peak. Workloads on few brokers are taken to meet on one."""
        shares = []
        for each in self.streams:
            if not (ceiling := ceilings.of(each.point)) or not ceiling.disk:
                return None
            size = each.bytes_each(each.log.kept.low, each.log.kept.high, exact)
            shares.append(size.times(each.peak / 1e6 / ceiling.disk))
        return _total(shares)

    def network_share(self, ceilings: Ceilings, exact: bool = False) -> Range | None:
        """Of the brokers' links in their busier direction, at the peak."""
        inbound, outbound = [], []
        for each in self.streams:
            # With no readers, the ceiling is that of the replicas coming in.
            ceiling = ceilings.of(each.point.model_copy(update={"mode": "produce"}))
            if not ceiling or not ceiling.network:
                return None
            sent, kept, replicas = each.log.sent, each.log.kept, each.point.replication_factor
            size = each.bytes_each(min(sent.low, kept.low), max(sent.high, kept.high), exact)
            inbound.append(size.times(each.peak / 1e6 / ceiling.network))
            outbound.append(inbound[-1].times((each.groups + replicas - 1) / replicas))
        for point, mb_per_s in self.readers:
            if (ceiling := ceilings.of(point)) and ceiling.network:
                # How its backlog compressed is not recorded.
                outbound.append(Range(0, mb_per_s / ceiling.network))
        ways = _total(inbound), _total(outbound)
        return Range(max(way.low for way in ways), max(way.top for way in ways))


def of(analysis: Analysis, measured: Measured, cluster: Cluster, target: Target) -> Demand:
    """The point's workloads, in their proportions, at the target's rate."""
    found, point = _as_measured(analysis, measured, cluster, target), measured.point
    if target.times:
        if not found.factor:
            raise InputError(
                f"--rate: {target.times:g}x multiplies the rates that the suite set, and "
                f"{_no_rate(measured)} Give the load itself, such as 200k or 150MB/s."
            )
        return found.times(target.times / found.factor)
    if not point.workloads and point.load_factor == 1 and "load_factor" not in point.varied:
        found = replace(found, factor=None)
    if target.mb_per_s:
        return found.times(target.mb_per_s / found.mb_per_s)
    if target.records_per_s:
        return found.times(target.records_per_s / found.records_per_s)
    if point.workloads or point.load_factor == "search":
        return found.times(1 / found.factor) if found.factor else found
    planned = [
        each.rate * offered.cycle_mean(each)
        for each in analysis.run.suite.points
        if each.sweep == point.sweep and not isinstance(each.rate, str) and each.load_factor != "search"
    ]
    return found.times(max(planned) / found.records_per_s) if planned else found


def _as_measured(analysis: Analysis, measured: Measured, cluster: Cluster, target: Target) -> Demand:
    writers = offered.writers(measured)
    check_names(target, writers)
    streams = []
    for name, log in storage.logs(measured, cluster, target.record_size).items():
        point = writers[name].point
        groups = figures.groups_reading(point) if target.consumer_groups is None else target.consumer_groups
        stream = Stream(
            name, point, log, offered.rate(writers[name]), groups, *retention(name, point, target)
        )
        check_finite(name, stream.storage.stored.top)
        streams.append(stream)
    readers = [
        (
            point,
            offered.rate(each) * rates.peak_times(point) * point.consumer_groups * point.record_size / 1e6,
        )
        for each in measured.workloads.values()
        if (point := each.point).mode == "consume" and not isinstance(point.rate, str)
    ]
    typed = [_typed(analysis, each.point, plain=not each.name) for each in streams]
    return Demand(streams, readers, streams[0].rate / typed[0] if typed[0] and all(typed) else None)


def check_names(target: Target, writers: Collection[str]) -> None:
    if unknown := next((name for name in target.workload_retention or {} if name not in writers), None):
        known = fmt.listed(filter(None, writers), 8) or "none"
        raise InputError(f"--retention: {unknown!r} is not a workload that writes. The point has {known}.")


def check_finite(name: str, stored_bytes: float) -> None:
    if not math.isfinite(stored_bytes):
        raise InputError(
            f"The workload {name} has retention.ms -1, so no disk is large enough. "
            f"Give the time to plan for, as in --retention {name}=365d."
        )


def retention(name: str, point: Point, target: Target) -> tuple[float, float]:
    """The seconds for which a workload's records are kept, and the most bytes in each partition."""
    own = point.topic if name else {}
    seconds = _limit(own, "retention.ms", target.retention_seconds * 1000) / 1000
    return (target.workload_retention or {}).get(name) or seconds, _limit(own, "retention.bytes", math.inf)


def _limit(topic: Mapping[str, str], key: str, default: float) -> float:
    """Kafka's -1 is no limit."""
    try:
        value = int(topic.get(key, ""))
    except ValueError:
        return default
    return math.inf if value < 0 else value


def _typed(analysis: Analysis, point: Point, plain: bool) -> float | None:
    """The rate before `load_factor` and lab_scale. Where a sweep has several, the planned or the highest."""
    suite = analysis.run.suite
    alike = [each for each in suite.points if same_work(point, each)] if plain else [point]
    base = [suite.base] if plain and suite.base and not suite.base.workloads else []
    for points in ([each for each in alike if each.sweep == point.sweep], alike, base):
        if found := [each for each in points if not isinstance(each.rate, str)]:
            highest = max(found, key=lambda each: float(each.rate) / _factor(each))
            rate = float(highest.rate)
            if plain and highest.sweep in suite.planned_rates:
                rate = suite.planned_rates[highest.sweep] / rates.mean_times(highest)
            rate /= _factor(highest)
            return None if suite.scale < 1 and rate <= _LOWEST_SCALED * (1 + 1e-9) else rate / suite.scale
    return None


def _factor(point: Point) -> float:
    return 1.0 if point.load_factor == "search" else point.load_factor


def _no_rate(measured: Measured) -> str:
    parts = offered.writers(measured).items()
    if unset := [name or measured.point.id for name, each in parts if isinstance(each.point.rate, str)]:
        return f"it set none for {fmt.listed(unset)}."
    return "lab_scale shrank those too far to tell them."


def _total(ranges: Iterable[Range]) -> Range:
    listed = list(ranges)
    return Range(sum(each.low for each in listed), sum(each.top for each in listed))
