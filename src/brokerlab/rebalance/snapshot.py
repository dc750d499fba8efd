"""What a cluster's disks did over a window, in a file from which plans can be made. Rates are per second."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError

from brokerlab.errors import InputError
from brokerlab.inputs.text import decode
from brokerlab.kafka.admin import Name
from brokerlab.rebalance import bound

FORMAT = 1

Rate = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Bytes = Annotated[int, Field(ge=0)]


class Place(NamedTuple):
    broker: int
    log_dir: str

    def __str__(self) -> str:
        return f"{self.broker}:{self.log_dir}"


class Replica(NamedTuple):
    broker: int
    log_dir: str
    bytes: Bytes


@dataclass(slots=True)
class Broker:
    id: int
    host: str
    rack: str | None = None
    network_in: Rate | None = None
    network_out: Rate | None = None


@dataclass(slots=True)
class Traffic:
    """As the kernel counts it on the devices under a mount, whoever causes it."""

    read_iops: Rate
    write_iops: Rate
    read_bytes: Rate
    write_bytes: Rate
    busy: Rate  # the share of the time in which the busiest device had a request


@dataclass(slots=True)
class Mount:
    """A filesystem with one or more log directories."""

    broker: int
    path: str
    log_dirs: Annotated[list[str], Field(min_length=1)]
    total_bytes: Bytes | None
    free_bytes: Bytes | None
    devices: list[str] = field(default_factory=list)
    traffic: Traffic | None = None
    zookeeper: bool = False  # ZooKeeper writes to one of its devices
    cordoned: bool = False

    @property
    def name(self) -> str:
        return f"{self.broker}:{self.path}"

    def room(self, min_free: float) -> float:
        """The bytes that it can take. None, if its size is unknown."""
        if self.free_bytes is None or self.total_bytes is None:
            return -1
        return self.free_bytes - min_free * self.total_bytes


@dataclass(slots=True)
class Topic:
    name: str
    retention_ms: int = -1
    compacted: bool = False
    produce_conversions: Rate = 0  # records
    fetch_conversions: Rate = 0
    tiered: bool = False  # its older segments are in remote storage, and not counted in its size


class OfPartition:
    """The names of whatever concerns one partition."""

    __slots__ = ()
    topic: str
    partition: int

    @property
    def key(self) -> Name:
        return self.topic, self.partition

    @property
    def name(self) -> str:
        return f"{self.topic}-{self.partition}"


@dataclass(slots=True)
class Partition(OfPartition):
    topic: str
    partition: int
    leader: int | None
    replicas: list[Replica]  # in Kafka's order, so the preferred leader is first
    write: Rate  # bytes, to each replica
    read: Rate = 0  # bytes that consumers take from the leader
    disk_read: Rate = 0  # those of them that miss the page cache
    settled: bool = True  # every replica is in sync, and none is moving

    @property
    def size(self) -> int:
        """Of a new copy."""
        return max((replica.bytes for replica in self.replicas), default=0)

    @property
    def places(self) -> tuple[Place, ...]:
        return tuple(Place(replica.broker, replica.log_dir) for replica in self.replicas)

    def load_on(self, broker: int) -> float:
        return self.write + (self.disk_read if broker == self.leader else 0)


@dataclass(slots=True)
class Reader:
    """A consumer group on one topic."""

    group: str
    topic: str
    lag_bytes: Rate
    read: Rate
    disk_read: Rate
    # The most that it lags on any partition, as a share of what that partition holds.
    reach: Rate = 0


@dataclass
class Snapshot:
    format: int
    cluster_id: str
    taken: str
    seconds: Rate
    brokers: list[Broker]
    mounts: Annotated[list[Mount], Field(min_length=1)]
    topics: list[Topic]
    partitions: list[Partition]
    readers: list[Reader] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what could not be seen

    @cached_property
    def mount_of(self) -> dict[tuple[int, str], int]:
        """The index in `mounts` of each broker's log directory."""
        return {(mount.broker, path): n for n, mount in enumerate(self.mounts) for path in mount.log_dirs}

    @cached_property
    def racks(self) -> dict[int, str | None]:
        return {broker.id: broker.rack for broker in self.brokers}

    def keeps_rack_spread(self, before: Iterable[Place], after: Iterable[Place]) -> bool:
        """Whether `after` lies over the racks as evenly as `before`, or better."""
        old, new = (Counter(self.racks.get(place.broker) for place in side) for side in (before, after))
        return len(new) >= len(old) and max(new.values()) <= max(old.values())

    @cached_property
    def by_key(self) -> dict[Name, Partition]:
        return {each.key: each for each in self.partitions}

    @cached_property
    def by_topic(self) -> dict[str, list[Partition]]:
        found: dict[str, list[Partition]] = {}
        for each in self.partitions:
            found.setdefault(each.topic, []).append(each)
        return found

    @cached_property
    def loads(self) -> list[float]:
        """Of each mount: its replicas' writes, and its leaders' reads from disk."""
        loads = [0.0] * len(self.mounts)
        for each in self.partitions:
            for broker, log_dir, _ in each.replicas:
                loads[self.mount_of[broker, log_dir]] += each.load_on(broker)
        return loads

    @cached_property
    def mean_load(self) -> float:
        return sum(self.loads) / len(self.loads)

    @cached_property
    def lower_bound(self) -> float:
        """No placement makes the hottest mount cooler than the mean, or than the heaviest replica."""
        heaviest = max((each.write + each.disk_read for each in self.partitions), default=0)
        return max(self.mean_load, heaviest)

    @cached_property
    def whole_partition_bound(self) -> float:
        """Higher where heavy replicas must share mounts. As a target, it would leave the others too hot."""
        loads = [(each.write, each.disk_read, len(each.replicas)) for each in self.partitions]
        mounts = Counter(mount.broker for mount in self.mounts)
        return max(self.lower_bound, bound.lower_bound(loads, list(mounts.values())))


_ADAPTER = TypeAdapter(Snapshot)


def dump(snapshot: Snapshot) -> str:
    return _ADAPTER.dump_json(snapshot).decode() + "\n"


def read(path: Path) -> Snapshot:
    advice = "Give the snapshot.json that the playbook `rebalance` wrote."
    try:
        data = json.loads(decode(path.read_bytes(), str(path)))
        if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > FORMAT:
            raise InputError(f"{path}: a newer brokerlab wrote it. Upgrade this one.")
        snapshot = _ADAPTER.validate_python(data)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}. {advice}") from None
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"])) or "the whole file"
        raise InputError(f"{path}: {key}: {first['msg']}. {advice}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is not JSON: {error}. {advice}") from None
    if fault := _contradiction(snapshot):
        raise InputError(f"{path}: {fault}. {advice}")
    return snapshot


def _contradiction(snapshot: Snapshot) -> str | None:
    for mount in snapshot.mounts:
        if mount.broker not in snapshot.racks:
            return f"mounts: {mount.name} is on a broker that is not in `brokers`"
    if len(snapshot.by_key) < len(snapshot.partitions):
        return "partitions: one is listed twice"
    for each in snapshot.partitions:
        if len({replica.broker for replica in each.replicas}) < len(each.replicas):
            return f"partitions: {each.name} has two replicas on one broker"
        for broker, log_dir, _ in each.replicas:
            if (broker, log_dir) not in snapshot.mount_of:
                return f"partitions: {each.name} is in {broker}:{log_dir}, which is not in `mounts`"
    return None
