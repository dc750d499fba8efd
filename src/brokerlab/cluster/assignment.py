"""One host's share of a plan, with what was learnt of the host on the way."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from pydantic import BaseModel

from brokerlab.cluster.inspection import Inspection
from brokerlab.cluster.plan import Plan
from brokerlab.cluster.topology import HostPlacement, ServiceName, join
from brokerlab.errors import InputError


class Folder(BaseModel):
    path: str
    mode: int = 0o755
    owner: str | None = None


class File(Folder):
    text: str
    mode: int = 0o644


@dataclass(frozen=True)
class Assignment:
    plan: Plan
    name: str
    inspection: Inspection
    java: str
    # The host's data disks.
    mounts: Sequence[str] = ()
    # For the broker, from roles that add an agent to it.
    added_flags: Sequence[str] = ()

    @property
    def site(self) -> HostPlacement:
        return self.plan.topology.sites[self.name]

    @property
    def libs(self) -> str:
        """Named by their contents, so that a running node's jars are never replaced under it."""
        if not self.site.systemd:
            return str(self.plan.libs)
        release = f"kafka-{self.plan.topology.kafka_version}-{self.plan.libs_digest[:8]}"
        return join(self.site.layout.install, release, "libs")

    @property
    def lacks_libs(self) -> bool:
        return self.site.systemd and str(PurePosixPath(self.libs).parent) not in self.inspection.libs

    def refuse_moved_data(self) -> None:
        if not self.inspection.asked or not self.site.services:
            return
        before = self.inspection.asked.data_dirs
        # On a host that is to run both, the role zookeeper may have run and the role kafka not yet.
        after = self.data_dirs("zookeeper" if before and before[0].endswith("/zookeeper") else "kafka")
        # KRaft keeps its metadata in the first directory, so the order matters too.
        if after[: len(before)] != before:
            raise InputError(
                f"{self.name}: its data is in {', '.join(before)}, and disks_devices now gives "
                f"{', '.join(after)}. Disks can only be added after the last. Put the list back, or "
                "destroy the cluster first."
            )

    @property
    def ssh_user(self) -> str | None:
        return self.inspection.user if self.site.systemd else None

    def mounts_of(self, service: ServiceName) -> Sequence[str]:
        """ZooKeeper syncs every write, so it keeps off Kafka's disks."""
        if service == "kafka":
            return self.mounts
        return [] if "kafka" in self.site.services else self.mounts[:1]

    def data_dirs(self, service: ServiceName) -> list[str]:
        return [join(root, service) for root in self.mounts_of(service) or [self.site.layout.data]]
