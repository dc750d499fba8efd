"""What is read from Kafka and the hosts during a window, before any arithmetic."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pydantic import BaseModel

from brokerlab.kafka.admin import LogDir, Name, Setting
from brokerlab.status.snapshot import Snapshot as Status

# By the name that the JMX reader gives each: a meter that Kafka keeps for every topic.
METERS = {
    "out": "BytesOutPerSec",
    "produce_conversions": "ProduceMessageConversionsPerSec",
    "fetch_conversions": "FetchMessageConversionsPerSec",
}


class Filesystem(BaseModel):
    path: str
    filesystem: int
    devices: list[str]
    total_bytes: int
    free_bytes: int


class Counters(BaseModel):
    """One answer of `remote.counters`."""

    at: float
    mounts: dict[str, Filesystem]  # by folder
    kernel: dict[str, float]
    jmx: dict[str, float] | None = None
    gap: str | None = None


@dataclass(frozen=True)
class HostWindow:
    host: str
    first: Counters
    last: Counters
    zookeeper_dirs: list[str] = field(default_factory=list)

    def rate(self, counter: str) -> float | None:
        first, last = self.first.kernel.get(counter), self.last.kernel.get(counter)
        if first is None or last is None or last < first or self.last.at <= self.first.at:
            return None
        return (last - first) / (self.last.at - self.first.at)

    def meter(self, name: str, topic: str) -> float | None:
        if self.first.jmx is None or self.last.jmx is None:
            return None
        # Kafka makes a topic's meter when it first has something to count.
        first, last = (jmx.get(f"{name}:{topic}", 0) for jmx in (self.first.jmx, self.last.jmx))
        return (last - first) / (self.last.at - self.first.at) if last >= first else None


class Growth:
    """Each replica's write rate, from its size now and then.

    An interval in which a replica shrank, by retention or compaction, says nothing and is left out.
    """

    def __init__(self) -> None:
        self._at = 0.0
        self._sizes: dict[tuple[str, int, int], int] = {}
        self._totals: dict[tuple[str, int, int], tuple[int, float]] = {}

    def add(self, at: float, log_dirs: Iterable[LogDir]) -> None:
        sizes = {
            (replica.topic, replica.partition, log_dir.node_id): replica.bytes
            for log_dir in log_dirs
            for replica in log_dir.replicas
            if not replica.future
        }
        for key, size in sizes.items():
            if key in self._sizes and size >= self._sizes[key]:
                grown, seconds = self._totals.get(key, (0, 0.0))
                self._totals[key] = (grown + size - self._sizes[key], seconds + at - self._at)
        self._at, self._sizes = at, sizes

    def rate(self, name: Name, in_sync: Iterable[int]) -> float | None:
        """The highest among the replicas, since a small deletion can hide part of one's growth."""
        totals = (self._totals.get((*name, broker)) for broker in in_sync)
        return max((grown / seconds for grown, seconds in filter(None, totals)), default=None)


@dataclass(frozen=True)
class Readings:
    taken: str
    seconds: float
    first: Status
    last: Status
    log_dirs: list[LogDir]  # at the end
    growth: Growth
    start_offsets: dict[Name, int | None]
    topics: dict[str, dict[str, Setting]]
    cordoned: dict[int, list[str]]
    hosts: dict[int, HostWindow]  # of the brokers whose hosts answered
