"""The disk that a load's logs take."""

from dataclasses import dataclass

from brokerlab import formatting as fmt
from brokerlab.analysis import record_bytes
from brokerlab.analysis.ranges import Range
from brokerlab.analysis.record_bytes import RecordBytes
from brokerlab.analysis.results import Measured
from brokerlab.lab.cluster import Cluster
from brokerlab.suite import payloads

# A topic's key: the broker's key that it falls back on, and Kafka's default.
_DEFAULTS = {
    "cleanup.policy": ("log.cleanup.policy", "delete"),
    "compression.type": ("compression.type", "producer"),
    "min.cleanable.dirty.ratio": ("log.cleaner.min.cleanable.ratio", "0.5"),
    "min.compaction.lag.ms": ("log.cleaner.min.compaction.lag.ms", "0"),
    "segment.bytes": ("log.segment.bytes", str(2**30)),
    "segment.ms": ("log.roll.ms", str(7 * 86_400_000)),
}
_CLEANER_SLEEP = 15.0  # seconds: log.cleaner.backoff.ms
_WORTH_SAYING = 0.05


@dataclass(frozen=True)
class Storage:
    stored: Range  # bytes over all replicas
    compacted: bool
    cautions: list[str]


class Log:
    """The log that a point wrote."""

    def __init__(self, measured: Measured, cluster: Cluster, size: float | None = None) -> None:
        """`size` is that of the values to plan for, if not the point's own."""
        self._measured, self._point = measured, measured.point
        self._brokers = [host.settings.get("broker", {}) for host in cluster.group("kafka_broker")]
        self.size = size or measured.mb_per_s.mean * 1e6 / measured.rate.mean
        if size and size != self._point.record_size:
            why = "The point had records of another size"
            self.sent = record_bytes.calculated(self._point, size, measured.measurements, why)
        else:
            trials = [(each.measurement, each.usage) for each in measured.repeats]
            self.sent = record_bytes.sent(self._point, self.size, trials)
        self.kept = self._recompressed() or self.sent

    def storage(self, records_per_s: float, retention_seconds: float) -> Storage:
        replicas, partitions = self._point.replication_factor, self._point.topics * self._point.partitions
        growth = records_per_s * self.kept.high
        retained = Range(records_per_s * self.kept.low, growth).times(retention_seconds)
        segments = min(partitions * self._number("segment.bytes"), growth * self._number("segment.ms") / 1000)
        policy = self._setting("cleanup.policy")
        cautions = list(filter(None, [self._smaller_batches(records_per_s)]))
        if "compact" not in policy or self._number("min.cleanable.dirty.ratio") >= 1:
            if segments > _WORTH_SAYING * retained.top:
                cautions.append(
                    "Retention deletes whole segments, so leave room for up to "
                    f"{fmt.size(segments * replicas)} more over all replicas, or lower segment.bytes."
                )
            return Storage(retained.times(replicas), False, cautions)
        keys = self._point.topics * self._point.key_count
        # What survives a cleaning may be alone in its batch, where it barely compresses.
        alone = record_bytes.framed(self._point, self.size) + record_bytes.BATCH_HEADER
        waiting = growth * (self._number("min.compaction.lag.ms") / 1000 + _CLEANER_SLEEP)
        # The active segment is never cleaned, and the one before it may just have been closed.
        most = keys * alone / (1 - self._number("min.cleanable.dirty.ratio")) + 2 * segments + waiting
        least = keys * self.kept.low
        if "delete" in policy:
            # Rare keys expire, so as little as the newest record of each partition may be left.
            least, most = min(partitions * self.kept.low, retained.low), min(most, retained.top + segments)
        cautions.append(
            f"The topic is compacted. Its size is that of the point's {fmt.count(keys, 'key')}, and of the "
            "segments that wait for a cleaner that keeps up. Set key_count to your own number of keys."
        )
        return Storage(Range(least, most).times(replicas), True, cautions)

    def _smaller_batches(self, records_per_s: float) -> str | None:
        alone = record_bytes.framed(self._point, self.size) + record_bytes.BATCH_HEADER
        if records_per_s > self._measured.rate.mean / 2 or alone < self.kept.high * (1 + _WORTH_SAYING):
            return None
        return (
            "The target is under half the rate measured, so its batches may be smaller. Alone in a batch, "
            f"a record takes up to {fmt.size(alone)}. Measure a point at the target's rate."
        )

    def _recompressed(self) -> RecordBytes | None:
        """The meters count what arrives, which is not what is kept if the topic has a codec of its own."""
        codec = self._setting("compression.type")
        theirs = payloads.codec(self._point)
        if codec in ("producer", "uncompressed" if theirs == "none" else theirs):
            return None
        plain = record_bytes.uncompressed(self._point, self.size, self._measured.measurements)
        how = f"The brokers store it as {codec}, so it is worked out from the record format"
        if codec == "uncompressed":
            return RecordBytes(plain.low, plain.top, "calculated", f"{how}.")
        return RecordBytes(0, plain.top, "calculated", f"{how}, without what that saves.")

    def _setting(self, key: str) -> str:
        inherited, default = _DEFAULTS[key]
        found = [
            self._measured.measurements[0].settings.get("topic", {}).get(key),
            self._point.topic.get(key),
            self._point.broker.get(inherited),
            *(each.get(inherited) for each in self._brokers),
        ]
        return next((str(each) for each in found if each not in (None, "unset")), default)

    def _number(self, key: str) -> float:
        try:
            return float(self._setting(key))
        except ValueError:
            return float(_DEFAULTS[key][1])
