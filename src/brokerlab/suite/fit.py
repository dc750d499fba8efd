"""Whether a cluster can hold a point."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from brokerlab import kafka_keys
from brokerlab.errors import InputError
from brokerlab.inputs.units import show_size
from brokerlab.kafka_keys.table import Release, release
from brokerlab.profile.jvm import UNSET
from brokerlab.profile.load import load_profile
from brokerlab.profile.resolve import resolve_sections
from brokerlab.profile.sections import SECTIONS, conflict, overlay, without_unset
from brokerlab.suite import kafka_limits, mix, rules
from brokerlab.suite.estimate import backlog_bytes
from brokerlab.suite.kafka_limits import Broker
from brokerlab.suite.keys import split_key
from brokerlab.suite.model import Point, Suite, holders, uses_kafka
from brokerlab.suite.scale import shrink
from brokerlab.suite.shape import LIMITING_KEYS, Shape

# What the JVM itself and the system need beside a heap, and what a disk keeps free.
_USABLE = 0.85
# The first releases that have these for production. Earlier ones have previews, which are off by default.
_NEW_PROTOCOL: Release = (4, 0)
_SHARE_GROUPS: Release = (4, 2)
# A KRaft controller writes at most so many records for one request: one for a topic, and one a partition.
_MOST_RECORDS = 10_000

Sections = Mapping[str, Mapping[str, str]]


def reason_to_skip(point: Point, shape: Shape) -> str | None:
    """A sentence, if the cluster cannot hold the point."""
    return Fitter(shape).reason_to_skip(point)


def beyond_the_lab(point: Point, shape: Shape) -> str | None:
    """A sentence, if it has a key that no cluster of this kind and version can take, whatever its size."""
    version = point.kafka_version or shape.kafka_version
    reasons = chain(
        _out_of_reach(point, shape),
        _missing_keys(point, "broker", version),
        *(_missing_keys(load, "topic", version) for load in mix.parts(point)),
    )
    return next(reasons, None)


@dataclass
class Fitter:
    """Reads each profile once, however many points name it."""

    shape: Shape
    _profiles: dict[tuple[str | None, str], tuple[Sections, str | None]] = field(default_factory=dict)

    def reason_to_skip(self, point: Point) -> str | None:
        version = point.kafka_version or self.shape.kafka_version
        place = point.profile, version
        if point.profile and place not in self._profiles:
            self._profiles[place] = self._resolve(point.profile, version)
        profile, unusable = self._profiles.get(place, ({}, None))
        return next(_reasons(point, self.shape, version, profile), unusable)

    def shrunk(self, point: Point, scale: float) -> Point:
        """`point` at `scale`, and marked if it cannot run."""
        small = shrink(point, scale)
        reason = self.reason_to_skip(small)
        if not reason and (fault := next(rules.window_faults(small), None)):
            name = split_key(fault[0])[0]
            reason = f"At scale {scale:g}{f', in {name}' if name else ''}: {fault[1]}"
        return mix.changed(small, skipped=reason) if reason else small

    def _resolve(self, name: str, version: str) -> tuple[Sections, str | None]:
        """A profile's values on this cluster, or else why it has none."""
        try:
            return resolve_sections(load_profile(name), self.shape.host(version)), None
        except InputError as error:
            # For any other version, the profile is checked with the inventory's settings, and refused.
            is_own = version == self.shape.kafka_version
            return {}, f"Its profile does not suit this cluster: {' '.join(error.faults)}" if is_own else None


def _reasons(point: Point, shape: Shape, version: str, profile: Sections) -> Iterator[str]:
    yield from _out_of_reach(point, shape)
    yield from _missing_keys(point, "broker", version)
    brokers = _broker_settings(point, shape, profile)
    yield from _under_all(brokers, kafka_limits.of_brokers)
    for name, load in (point.workloads or {"": point}).items():
        found = _too_new(load, version)
        if uses_kafka(load):
            refused = _under_all(brokers, partial(kafka_limits.of_load, load))
            found = chain(found, _too_many_replicas(load, shape), refused)
        yield from (f"{name}: {reason}" if name else reason for reason in found)
    yield from _heap(point, shape, profile)
    if uses_kafka(point):
        yield from _too_large(point, shape)


def _broker_settings(point: Point, shape: Shape, profile: Sections) -> list[Broker]:
    """What may be in force. A point's profile replaces the lab's, but not the inventory's own settings."""
    own = {
        key: LIMITING_KEYS[key] if value == UNSET else value
        for key, value in point.broker.items()
        if key in LIMITING_KEYS
    }
    if shape.broker_settings is None:
        return [own]
    below = [shape.broker_settings]
    if point.profile:
        of_profile = dict(profile.get("broker", {}))
        below = [of_profile, of_profile | shape.broker_settings]
    return [LIMITING_KEYS | each | own for each in below]


def _under_all(brokers: Sequence[Broker], find: Callable[[Broker], Iterator[str]]) -> Iterator[str]:
    """A reason, if there is one whichever of these settings are in force."""
    reasons = [next(find(each), "") for each in brokers]
    if all(reasons):
        yield reasons[0]


