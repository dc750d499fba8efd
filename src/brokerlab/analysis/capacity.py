"""How much more a cluster can take, and how large one must be for a target load."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from brokerlab import formatting as fmt
from brokerlab.analysis import cautions, figures, naming, settings, throughput, verdicts
from brokerlab.analysis.ranges import ONE_REPEAT, Range
from brokerlab.analysis.record_bytes import RecordBytes
from brokerlab.analysis.results import Analysis, Measured
from brokerlab.analysis.storage import Log
from brokerlab.analysis.throughput import Basis, Bound, Step
from brokerlab.errors import InputError
from brokerlab.formatting import number
from brokerlab.lab.cluster import Cluster
from brokerlab.suite import twins
from brokerlab.suite.model import Point, holders, uses_kafka

__all__ = ["Basis", "Bound", "Capacity", "Scenario", "Target", "plan"]

Failure = Literal["all up", "one broker down", "one zone down"]

# A range is wide if its top is over this many times its bottom. With a wide one from light loads alone,
# a target over this many times the bottom is not sized.
_WIDE = 2


@dataclass(frozen=True)
class Target:
    """With neither rate, the target is the highest rate that the suite set, or else the rate measured."""

    records_per_s: float | None = None
    mb_per_s: float | None = None
    retention_seconds: float = 7 * 86400.0
    utilisation: float = 0.8  # of throughput and of disk space, with the failure in progress
    consumer_groups: int | None = None
    record_size: int | None = None
    point: str | None = None


@dataclass(frozen=True)
class Scenario:
    """Every figure but the healthy cluster's capacity assumes that capacity grows in step with brokers.

    The first figures are the safe ends of their ranges. What the run cannot tell is None.
    """

    name: Failure
    capacity_mb_per_s: float
    headroom: float  # the share by which the target could grow
    basis: Basis
    brokers_needed: int | None
    disk_bytes_per_broker: float | None  # with that many brokers
    capacity_mb_per_s_high: float | None = None
    headroom_high: float | None = None
    brokers_needed_low: int | None = None
    disk_bytes_per_broker_with_fewest: float | None = None


@dataclass(frozen=True)
class Capacity:
    point: str
    description: str
    brokers: int
    record_size: int
    target_mb_per_s: float
    target_records_per_s: float
    measured_mb_per_s: float
    retention_seconds: float
    utilisation: float
    stored_bytes: float  # over all replicas, as the log holds them; the high end
    bounds: list[Bound]  # the lowest comes first
    scenarios: list[Scenario]
    cautions: list[str]
    stored_bytes_low: float | None = None
    bytes_per_record: RecordBytes | None = None
    compacted: bool = False
    slo: str | None = None  # the point's verdict: met, missed or unsure
    slo_detail: str | None = None
    first_to_run_out: list[str] = field(default_factory=list)  # those that may be; none if unknown
    declined: str | None = None  # why the brokers needed are not given
    next_sweep: str | None = None  # for the suite's `sweeps`, in YAML: what would narrow a wide range


def plan(analysis: Analysis, target: Target) -> Capacity:
    (chosen, rivals), cluster = _choose(analysis, target), analysis.run.cluster
    if cluster is None:
        raise InputError(f"run {analysis.run.id} does not say what cluster it measured.")
    rates = throughput.steps(analysis, chosen, rivals)
    step = _start(rates, chosen)
    measured, point = step.measured, step.measured.point
    log = Log(measured, cluster, target.record_size)
    planned = [
        rate
        for each in analysis.results
        if each.point.sweep == point.sweep
        if (rate := figures.set_rate(each.point))
    ]
    records = target.records_per_s or max(planned, default=measured.rate.mean)
    wanted = target.mb_per_s or records * log.size / 1e6
    storage = log.storage(wanted * 1e6 / log.size, target.retention_seconds)

    bounds = throughput.bounds(analysis, rates, log, target.consumer_groups)
    unseen = throughput.unmeasured(analysis, bounds)
    low = min(bounds[0].mb_per_s, max(each.floor for each in rates) if unseen else math.inf)
    known = Range(low, min((b.mb_per_s_high for b in bounds if b.mb_per_s_high is not None), default=None))
    declined = _decline(rates, known, wanted)
    sizer = _Sizer(cluster, point, known, wanted, storage.stored.top, target.utilisation, not declined)
    size = round(measured.mb_per_s.mean * 1e6 / measured.rate.mean)
    return Capacity(
        point=point.id,
        description=f"{naming.name(point)}: {fmt.size(size)} records, "
        f"{fmt.count(point.replication_factor, 'replica')}, acks {point.producer.get('acks', 'all')}",
        brokers=cluster.brokers,
        record_size=size,
        target_mb_per_s=wanted,
        target_records_per_s=wanted * 1e6 / log.size,
        measured_mb_per_s=measured.mb_per_s.mean,
        retention_seconds=target.retention_seconds,
        utilisation=target.utilisation,
        stored_bytes=storage.stored.top,
        bounds=bounds,
        scenarios=list(sizer.scenarios("measured" if unseen else bounds[0].basis)),
        cautions=[
            *_doubts(rates, step, unseen),
            *storage.cautions,
            *_cautions(cluster, measured, target),
            *cautions.of_run(analysis.run),
        ],
        stored_bytes_low=storage.stored.low,
        bytes_per_record=log.kept,
        compacted=storage.compacted,
        slo=step.verdict.status if step.verdict else None,
        slo_detail=str(step.verdict) if step.verdict else None,
        first_to_run_out=[] if unseen else _first(bounds, known),
        declined=declined,
        next_sweep=_next_sweep(analysis, chosen) if _wide(known) else None,
    )


def _choose(analysis: Analysis, target: Target) -> tuple[Measured, int]:
    """The point most like production: the safest settings, through a real client, at the highest rate.

    Also how many points it was picked from by its rate alone.
    """
    writing = [
        each
        for each in analysis.measured
        if each.point.mode != "consume" and uses_kafka(each.point) and each.rate.mean > 0
    ]
    if target.point is not None:
        if chosen := next((each for each in writing if each.point.id == target.point), None):
            return chosen, 1
        known = fmt.listed((each.point.id for each in writing), 8) or "none"
        raise InputError(
            f"--point: {target.point!r} is not a point that wrote to Kafka. This run has {known}."
        )
    if not writing:
        raise InputError(
            f"run {analysis.run.id} has no point that wrote to Kafka. Run a suite that produces."
        )

    def likeness(each: Measured) -> tuple[float, ...]:
        point, verdict = each.point, verdicts.judge(each)
        return (
            not each.errors,
            -abs(math.log(point.record_size / target.record_size)) if target.record_size else 0,
            point.replication_factor,
            {"0": 0, "1": 1}.get(point.producer.get("acks", "all"), 2),
            point.driver != "wire",
            verdict is not None,
            verdict.status == "met" if verdict else not each.held,
        )

    scores = [likeness(each) for each in writing]
    top = max(scores)
    best = [each for each, score in zip(writing, scores, strict=True) if score == top]
    rivals = set(twins.originals(each.point for each in best if not each.held).values())
    return max(best, key=lambda each: each.rate.mean), max(len(rivals), 1)


def _start(rates: Sequence[Step], chosen: Measured) -> Step:
    """With a bound, the highest rate that met it; or if none did, the lowest, which came nearest."""
    if not chosen.point.slo:
        return next(each for each in rates if each.measured is chosen)
    return next((each for each in reversed(rates) if each.usable), rates[0])


def _wide(known: Range) -> bool:
    return known.top > _WIDE * known.low


def _first(bounds: Sequence[Bound], known: Range) -> list[str]:
    if known.high is None:
        return []
    # What was seen to run out needs no guess, unless something else is sure to run out before it.
    if bounds[0].basis == "measured" and bounds[0].mb_per_s_high == known.high:
        return [bounds[0].resource] if bounds[0].resource != "unknown" else []
    return [each.resource for each in bounds if each.mb_per_s <= known.high and each.resource != "unknown"]


def _decline(rates: Sequence[Step], known: Range, wanted: float) -> str | None:
    usable = [each for each in rates if each.usable]
    if not usable:
        if any(each.verdict and each.verdict.status == "missed" for each in rates):
            return (
                "The slo was not met at any rate measured, and more brokers may not mend that. Look at the "
                "settings that add latency, such as linger.ms, or measure lower rates."
            )
        return "No rate measured is known to meet the slo."
    if not known.low:
        return "The consumers read nothing, so no rate is known to be carried."
    light = all(each.measured.held or not each.blames_cluster for each in usable)
    if light and _wide(known) and wanted > _WIDE * known.low:
        return (
            f"The target is {number(wanted / usable[-1].mb_per_s, 2)} times the highest rate known to "
            "hold, and the run does not show where the cluster's limit is."
        )
    return None


def _next_sweep(analysis: Analysis, chosen: Measured) -> str:
    """The chosen point again, pushed to its limit."""
    point = chosen.point
    ours, base = settings.flat(point), settings.flat(analysis.run.suite.base or Point())
    fixed: dict[str, object] = {
        key: ours.get(key, settings.UNSET)
        for key in settings.differing(ours, base)
        if settings.section(key) not in throughput.SAME_WORK
    }
    if point.slo:
        fixed |= {"rate": "search", "slo": {name: f"{limit * 1000:g}ms" for name, limit in point.slo.items()}}
    else:
        fixed |= {"rate": "max", "producers": "search"}
    fixed["repeats"] = max(5, 2 * len(chosen.repeats))
    return f"- name: capacity\n  fixed: {json.dumps(fixed)}"


def _zones(cluster: Cluster) -> int:
    return len({host.rack for host in cluster.group("kafka_broker") if host.rack})


@dataclass(frozen=True)
class _Sizer:
    cluster: Cluster
    point: Point
    known: Range  # the capacity of the cluster measured
    wanted: float
    stored: float
    utilisation: float
    sized: bool

    def scenarios(self, basis: Basis) -> Iterator[Scenario]:
        used, zones = holders(self.point, self.cluster.brokers), _zones(self.cluster)
        left: dict[Failure, int] = {"all up": used, "one broker down": used - 1}
        if zones > 1:
            left["one zone down"] = used - math.ceil(used / zones)
        for name, brokers in left.items():
            capacity = self.known.times(brokers / used)
            most = fewest = disk = disk_with_fewest = None
            if self.sized:
                most, disk = self._needed(name, self.known.low / used)
                fewest, disk_with_fewest = self._needed(name, self.known.top / used)
            yield Scenario(
                name=name,
                capacity_mb_per_s=capacity.low,
                headroom=capacity.low / self.wanted - 1,
                basis=basis if brokers == used else "extrapolated",
                brokers_needed=most,
                disk_bytes_per_broker=disk,
                capacity_mb_per_s_high=capacity.high,
                headroom_high=None if capacity.high is None else capacity.high / self.wanted - 1,
                brokers_needed_low=fewest,
                disk_bytes_per_broker_with_fewest=disk_with_fewest,
            )

    def _needed(self, failure: Failure, each: float) -> tuple[int, float]:
        """Brokers that carry `each` MB/s, and the disk for each of them."""
        replicas, zones = self.point.replication_factor, _zones(self.cluster)
        working = max(1, math.ceil(self.wanted / (each * self.utilisation) - 1e-9))
        if failure == "one zone down":
            # The fewest brokers, spread evenly, of which `working` are outside the fullest zone.
            needed = max(working + math.ceil(working / (zones - 1)), replicas)
            lost = math.ceil(needed / zones)
        else:
            lost = int(failure == "one broker down")
            needed = max(working + lost, replicas)
        # The survivors must have room for every replica, though no more than one copy each.
        return needed, self.stored / max(needed - lost, replicas) / self.utilisation


def _doubts(rates: Sequence[Step], start: Step, unseen: Sequence[str]) -> Iterator[str]:
    """Why the range is as it is."""
    if unseen:
        yield f"The run has no figures for {fmt.listed(unseen)}, so only the rate reached is counted on."
    for each in rates:
        if each.verdict and not each.usable and each is not start and each.measured.point.rate != "max":
            yield f"At {number(each.mb_per_s)} MB/s the slo was {each.verdict.status}. {each.verdict}"
    if not all(each.settled for each in rates):
        yield "Some trials had not settled, so they set no top to the range. Raise benchmark_warmup_limit."
    if any(each.measured.mb_per_s.half_width is None for each in rates):
        yield f"One repeat shows no noise, so a factor of {ONE_REPEAT:g} either way is assumed for it."


def _cautions(cluster: Cluster, measured: Measured, target: Target) -> Iterator[str]:
    point = measured.point
    if target.records_per_s is None and target.mb_per_s is None:
        yield "With no --rate, the target is the highest rate that the sweep set, or else the rate reached."
    if _zones(cluster) < 2:
        yield "The brokers are not spread over zones (no racks), so the loss of a zone is not planned for."
    if point.replication_factor == 1:
        yield "With one replica, a broker that is down takes its partitions with it, whatever the headroom."
    if holders(point, cluster.brokers) < cluster.brokers:
        yield f"The topics lay on only {holders(point, cluster.brokers)} of the {cluster.brokers} brokers."
    if target.record_size and target.record_size != point.record_size:
        yield f"The point had {fmt.size(point.record_size)} records; its MB/s is assumed to carry over."
    groups = figures.groups_reading(point)
    if target.consumer_groups not in (None, groups):
        yield f"It ran with {fmt.count(groups, 'consumer group')}. Only the network bound allows for yours."
    elif not groups:
        yield "No consumers ran in this point. Give --consumer-groups, or measure an end_to_end point."
    if point.rate != "search" and not measured.held and not point.slo:
        yield "At full speed latency is unbounded. `rate: search` finds the capacity within a latency bound."
    yield from (str(each) for each in measured.cautions if each.figure == "rate" and each.label != "note")
