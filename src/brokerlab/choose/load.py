"""The load to choose for, and the bytes that it makes: bounded at first, and then as a run counted them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from brokerlab.analysis import demand, figures, offered, record_bytes
from brokerlab.analysis.demand import Target
from brokerlab.analysis.monthly_cost import crossing_bytes
from brokerlab.analysis.results import Analysis, Measured
from brokerlab.choose.model import Workload
from brokerlab.cloud.billing import HOURS_PER_MONTH
from brokerlab.suite import payloads, rates
from brokerlab.suite.model import Point

# Settings of the brokers that a topic falls back on.
BrokerSettings = Mapping[str, str]


@dataclass(frozen=True)
class Flow:
    """One workload that writes. Until a run has counted its bytes, all but `most_stored` are lower bounds."""

    name: str
    point: Point
    retention_seconds: float | None
    sent: float  # bytes of a record, from its producer
    kept: float  # and in the log, as it is priced
    least_kept: float  # and as it is held against a limit
    stored: float  # over all replicas
    most_stored: float

    @property
    def mean(self) -> float:
        return float(self.point.rate) * offered.cycle_mean(self.point)

    @property
    def peak(self) -> float:
        return float(self.point.rate) * rates.peak_times(self.point)

    @property
    def replicas(self) -> int:
        return self.point.replication_factor

    @property
    def groups(self) -> int:
        return figures.groups_reading(self.point)


@dataclass(frozen=True)
class Load:
    flows: Sequence[Flow]
    target: Target
    is_measured: bool = False
    cautions: Sequence[str] = ()

    @property
    def replicas(self) -> int:
        return max(each.replicas for each in self.flows)

    @property
    def written_per_s(self) -> float:
        """The least bytes that the brokers together take in and write, with all bursts at once."""
        return sum(each.peak * each.least_kept * each.replicas for each in self.flows)

    @property
    def sent_per_s(self) -> float:
        """The least that they send, to followers and consumers."""
        return sum(each.peak * each.least_kept * (each.replicas - 1 + each.groups) for each in self.flows)

    def disk_bytes(self, brokers: int, most: bool = False) -> float:
        """For each broker. As in `capacity`, the survivors have room for every replica."""
        held = ((e.most_stored if most else e.stored) / max(brokers - 1, e.replicas) for e in self.flows)
        return sum(held) / self.target.utilisation

    def cross_zone_bytes(self, zones: int) -> float:
        """In a month."""
        each_second = (e.mean * crossing_bytes(e.point, zones, e.groups, e.sent, e.kept) for e in self.flows)
        return sum(each_second) * HOURS_PER_MONTH * 3600

    def workloads(self) -> list[Workload]:
        return [
            Workload(
                name=each.name,
                records_per_s=each.mean,
                peak_records_per_s=each.peak,
                record_size=each.point.record_size,
                replicas=each.replicas,
                consumer_groups=each.groups,
                slo_ms={name: seconds * 1000 for name, seconds in each.point.slo.items()},
                retention_seconds=each.retention_seconds,
                stored_bytes=each.stored,
            )
            for each in self.flows
        ]

    def counted(self, analysis: Analysis, measured: Measured) -> "Load":
        """With the bytes of a point that ran this load, at whatever factor."""
        assert analysis.run.cluster
        target = replace(self.target, records_per_s=sum(each.mean for each in self.flows))
        streams = {e.name: e for e in demand.of(analysis, measured, analysis.run.cluster, target).streams}
        flows, cautions = [], []
        for flow in self.flows:
            log, storage = streams[flow.name].log, streams[flow.name].storage
            sizes: dict[str, Any] = {"sent": log.sent.high, "kept": log.kept.high, "least_kept": log.kept.low}
            flows.append(replace(flow, **sizes, stored=storage.stored.top, most_stored=storage.stored.top))
            unknown = (
                [] if log.kept.low else [f"A record's size in the log is an upper bound. {log.kept.how}"]
            )
            cautions += [f"{flow.name}: " * bool(flow.name) + each for each in (*unknown, *storage.cautions)]
        return Load(flows, self.target, True, cautions)


def writers(base: Point) -> dict[str, Point]:
    return {name: each for name, each in (base.workloads or {"": base}).items() if each.mode != "consume"}


def topic_setting(point: Point, brokers: BrokerSettings, key: str, broker_key: str = "") -> str | None:
    return point.topic.get(key) or {**brokers, **point.broker}.get(broker_key or key)


def bounded(base: Point, target: Target, brokers: Sequence[BrokerSettings], may_change: bool = False) -> Load:
    """`brokers` has each inventory's. With `may_change`, a search for settings may yet add a codec."""
    demand.check_names(target, writers(base))
    flows = []
    for name, point in writers(base).items():
        seconds, partition_bytes = demand.retention(name, point, target)
        policies = [topic_setting(point, each, "cleanup.policy", "log.cleanup.policy") for each in brokers]
        compacted = [each for each in policies if each and "compact" in each]
        expires = math.isfinite(seconds) and all("delete" in each for each in compacted)
        least = point.record_size if payloads.codec(point) == "none" and not may_change else 0
        most = record_bytes.framed(point, point.record_size) + record_bytes.BATCH_HEADER
        codecs = {topic_setting(point, each, "compression.type") for each in brokers}
        # A compacted topic may hold next to nothing.
        records = 0 if compacted else float(point.rate) * offered.cycle_mean(point) * seconds
        room = point.topics * point.partitions * partition_bytes
        demand.check_finite(name, min(records, room))
        stored = [point.replication_factor * min(size and records * size, room) for size in (least, most)]
        as_sent = codecs <= {None, "producer", "uncompressed"}
        flows.append(Flow(name, point, seconds if expires else None, least, least, least * as_sent, *stored))
    return Load(flows, target)
