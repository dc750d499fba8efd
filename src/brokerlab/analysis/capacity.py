"""How much more a cluster can take, and how large one must be for a target load."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from brokerlab.analysis import cautions, figures, settings, words
from brokerlab.analysis.ceiling import holders
from brokerlab.analysis.limits import LABELS
from brokerlab.analysis.results import Analysis, Measured
from brokerlab.analysis.words import number
from brokerlab.cluster.model import Cluster
from brokerlab.errors import InputError

Basis = Literal["measured", "extrapolated"]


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
class Bound:
    resource: str
    mb_per_s: float  # from the producers, before compression
    basis: Basis
    how: str


@dataclass(frozen=True)
class Scenario:
    """Every figure but the healthy cluster's capacity assumes that capacity grows in step with brokers."""

    name: Literal["all up", "one broker down", "one zone down"]
    capacity_mb_per_s: float
    headroom: float  # the share by which the target could grow
    basis: Basis
    brokers_needed: int
    disk_bytes_per_broker: float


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
    stored_bytes: float  # over all replicas, after compression
    bounds: list[Bound]  # the first to run out comes first
    scenarios: list[Scenario]
    cautions: list[str]


def plan(analysis: Analysis, target: Target) -> Capacity:
    measured, cluster = _choose(analysis, target), analysis.run.cluster
    if cluster is None:
        raise InputError(f"run {analysis.run.id} does not say what cluster it measured.")
    point = measured.point
    siblings = _siblings(analysis, measured)
    planned = [
        rate
        for each in analysis.results
        if each.point.sweep == point.sweep
        if (rate := figures.set_rate(each.point))
    ]
    size = measured.mb_per_s.mean * 1e6 / measured.rate.mean
    records = target.records_per_s or max(planned, default=measured.rate.mean)
    wanted = target.mb_per_s or records * (target.record_size or size) / 1e6
    bounds = sorted(_bounds(analysis, measured, siblings, target), key=lambda bound: bound.mb_per_s)
    stored = (
        wanted * 1e6 / (measured.compression_ratio or 1) * target.retention_seconds * point.replication_factor
    )
    return Capacity(
        point=point.id,
        description=f"{words.name(point)}: {words.size(round(size))} records, "
        f"{words.count(point.replication_factor, 'replica')}, acks {point.producer.get('acks', 'all')}",
        brokers=cluster.brokers,
        record_size=round(size),
        target_mb_per_s=wanted,
        target_records_per_s=wanted * 1e6 / (target.record_size or size),
        measured_mb_per_s=measured.mb_per_s.mean,
        retention_seconds=target.retention_seconds,
        utilisation=target.utilisation,
        stored_bytes=stored,
        bounds=bounds,
        scenarios=list(_scenarios(cluster, measured, bounds[0], wanted, stored, target.utilisation)),
        cautions=[*_cautions(cluster, measured, target), *cautions.of_run(analysis.run)],
    )


def _choose(analysis: Analysis, target: Target) -> Measured:
    """The point most like production: the safest settings, through a real client, at the highest rate."""
    writing = [
        each
        for each in analysis.measured
        if each.point.mode != "consume" and figures.uses_kafka(each.point) and each.rate.mean > 0
    ]
    if target.point is not None:
        if chosen := next((each for each in writing if each.point.id == target.point), None):
            return chosen
        known = words.listed((each.point.id for each in writing), 8) or "none"
        raise InputError(
            f"--point: {target.point!r} is not a point that wrote to Kafka. This run has {known}."
        )
    if not writing:
        raise InputError(
            f"run {analysis.run.id} has no point that wrote to Kafka. Run a suite that produces."
        )

    def likeness(each: Measured) -> tuple[float, ...]:
        point = each.point
        return (
            not each.errors,
            -abs(math.log(point.record_size / target.record_size)) if target.record_size else 0,
            point.replication_factor,
            {"0": 0, "1": 1}.get(point.producer.get("acks", "all"), 2),
            point.driver != "wire",
            not each.held,
            each.rate.mean,
        )

    return max(writing, key=likeness)


def _siblings(analysis: Analysis, measured: Measured) -> list[Measured]:
    """The same settings at lower rates."""
    ours = settings.flat(measured.point)
    return [
        each
        for each in analysis.measured
        if each.rate.mean <= 0.8 * measured.rate.mean
        and settings.differing(ours, settings.flat(each.point)) == ["rate"]
    ]


