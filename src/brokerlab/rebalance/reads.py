"""Who reads what. Kafka counts reads by topic and broker, so a partition's are worked out.

Groups' commits say which partitions are read. The broker's count for the topic sets their total. What a
mount's devices read is put down to the groups that lag on its leaders, as far as their own rates go.
"""

from collections import defaultdict
from dataclasses import dataclass

from brokerlab.kafka.admin import Name
from brokerlab.rebalance.readings import Readings
from brokerlab.rebalance.snapshot import Partition, Reader, Snapshot

# A group that is nearer than this to the end of a log is served from the page cache, on any broker.
_WARM_SECONDS = 30


@dataclass
class _Cursor:
    """A group on one partition."""

    group: str
    partition: Partition
    read: float
    lag_bytes: float
    disk_read: float = 0

    @property
    def is_cold(self) -> bool:
        return self.read > 0 and self.lag_bytes > self.partition.write * _WARM_SECONDS


def attribute(snapshot: Snapshot, readings: Readings) -> list[Reader]:
    """Fill in the partitions' reads, and return the groups'."""
    cursors = _cursors(snapshot, readings)
    for cursor in cursors:
        cursor.partition.read += cursor.read
    _fit_to_meters(snapshot, readings)
    _share_disk_reads(snapshot, cursors)
    readers: dict[tuple[str, str], Reader] = {}
    for cursor in cursors:
        key = (cursor.group, cursor.partition.topic)
        reader = readers.setdefault(key, Reader(*key, 0, 0, 0))
        reader.lag_bytes += cursor.lag_bytes
        reader.read += cursor.read
        reader.disk_read += cursor.disk_read
        reader.reach = max(reader.reach, min(1, cursor.lag_bytes / max(1, cursor.partition.size)))
    return [readers[key] for key in sorted(readers)]


def _cursors(snapshot: Snapshot, readings: Readings) -> list[_Cursor]:
    first, last = readings.first, readings.last
    ends: dict[Name, int | None] = {(e.topic, e.partition): e.end_offset for e in last.partitions}
    earlier = {(g.name, c.topic, c.partition): c.offset for g in first.groups for c in g.commits}
    cursors = []
    for group in last.groups:
        for commit in group.commits:
            key = (commit.topic, commit.partition)
            start, end = readings.start_offsets.get(key), ends.get(key)
            if start is None or end is None or end <= start:
                continue
            partition = snapshot.by_key[key]
            record_bytes = partition.size / (end - start)
            began, ended = (
                max(start, n) for n in (earlier.get((group.name, *key), commit.offset), commit.offset)
            )
            read = max(0, ended - began) * record_bytes / (last.groups_at - first.groups_at)
            cursors.append(_Cursor(group.name, partition, read, max(0, end - ended) * record_bytes))
    return cursors


def _fit_to_meters(snapshot: Snapshot, readings: Readings) -> None:
    led: dict[tuple[int | None, str], list[Partition]] = defaultdict(list)
    for each in snapshot.partitions:
        led[each.leader, each.topic].append(each)
    for (broker, topic), partitions in led.items():
        host = None if broker is None else readings.hosts.get(broker)
        counted = host.meter("out", topic) if host else None
        if counted is None:
            continue
        committed, written = sum(each.read for each in partitions), sum(each.write for each in partitions)
        for each in partitions:
            if counted < committed:
                each.read *= counted / committed
            else:
                # Consumers that commit nothing are taken to follow the writes.
                each.read += (counted - committed) * (
                    each.write / written if written else 1 / len(partitions)
                )


def _share_disk_reads(snapshot: Snapshot, cursors: list[_Cursor]) -> None:
    cold: dict[int, list[_Cursor]] = defaultdict(list)
    for cursor in cursors:
        for broker, log_dir, _ in cursor.partition.replicas:
            if cursor.is_cold and broker == cursor.partition.leader:
                cold[snapshot.mount_of[broker, log_dir]].append(cursor)
    for mount, own in cold.items():
        if traffic := snapshot.mounts[mount].traffic:
            share = min(1.0, traffic.read_bytes / sum(cursor.read for cursor in own))
            for cursor in own:
                cursor.disk_read = cursor.read * share
                cursor.partition.disk_read += cursor.disk_read