def _heap(point: Point, shape: Shape, profile: Sections) -> Iterator[str]:
    if point.jvm.get("heap") == UNSET:
        yield "Its jvm.heap is unset, and a broker needs one. Give a size, such as 6GiB."
    section = without_unset(overlay("jvm", profile.get("jvm", {}), point.jvm))
    # A profile's heap is held only to what a deploy of that profile would refuse.
    most = _USABLE * shape.memory_share() if "heap" in point.jvm else shape.memory_share() - 1
    if (heap := int(section.get("heap", 0))) > most:
        yield (
            f"{'It' if 'heap' in point.jvm else 'Its profile'} needs a heap of {show_size(heap)}, "
            f"and each broker has {show_size(shape.memory_share())} of memory in all."
        )
    if problem := conflict("jvm", section):
        yield f"With its profile, {problem}"


def _out_of_reach(point: Point, shape: Shape) -> Iterator[str]:
    changed = [section for section in ("profile", *SECTIONS) if getattr(point, section)]
    if shape.kind == "external" and changed:
        yield f"It changes {changed[0]} settings, and the lab changes none on an external cluster."
    if shape.kind == "external" and point.kafka_version:
        yield "It sets kafka_version, and the lab installs nothing on an external cluster."
    if shape.kind == "external" and point.cache == "cold":
        yield "It reads cold, and the lab cannot empty the page cache of an external cluster."
    if shape.java_only_login and any(load.driver == "librdkafka" for load in mix.parts(point)):
        yield f"The driver librdkafka cannot log in with {shape.java_only_login}. Use java, wire or stock."
    if shape.kind == "local" and (point.kernel or point.disk):
        section = "kernel" if point.kernel else "disk"
        yield f"It changes {section} settings, and a local run leaves this machine's alone."
    needs_zookeeper = point.zookeeper or any(key.startswith("zookeeper.") for key in point.broker)
    if needs_zookeeper and shape.metadata_mode != "zookeeper":
        yield "It changes ZooKeeper settings, and the cluster runs on KRaft."
    if shape.metadata_mode == "zookeeper" and point.kafka_version and release(point.kafka_version) >= (4, 0):
        yield f"Kafka {point.kafka_version} has no ZooKeeper mode, and the cluster runs on ZooKeeper."


def _missing_keys(point: Point, section: str, version: str) -> Iterator[str]:
    for key in without_unset(getattr(point, section)):
        if missing := kafka_keys.lacks(section, key, version):
            yield f"{missing}."


def _too_new(load: Point, version: str) -> Iterator[str]:
    """What one load asks of its Kafka or its client, and that version lacks."""
    client = {"stock": version, "java": load.client_version}.get(load.driver)
    if load.assignment == "share":
        yield from _before(_SHARE_GROUPS, "Share groups", version, client)
    elif _joins_by_new_protocol(load):
        yield from _before(_NEW_PROTOCOL, "Groups with group.protocol consumer", version, client)
    yield from _missing_keys(load, "topic", version)
    if client:
        yield from _missing_keys(load, "producer", client)
        yield from _missing_keys(load, "consumer", client)


def _joins_by_new_protocol(load: Point) -> bool:
    joins = load.consumers > 0 and load.assignment == "group" and load.driver != "wire"
    return joins and kafka_limits.by_new_protocol(load)


def _before(first: Release, what: str, version: str, client: str | None) -> Iterator[str]:
    for who, has in (("the brokers run", version), ("the client is", client)):
        if has and release(has) < first:
            yield f"{what} need Kafka {first[0]}.{first[1]} or later, and {who} {has}."


def _too_many_replicas(load: Point, shape: Shape) -> Iterator[str]:
    if load.replication_factor > shape.brokers:
        yield f"It needs {load.replication_factor} replicas, and the number of brokers is {shape.brokers}."
    if shape.metadata_mode == "kraft" and shape.kind != "external" and load.partitions >= _MOST_RECORDS:
        yield f"KRaft makes no topic of {_MOST_RECORDS:,} partitions or more. Spread them over more topics."
    in_sync = int(load.topic.get("min.insync.replicas", 1))
    if in_sync > load.replication_factor:
        yield f"It needs {in_sync} replicas in sync, and its topics have {load.replication_factor}."


def _too_large(point: Point, shape: Shape) -> Iterator[str]:
    stored = sum(
        backlog_bytes(load) * load.replication_factor / holders(load, shape.brokers)
        for load in mix.parts(point)
    )
    if shape.disk_bytes is not None and stored > _USABLE * shape.disk_bytes:
        yield (
            f"Its backlog takes {show_size(stored)} of a broker's disk, and each has "
            f"{show_size(shape.disk_bytes)} free."
        )


def check_runnable(suite: Suite) -> None:
    """Refuse a suite of which the cluster can hold no point."""
    if all(point.skipped for point in suite.points):
        raise InputError(
            f"lab_suite: this cluster can run no point of {suite.name}. {suite.points[0].skipped} "
            "Change the suite, or use another inventory."
        )
