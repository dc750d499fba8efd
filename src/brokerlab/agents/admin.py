"""Kafka's admin calls, made by an agent. To add one: a method here, and one in AdminCommands.java."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from brokerlab.agents.link import Link

TIMEOUT = 30.0


class Node(BaseModel):
    id: int
    host: str
    port: int
    rack: str | None = None


class ClusterDescription(BaseModel):
    cluster_id: str
    nodes: list[Node]  # the live brokers


class Setting(BaseModel):
    """A value in force. `source` is Kafka's name for it, such as STATIC_BROKER_CONFIG or DEFAULT_CONFIG."""

    value: str | None = None  # None too when it is sensitive
    source: str
    read_only: bool
    sensitive: bool
    # The value from each source, the one in force first.
    by_source: dict[str, str | None] = {}


class Replica(BaseModel):
    topic: str
    partition: int
    bytes: int
    future: bool


class LogDir(BaseModel):
    node_id: int
    path: str
    error: str | None = None
    total_bytes: int | None = None
    usable_bytes: int | None = None
    replicas: list[Replica] = []


class Partition(BaseModel):
    topic: str
    partition: int
    leader: int | None = None
    replicas: list[int]
    isr: list[int]


class Admin:
    """Every call raises CommandFailed if Kafka refuses or `timeout` seconds pass."""

    def __init__(self, link: Callable[[], Link]) -> None:
        self._link = link

    def describe_cluster(self, timeout: float = TIMEOUT) -> ClusterDescription:
        return ClusterDescription.model_validate(self._call("describe_cluster", timeout))

    def list_topics(self, timeout: float = TIMEOUT) -> list[str]:
        """All but Kafka's internal topics."""
        return sorted(self._call("list_topics", timeout))

    def create_topics(
        self,
        names: Sequence[str],
        partitions: int,
        replication_factor: int,
        settings: Mapping[str, str] | None = None,
        timeout: float = TIMEOUT,
    ) -> None:
        """Returns once every partition's leader answers for it."""
        self._call(
            "create_topics",
            timeout,
            topics=list(names),
            partitions=partitions,
            replication_factor=replication_factor,
            settings=dict(settings or {}),
        )

    def delete_topics(self, names: Sequence[str], timeout: float = TIMEOUT) -> None:
        """Returns once they are no longer listed. A topic that does not exist is no error."""
        self._call("delete_topics", timeout, topics=list(names))

    def delete_groups(self, names: Sequence[str], timeout: float = TIMEOUT) -> None:
        self._call("delete_groups", timeout, groups=list(names))

    def partitions(self, topics: Sequence[str], timeout: float = TIMEOUT) -> list[Partition]:
        return [Partition(**each) for each in self._call("partitions", timeout, topics=list(topics))]

    def end_offsets(self, topics: Sequence[str], partitions: int, timeout: float = TIMEOUT) -> list[int]:
        """The high watermarks, topic by topic, for topics that each have `partitions` partitions."""
        return list(self._call("end_offsets", timeout, topics=list(topics), partitions=partitions))

    def topic_configs(self, topic: str, timeout: float = TIMEOUT) -> dict[str, Setting]:
        return self._configs("TOPIC", topic, timeout)

    def broker_configs(self, node_id: int, timeout: float = TIMEOUT) -> dict[str, Setting]:
        return self._configs("BROKER", str(node_id), timeout)

    def alter_broker_configs(
        self, node_id: int | None, changes: Mapping[str, str | None], timeout: float = TIMEOUT
    ) -> None:
        """Set dynamic values on a broker, or with no `node_id` the cluster's defaults. None removes one."""
        name = "" if node_id is None else str(node_id)
        self._call("alter_configs", timeout, type="BROKER", name=name, settings=dict(changes))

    def log_dirs(self, timeout: float = TIMEOUT) -> list[LogDir]:
        """Of every live broker."""
        return [LogDir(**each) for each in self._call("log_dirs", timeout)]

    def _configs(self, kind: str, name: str, timeout: float) -> dict[str, Setting]:
        found = self._call("configs", timeout, type=kind, name=name)
        return {key: Setting(**setting) for key, setting in found.items()}

    def _call(self, command: str, timeout: float, **args: Any) -> Any:
        # The agent keeps the timeout. Ours is longer, and catches only an agent that has gone silent.
        return self._link().call(command, timeout + 30, timeout_ms=int(timeout * 1000), **args)
