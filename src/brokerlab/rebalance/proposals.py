"""What moves cannot cure: topics with too few partitions, and data that nobody comes back for."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from brokerlab.rebalance.layout import takes_replicas
from brokerlab.rebalance.options import Options
from brokerlab.rebalance.plan import MorePartitions, Plan, ShorterRetention, Step, predict
from brokerlab.rebalance.planner import level
from brokerlab.rebalance.snapshot import Partition, Place, Snapshot, Topic

DAY = 86400
# A topic is narrow if its average partition alone is this much of an average mount's load.
_HEAVY = 0.5
# Retention is worth a word if it holds this share of all the data, and this many bytes, for nobody.
_WASTE_SHARE, _WASTE_BYTES = 0.05, 10**9
# Keep this many times the lag of the slowest group.
_MARGIN = 4


@dataclass(frozen=True)
class Waste:
    topic: Topic
    held_bytes: int
    held_seconds: float | None  # None if nothing was written in the window
    keep_seconds: float | None  # None if no group reads it, and so nothing says what is needed

    @property
    def saved_bytes(self) -> float:
        if self.keep_seconds and self.held_seconds:
            return self.held_bytes * (1 - self.keep_seconds / self.held_seconds)
        return self.held_bytes


def make_plan(snapshot: Snapshot, options: Options) -> Plan:
    steps = level(snapshot, options)
    shorter = [
        ShorterRetention(each.topic.name, each.topic.retention_ms, int(each.keep_seconds * 1000))
        for each in wasteful(snapshot)
        if each.keep_seconds and not options.excludes(each.topic.name)
    ]
    return Plan(snapshot.cluster_id, steps, list(_more_partitions(snapshot, options, steps)), shorter)


def narrow(snapshot: Snapshot, options: Options) -> dict[str, int]:
    """Busy topics that cannot cover the mounts, with the number of partitions that would."""
    found = {}
    for topic, partitions in snapshot.by_topic.items():
        replicas = len(partitions[0].replicas)
        average = sum(each.write for each in partitions) / len(partitions)
        busy = average > max(_HEAVY * snapshot.mean_load, _HEAVY * options.quiet_load)
        if busy and 0 < replicas * len(partitions) < len(snapshot.mounts):
            found[topic] = math.ceil(len(snapshot.mounts) / replicas)
    return found


def wasteful(snapshot: Snapshot) -> list[Waste]:
    held = {name: sum(r.bytes for p in own for r in p.replicas) for name, own in snapshot.by_topic.items()}
    least = max(_WASTE_BYTES, _WASTE_SHARE * sum(held.values()))
    reach: dict[str, float] = {}
    for reader in snapshot.readers:
        reach[reader.topic] = max(reader.reach, reach.get(reader.topic, 0))
    found = []
    for topic in snapshot.topics:
        # A tiered topic's size shows only its local days, while retention.ms governs its archive.
        if _is_ours_to_change(topic) and not topic.tiered and held.get(topic.name, 0) >= least:
            waste = _waste(topic, snapshot.by_topic[topic.name], held[topic.name], reach.get(topic.name))
            if waste and waste.saved_bytes >= least:
                found.append(waste)
    return sorted(found, key=lambda each: -each.saved_bytes)


def _waste(topic: Topic, partitions: list[Partition], held: int, reach: float | None) -> Waste | None:
    write = sum(each.write for each in partitions)
    age = sum(each.size for each in partitions) / write if write else None
    if age and topic.retention_ms >= 0:
        age = min(age, topic.retention_ms / 1000)
    if reach is None:
        unread = not any(each.read for each in partitions)
        return Waste(topic, held, age, None) if unread and (age is None or age > 2 * DAY) else None
    # A window in a burst of writes makes the log seem younger than it is. Its retention cannot.
    oldest = topic.retention_ms / 1000 if topic.retention_ms >= 0 else age or 0
    keep = DAY * max(1, math.ceil(_MARGIN * reach * oldest / DAY))
    return Waste(topic, held, age, keep) if age and keep <= age / 2 else None


def _is_ours_to_change(topic: Topic) -> bool:
    """A compacted topic holds state by key, and Kafka's own topics depend on their number of partitions."""
    return not topic.compacted and not topic.name.startswith("__")


def _more_partitions(snapshot: Snapshot, options: Options, steps: Sequence[Step]) -> Iterator[MorePartitions]:
    changeable = {each.name for each in snapshot.topics if _is_ours_to_change(each)}
    wanted = {
        t: n for t, n in narrow(snapshot, options).items() if t in changeable and not options.excludes(t)
    }
    if not wanted:
        return
    loads = predict(snapshot, steps)
    usable = [
        number
        for number, takes in enumerate(takes_replicas(snapshot))
        if takes and snapshot.mounts[number].room(options.min_free) > 0
    ]
    for topic, total in wanted.items():
        partitions = snapshot.by_topic[topic]
        share = sum(each.write for each in partitions) / total
        added = [
            _place(snapshot, partitions[0], usable, loads, share) for _ in range(total - len(partitions))
        ]
        if all(added) and all(each.settled for each in partitions):
            yield MorePartitions(topic, len(partitions), tuple(added))


def _place(
    snapshot: Snapshot, like: Partition, usable: list[int], loads: list[float], share: float
) -> tuple[Place, ...]:
    """On the quietest mounts, over the racks as evenly as `like` or better. Empty if there are too few."""
    places: list[Place] = []
    racks: Counter[str | None] = Counter()
    for _ in like.replicas:
        taken = {place.broker for place in places}
        free = [n for n in usable if snapshot.mounts[n].broker not in taken]
        if not free:
            return ()
        best = min(free, key=lambda n: (racks[snapshot.racks[snapshot.mounts[n].broker]], loads[n]))
        mount = snapshot.mounts[best]
        places.append(Place(mount.broker, mount.log_dirs[0]))
        racks[snapshot.racks[mount.broker]] += 1
        loads[best] += share
    return tuple(places) if snapshot.keeps_rack_spread(like.places, places) else ()
