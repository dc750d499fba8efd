"""A plan: the steps that level a cluster, and the proposals that need the user's word."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from brokerlab.rebalance.snapshot import OfPartition, Place, Snapshot

Kind = Literal["leader", "directory", "broker", "new"]
# The order in which they are carried out: the cheapest first.
KINDS: tuple[Kind, ...] = ("leader", "directory", "broker", "new")


@dataclass(frozen=True)
class Step(OfPartition):
    """All that happens to one partition. `before` is empty for a new one."""

    topic: str
    partition: int
    before: tuple[Place, ...]
    after: tuple[Place, ...]
    elect: bool = False  # the first of `after` is to lead

    @property
    def old_brokers(self) -> tuple[int, ...]:
        return tuple(place.broker for place in self.before)

    @property
    def new_brokers(self) -> tuple[int, ...]:
        return tuple(place.broker for place in self.after)

    @property
    def copies(self) -> list[Place]:
        """Where data is written anew."""
        return [place for place in self.after if place not in self.before]

    @property
    def joining(self) -> list[int]:
        return [broker for broker in self.new_brokers if broker not in self.old_brokers]

    @property
    def kind(self) -> Kind:
        if not self.before:
            return "new"
        return "broker" if self.joining else "directory" if self.copies else "leader"


@dataclass(frozen=True)
class MorePartitions:
    topic: str
    partitions: int  # that it has
    add: tuple[tuple[Place, ...], ...]

    @property
    def steps(self) -> list[Step]:
        return [
            Step(self.topic, number, (), places) for number, places in enumerate(self.add, self.partitions)
        ]


@dataclass(frozen=True)
class ShorterRetention:
    topic: str
    from_ms: int  # -1 for ever
    to_ms: int


@dataclass(frozen=True)
class Plan:
    cluster_id: str
    steps: list[Step]
    more_partitions: list[MorePartitions] = field(default_factory=list)
    shorter_retention: list[ShorterRetention] = field(default_factory=list)


def bytes_to_copy(snapshot: Snapshot, steps: Sequence[Step]) -> int:
    known = [(step, snapshot.by_key[step.key]) for step in steps if step.key in snapshot.by_key]
    return sum(each.size for step, each in known for place in step.after if place not in each.places)


def predict(snapshot: Snapshot, steps: Sequence[Step]) -> list[float]:
    """Each mount's load after these steps. New partitions are taken to get an even share of the writes."""
    loads = list(snapshot.loads)
    by_key = {step.key: step for step in steps}
    new: dict[str, list[Step]] = {}
    for step in steps:
        if step.key not in snapshot.by_key:
            new.setdefault(step.topic, []).append(step)
    kept = {}
    for topic, added in new.items():
        old = snapshot.by_topic[topic]
        kept[topic] = len(old) / (len(old) + len(added))
        for place in (place for step in added for place in step.after):
            loads[snapshot.mount_of[place]] += sum(each.write for each in old) / (len(old) + len(added))
    changed = {*by_key, *(each.key for topic in new for each in snapshot.by_topic[topic])}
    for key in sorted(changed & snapshot.by_key.keys()):
        each, own = snapshot.by_key[key], by_key.get(key)
        places = own.after if own else each.places
        stays = not (own and own.elect) and any(place.broker == each.leader for place in places)
        leader = each.leader if stays or not own else places[0].broker
        for place in each.places:
            loads[snapshot.mount_of[place]] -= each.load_on(place.broker)
        for place in places:
            reads = each.disk_read if place.broker == leader else 0
            loads[snapshot.mount_of[place]] += each.write * kept.get(each.topic, 1) + reads
    return [max(0.0, load) for load in loads]