def _bounds(
    analysis: Analysis, measured: Measured, siblings: Sequence[Measured], target: Target
) -> list[Bound]:
    reached, limit, point = measured.mb_per_s.mean, measured.limit, measured.point
    if target.consumer_groups is not None:
        groups = target.consumer_groups
        point = point.model_copy(
            update={"mode": "end_to_end", "consumers": min(groups, 1), "consumer_groups": groups}
        )
    saturated = limit.name not in ("offered_rate", "load_generator")
    found = [Bound(limit.name, reached, "measured", limit.evidence)] if saturated else []
    ratio, ceiling = measured.compression_ratio or 1, analysis.ceilings.of(point)
    cached = any(each.label == "page cache" for each in measured.cautions)
    if ceiling and ceiling.disk:
        # A rate that was sustained past the page cache disproves a lower baseline.
        allows = ceiling.disk * ratio if cached else max(reached, ceiling.disk * ratio)
        found.append(Bound("disk", allows, "extrapolated", "From the disk baselines, over the replicas."))
    if ceiling and ceiling.network:
        readers = words.count(figures.groups_reading(point), "consumer group")
        how = f"From the network baselines, with {readers}."
        found.append(Bound("network", ceiling.network * ratio, "extrapolated", how))
    if limit.name != "broker_cpu" and (cpu := _cpu_bound(analysis, measured, siblings)):
        found.append(cpu)
    how = f"A floor: it was limited by {LABELS[limit.name]}, and nothing shows how much more there is."
    return found or [Bound("unknown", reached, "measured", how)]


def _cpu_share(analysis: Analysis, measured: Measured) -> float:
    """Of what the busiest broker may use; or all the brokers together, if they share a machine."""
    brokers = [each for each in measured.usage.brokers.values() if each.get("cpu_cores")]
    shares = [each.get("broker_cpu_cores", 0) / each["cpu_cores"] for each in brokers]
    if cores := analysis.ceilings.single_machine_cores:
        shares.append(sum(each.get("broker_cpu_cores", 0) for each in brokers) / cores)
    return max(shares, default=0)


def _cpu_bound(analysis: Analysis, measured: Measured, siblings: Sequence[Measured]) -> Bound | None:
    share, reached = _cpu_share(analysis, measured), measured.mb_per_s.mean
    if not share:
        return None
    at = f"The brokers used {words.percent(share)} of their CPU at {number(reached)} MB/s"
    slope, how = share / reached, f"{at}. Taken in proportion, which errs low: batches grow with the load."
    lower = max(siblings, key=lambda each: each.rate.mean, default=None)
    if lower and 0 < (less := _cpu_share(analysis, lower)) < share:
        slope = (share - less) / (reached - lower.mb_per_s.mean)
        how = f"{at}, and {words.percent(less)} at {number(lower.mb_per_s.mean)}. Taken along that line."
    return Bound("broker_cpu", reached + max(0, 1 - share) / slope, "extrapolated", how)


def _zones(cluster: Cluster) -> int:
    return len({host.rack for host in cluster.group("kafka_broker") if host.rack})


def _scenarios(
    cluster: Cluster, measured: Measured, first: Bound, wanted: float, stored: float, utilisation: float
) -> Iterator[Scenario]:
    replicas, zones = measured.point.replication_factor, _zones(cluster)
    used = holders(measured.point, cluster.brokers)
    each = first.mb_per_s / used
    working = math.ceil(wanted / (each * utilisation) - 1e-9)

    def scenario(
        name: Literal["all up", "one broker down", "one zone down"], left: int, needed: int, lost: int
    ) -> Scenario:
        # The survivors must have room for every replica, though no more than one copy each.
        disk = stored / max(needed - lost, replicas) / utilisation
        basis = first.basis if left == used else "extrapolated"
        return Scenario(name, each * left, each * left / wanted - 1, basis, needed, disk)

    yield scenario("all up", used, max(working, replicas), 0)
    yield scenario("one broker down", used - 1, max(working + 1, replicas), 1)
    if zones > 1:
        # The fewest brokers, spread evenly, of which `working` are outside the fullest zone.
        needed = max(working + math.ceil(working / (zones - 1)), replicas)
        yield scenario("one zone down", used - math.ceil(used / zones), needed, math.ceil(needed / zones))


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
        yield f"The point had {words.size(point.record_size)} records; its MB/s is assumed to carry over."
    groups = figures.groups_reading(point)
    if target.consumer_groups not in (None, groups):
        yield f"It ran with {words.count(groups, 'consumer group')}. Only the network bound allows for yours."
    elif not groups:
        yield "No consumers ran in this point. Give --consumer-groups, or measure an end_to_end point."
    if measured.compression_ratio is None:
        yield "The driver did not report its compression, so none is assumed."
    if point.rate != "search" and not measured.held:
        yield "At full speed latency is unbounded. `rate: search` finds the capacity within a latency bound."
    yield from (str(each) for each in measured.cautions if each.figure == "rate" and each.label != "note")
