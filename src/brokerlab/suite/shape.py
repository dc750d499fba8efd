"""The cluster that a suite is expanded for."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict

from brokerlab.inputs.expression import Names
from brokerlab.lab.cluster import Cluster
from brokerlab.profile.load import Profile
from brokerlab.profile.resolve import HostShape, resolve_sections

# The broker settings that decide whether a point can work at all, with Kafka's defaults.
LIMITING_KEYS = {
    "message.max.bytes": "1048588",
    "log.segment.bytes": "1073741824",
    "socket.request.max.bytes": "104857600",
    "log.cleanup.policy": "delete",
    "remote.log.storage.system.enable": "false",
    "remote.log.storage.manager.class.name": "",
    "transaction.max.timeout.ms": "900000",
    "group.min.session.timeout.ms": "6000",
    "group.max.session.timeout.ms": "1800000",
    "replica.fetch.wait.max.ms": "500",
    "replica.lag.time.max.ms": "30000",
    "replica.socket.timeout.ms": "30000",
}


class Shape(BaseModel):
    """Cores, memory and disk are each broker's. The defaults are the cluster assumed when none is known."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    brokers: int = 3
    cores: int = 8
    memory_bytes: int = 32 << 30
    load_hosts: int = 1
    kafka_version: str = "4.4.0"
    metadata_mode: str = "kraft"
    kind: str = "hosts"  # local, hosts, external, aws, azure, gcp or custom
    disk_bytes: int | None = None
    java_only_login: str | None = None  # as the Cluster's
    # False if the brokers' kernels and disks are not the lab's to change. None if that is not known.
    tuning_apply: bool | None = None
    # Those of LIMITING_KEYS that the lab's profile or inventory sets. None if the brokers' are not known.
    broker_settings: dict[str, str] | None = {}

    def memory_share(self) -> int:
        """The memory that one broker can count on. Local brokers share one machine's."""
        return self.memory_bytes // self.brokers if self.kind == "local" else self.memory_bytes

    def own_brokers(self) -> int | None:
        """None if the lab cannot change their settings."""
        return None if self.kind == "external" else self.brokers

    def host(self, kafka_version: str | None = None) -> HostShape:
        """One broker, as a profile sees it."""
        version = kafka_version or self.kafka_version
        return HostShape(self.cores, self.memory_share(), self.brokers, version, self.metadata_mode)

    def names(self) -> Names:
        """What the names in a suite's expressions stand for."""
        return {"cores": self.cores, "memory": self.memory_share(), "brokers": self.brokers}


def measured_shape(cluster: Cluster, disk_bytes: int | None) -> Shape:
    """The shape of a running cluster. Where its brokers differ, the smallest counts."""
    brokers = [host.hardware for host in cluster.group("kafka_broker")]
    known: dict[str, Any] = {
        "kind": cluster.kind,
        "brokers": cluster.brokers,
        "load_hosts": len(cluster.group("load")),
        "kafka_version": cluster.kafka_version,
        "metadata_mode": cluster.metadata_mode,
        "cores": min((hardware.cores for hardware in brokers), default=None),
        "memory_bytes": min((hardware.memory_bytes for hardware in brokers), default=None),
        "disk_bytes": disk_bytes,
        "java_only_login": cluster.java_only_login,
    }
    read_back = [host.settings.get("broker") for host in cluster.group("kafka_broker")]
    return Shape(
        **{field: value for field, value in known.items() if value is not None},
        broker_settings=_agreed(read_back),
    )


def configured(shape: Shape, profile: Profile, inventory: Sequence[Mapping[str, Any]] = ({},)) -> Shape:
    """`shape` once it is deployed with `profile`. `inventory` has each broker's variables."""
    tuned = resolve_sections(profile, shape.host(), only=["broker"])["broker"]
    layers = [(each.get("kafka_lab_settings", {}), each.get("kafka_settings", {})) for each in inventory]
    # Outside a playbook, a variable may still be a template.
    brokers = [
        {**below, **tuned, **above} if isinstance(below, Mapping) and isinstance(above, Mapping) else None
        for below, above in layers
    ]
    return shape.model_copy(update={"broker_settings": _agreed(brokers)})


def _agreed(brokers: Sequence[Mapping[str, Any] | None]) -> dict[str, str] | None:
    """A shape's `broker_settings`, from each broker's. None unless all are known, and alike."""
    found = [
        None if each is None else {key: str(each[key]) for key in LIMITING_KEYS if key in each}
        for each in brokers
    ]
    if not found or found[0] is None or found.count(found[0]) < len(found):
        return None
    # What is no number where Kafka wants one is a template, or is refused with the inventory.
    is_plain = all(text.isdigit() or not LIMITING_KEYS[key].isdigit() for key, text in found[0].items())
    return found[0] if is_plain and "{{" not in "".join(found[0].values()) else None
