"""Why the disks are as they are, in sentences."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

from brokerlab.formatting import count, number, percent
from brokerlab.inputs.units import show_size
from brokerlab.kafka.safety import listed
from brokerlab.rebalance import proposals
from brokerlab.rebalance.layout import is_busy_otherwise
from brokerlab.rebalance.options import Options
from brokerlab.rebalance.plan_text import days, rate
from brokerlab.rebalance.planner import target
from brokerlab.rebalance.snapshot import Snapshot

_CULPRITS = 5
# A partition is skewed at this many times the average of its topic's others.
_SKEW = 3
# Less than this share of an average mount's load explains nothing.
_MATTERS = 0.1


@dataclass(frozen=True)
class Finding:
    cause: str
    claim: str
    detail: str


def culprits(snapshot: Snapshot) -> list[list[tuple[float, str]]]:
    """For each mount, the load and name of its heaviest partitions."""
    on: list[list[tuple[float, str]]] = [[] for _ in snapshot.mounts]
    for each in snapshot.partitions:
        for broker, log_dir, _ in each.replicas:
            if load := each.load_on(broker):
                on[snapshot.mount_of[broker, log_dir]].append((load, each.name))
    return [heapq.nlargest(_CULPRITS, own) for own in on]


def explain(snapshot: Snapshot, options: Options) -> list[Finding]:
    """By cause, and within each the weightiest first."""
    least = _MATTERS * max(snapshot.mean_load, options.quiet_load)
    return [
        *_hot(snapshot, options),
        *_busy(snapshot, options),
        *_narrow(snapshot, options),
        *_skewed(snapshot, least),
        *_lagging(snapshot, least),
        *_converted(snapshot),
        *_zookeeper(snapshot),
        *_retention(snapshot),
    ]


def _hot(snapshot: Snapshot, options: Options) -> Iterator[Finding]:
    rows = zip(snapshot.loads, snapshot.mounts, culprits(snapshot), strict=True)
    for load, mount, own in sorted(rows, key=lambda row: -row[0]):
        # One partition that outweighs the mean raises the target with it, and is still what heats its mount.
        if load > min(target(snapshot, options), max(2 * snapshot.mean_load, options.quiet_load)):
            busy = f", and is {percent(mount.traffic.busy)} busy" if mount.traffic else ""
            yield Finding(
                "Hot mount",
                f"{mount.name} takes {rate(load)}, {load / snapshot.mean_load:.1f} times the mean{busy}.",
                "Behind it: " + ", ".join(f"{name} ({percent(part / load)})" for part, name in own) + ".",
            )


def _busy(snapshot: Snapshot, options: Options) -> Iterator[Finding]:
    for mount, load in zip(snapshot.mounts, snapshot.loads, strict=True):
        if mount.traffic and is_busy_otherwise(mount, load, snapshot.mean_load):
            yield Finding(
                "Busy otherwise",
                f"{mount.name} is {percent(mount.traffic.busy)} busy, with {rate(load)} from partitions.",
                "Look for a failing disk, compaction or another process. Nothing is moved to it.",
            )
    full = [m.name for m in snapshot.mounts if m.free_bytes is not None and m.room(options.min_free) < 0]
    if full:
        claim = f"Less than {percent(options.min_free)} is free on {listed(full)}."
        yield Finding("Short of space", claim, "Nothing is moved there.")


def _narrow(snapshot: Snapshot, options: Options) -> Iterator[Finding]:
    for topic, enough in proposals.narrow(snapshot, options).items():
        own = snapshot.by_topic[topic]
        yield Finding(
            "Too few partitions",
            f"{topic} writes {rate(sum(each.write for each in own))} to {count(len(own), 'partition')}.",
            f"They cover {sum(len(each.replicas) for each in own)} of the {len(snapshot.mounts)} mounts. "
            f"{enough} partitions would cover all.",
        )


def _skewed(snapshot: Snapshot, least: float) -> Iterator[Finding]:
    tops = [
        (max(own, key=lambda each: each.write), own) for own in snapshot.by_topic.values() if len(own) > 1
    ]
    for top, own in sorted(tops, key=lambda pair: -pair[0].write):
        total = sum(each.write for each in own)
        others = (total - top.write) / (len(own) - 1)
        if top.write > max(least, _SKEW * others):
            yield Finding(
                "Key skew",
                f"{top.name} gets {percent(top.write / total)} of the writes to its {len(own)} partitions.",
                f"That is {rate(top.write)}, against {rate(others)} on each of the others. More partitions "
                "do not split a hot key: change the key or the partitioner.",
            )


def _lagging(snapshot: Snapshot, least: float) -> Iterator[Finding]:
    for each in sorted(snapshot.readers, key=lambda each: -each.disk_read):
        if each.disk_read > least:
            yield Finding(
                "Reads from disk",
                f"The group {each.group} reads about {rate(each.disk_read)} of {each.topic} from disk.",
                f"It is {show_size(each.lag_bytes)} behind, and reads {rate(each.read)} in all. The load "
                "goes when it catches up; a quota would spread it.",
            )


def _converted(snapshot: Snapshot) -> Iterator[Finding]:
    for topic in snapshot.topics:
        for clients, records in (
            ("producers", topic.produce_conversions),
            ("consumers", topic.fetch_conversions),
        ):
            if records:
                yield Finding(
                    "Old clients",
                    f"Brokers convert {number(records)} records a second for {clients} of {topic.name}.",
                    "Their old message format costs the brokers CPU and heap. Upgrade them.",
                )


def _zookeeper(snapshot: Snapshot) -> Iterator[Finding]:
    if shared := [mount.name for mount in snapshot.mounts if mount.zookeeper]:
        yield Finding(
            "ZooKeeper",
            f"ZooKeeper shares a disk with {listed(shared)}.",
            "Its syncs wait behind Kafka's writes, and sessions can expire. Give its dataDir and dataLogDir "
            "a disk of their own.",
        )


def _retention(snapshot: Snapshot) -> Iterator[Finding]:
    for each in proposals.wasteful(snapshot):
        span = f"about {days(each.held_seconds)} of writes" if each.held_seconds else "and gets no writes"
        detail = "No group has offsets in it, and nothing read it in the window."
        if each.keep_seconds:
            detail = (
                f"Keeping {days(each.keep_seconds)} would cover its groups' lag four times over, "
                f"and free about {show_size(each.saved_bytes)}."
            )
        yield Finding("Retention", f"{each.topic.name} holds {show_size(each.held_bytes)}, {span}.", detail)
