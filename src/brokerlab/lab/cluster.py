"""A running cluster, as the trial loop and the report need to know it."""

from typing import Any, Literal

from pydantic import BaseModel

Group = Literal["kafka_broker", "kafka_controller", "zookeeper", "load"]


class Limit(BaseModel):
    """What a cloud allows for as long as it is asked, and for a while on credits."""

    sustained: float | None = None  # None: it runs on credits, and the cloud does not say what follows them
    burst: float | None = None  # None: it has no credits
    # How long full credits last at the burst rate, where that follows from what the cloud says.
    burst_seconds: float | None = None
    source: str  # as the user reads it, such as "EC2's DescribeInstanceTypes for m6i.large"
    # Only the machine's limit or the disks' is known, and the other may be lower.
    is_upper_bound: bool = False

    @classmethod
    def of(cls, sustained: float | None, peak: float | None, seconds: float | None, source: str) -> "Limit":
        """A `peak` that is no higher than the sustained rate is no burst."""
        if peak and peak > (sustained or 0):
            return cls(sustained=sustained, burst=peak, burst_seconds=seconds, source=source)
        return cls(sustained=sustained, source=source)

    def times(self, count: int) -> "Limit":
        """Of so many disks that share their load evenly."""
        rates = {"sustained": self.sustained, "burst": self.burst}
        return self.model_copy(update={key: rate * count for key, rate in rates.items() if rate})


class Limits(BaseModel):
    """A cloud machine's published limits. None: not known."""

    # All its data disks together, reads plus writes: the lower of the machine's limit and the disks'.
    disk_bytes_per_s: Limit | None = None
    disk_iops: Limit | None = None
    # In one direction.
    network_bytes_per_s: Limit | None = None
    # The share of its cores' time, up to 1.
    cpu_share: Limit | None = None

    def times(self, count: int) -> "Limits":
        return Limits(**{key: limit.times(count) for key, limit in self if limit})


class Hardware(BaseModel):
    """What a host is. Hosts with the same `machine_id` share one machine."""

    machine_id: str
    cores: int
    memory_bytes: int
    cpu: str = ""
    architecture: str = ""
    os: str = ""
    kernel: str = ""
    instance_type: str | None = None
    burstable: bool = False  # its CPU runs on credits
    limits: Limits = Limits()


class Host(BaseModel):
    """One host of the inventory."""

    name: str
    groups: list[Group]
    hardware: Hardware
    address: str = "127.0.0.1"
    rack: str | None = None
    node_id: int | None = None
    kafka_version: str | None = None  # read back from its running node
    # Kafka's log directories; empty unless the host is a broker.
    log_dirs: list[str] = []
    # The broker's server.properties. It is on the broker's command line, so it identifies the process.
    config_file: str | None = None
    # Read back from the host, by section: kernel, disk, jvm, broker, zookeeper.
    settings: dict[str, dict[str, Any]] = {}
    # Values that could not be applied as asked, a sentence each.
    adjustments: list[str] = []
    # False with `tuning_apply: false`, and where the kernel's settings are read-only, as in a container.
    tunable: bool = True


class Cluster(BaseModel):
    """The set-up that a run measured. It holds no secret."""

    name: str
    # local, hosts, external, aws, azure, gcp or custom
    kind: str
    bootstrap: str
    cluster_id: str = ""
    brokers: int
    kafka_version: str | None = None
    metadata_mode: Literal["kraft", "zookeeper"] | None = None
    security_protocol: str = "PLAINTEXT"
    java_only_login: str | None = None  # the login's name, if the driver librdkafka cannot make it
    profile: str | None = None
    region: str | None = None
    hosts: list[Host] = []

    def group(self, name: Group) -> list[Host]:
        """The hosts in one group."""
        return [host for host in self.hosts if name in host.groups]
