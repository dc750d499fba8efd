"""A live cluster: its nodes, and how it stands at one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

Role = Literal["broker", "controller", "zookeeper"]

# A voter that lags by less keeps up: by default, it calls an election after this long without a fetch.
BEHIND_MS = 2000


class Node(BaseModel):
    """One Kafka or ZooKeeper process. It holds no secret."""

    name: str  # its host's, with /zookeeper or /controller after it if the host has another node
    host: str
    unit: str
    roles: list[Role]
    id: int | None = None  # ZooKeeper's ids are not Kafka's, and are left out
    rack: str | None = None
    config_file: str = ""  # as its command line has it
    log_dirs: list[str] = []

    @property
    def is_broker(self) -> bool:
        return "broker" in self.roles


@dataclass(frozen=True)
class Status:
    """A node as its host sees it."""

    process: str | None  # tells this JVM from every earlier and later one; None if none runs
    changing: bool = False  # systemd is stopping or starting it
    active: bool = True  # the unit is; its start script may not have reached the JVM yet
    recovering: bool = False  # it is rebuilding its logs after an unclean stop
    crashes: int = 0  # times that systemd has started it again by itself


@dataclass(frozen=True)
class Partition:
    topic: str
    partition: int
    leader: int | None
    replicas: tuple[int, ...]
    isr: tuple[int, ...]
    min_isr: int
    own_min_isr: bool = False  # the topic sets it, rather than the brokers

    @property
    def name(self) -> str:
        return f"{self.topic}-{self.partition}"


@dataclass(frozen=True)
class View:
    """The cluster at one moment. Whatever could not be found out is an error instead, never a View."""

    cluster_id: str
    statuses: dict[str, Status | None]  # by node; None if its host cannot be reached
    brokers: frozenset[int]  # those that answered
    partitions: list[Partition]
    # By node, whether it is in step with the KRaft quorum or the ensemble. Empty if ZooKeeper's hosts are
    # not in the inventory.
    voters: dict[str, bool]
    leaders: frozenset[str]  # the nodes that are the active controller and the ensemble's leader
    has_controller: bool = True
    moving: tuple[str, ...] = ()  # partitions being reassigned, between brokers or directories
    failed_dirs: dict[int, list[str]] = field(default_factory=dict)
    eligible_leaders: bool = False


def view_of(
    health: Mapping[str, Any],
    nodes: Sequence[Node],
    statuses: dict[str, Status | None],
    zookeeper_modes: Mapping[str, str | None] | None,
) -> View:
    """From an admin agent's `health`. `zookeeper_modes` is by node, or None under KRaft."""
    names = {node.id: node.name for node in nodes if node.id is not None}
    leaders = {names[health["controller"]]} if health["controller"] in names else set()
    voters = {
        names.get(voter["id"], f"node {voter['id']}"): voter["behind_ms"] is not None
        and voter["behind_ms"] < BEHIND_MS
        for voter in health["voters"]
    }
    if zookeeper_modes is not None:
        voters = {name: mode is not None for name, mode in zookeeper_modes.items() if mode != "observer"}
        leaders |= {name for name, mode in zookeeper_modes.items() if mode == "leader"}
    # A topic with no value of its own follows whichever broker leads it.
    least = max((broker["min_isr"] for broker in health["brokers"]), default=1)
    partitions = (_partition(each, least) for each in health["partitions"])
    return View(
        cluster_id=health["cluster_id"],
        statuses=statuses,
        brokers=frozenset(broker["id"] for broker in health["brokers"]),
        partitions=sorted(partitions, key=lambda each: (each.topic, each.partition)),
        voters=voters,
        leaders=frozenset(leaders),
        has_controller=health["controller"] is not None,
        moving=tuple(health["moving"]),
        failed_dirs={each["id"]: each["failed_dirs"] for each in health["brokers"] if each["failed_dirs"]},
        eligible_leaders=health["eligible_leaders"],
    )


def _partition(found: Mapping[str, Any], default_min_isr: int) -> Partition:
    own = found["own_min_isr"]
    replicas, isr = tuple(found["replicas"]), tuple(found["isr"])
    return Partition(
        found["topic"], found["partition"], found["leader"], replicas, isr, own or default_min_isr, bool(own)
    )
