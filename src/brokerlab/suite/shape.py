"""The cluster that a suite is expanded for."""

from pydantic import BaseModel, ConfigDict

from brokerlab.inputs.expression import Names


class Shape(BaseModel):
    """Cores, memory and disk are each broker's. The defaults are the cluster assumed when none is known."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    brokers: int = 3
    cores: int = 8
    memory_bytes: int = 32 << 30
    load_hosts: int = 1
    kafka_version: str = "4.4.0"
    metadata_mode: str = "kraft"
    kind: str = "hosts"  # local, hosts, external, aws, azure or gcp
    disk_bytes: int | None = None

    def memory_share(self) -> int:
        """The memory that one broker can count on. Local brokers share one machine's."""
        return self.memory_bytes // self.brokers if self.kind == "local" else self.memory_bytes

    def names(self) -> Names:
        """What the names in a suite's expressions stand for."""
        return {"cores": self.cores, "memory": self.memory_share(), "brokers": self.brokers}
