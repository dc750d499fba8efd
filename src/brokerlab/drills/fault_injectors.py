"""The control machine's end of the helpers that stage faults: plugins/module_utils/drill, on each node."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from brokerlab.cluster.access import Access
from brokerlab.cluster.health import LabCluster
from brokerlab.drills.staging import Node
from brokerlab.kafka.admin_agent import AdminAgent
from brokerlab.kafka.view import View
from brokerlab.remote.helpers import Helpers, Program, module_utils
from brokerlab.remote.ssh import Connection, RootConnection

# A helper that hears nothing for this long undoes its faults.
SILENCE = 60.0
# Each command has its own limit on the host, and a lost host ends its link.
_TIMEOUT = 86400.0
# Each comes after those that it imports.
_MODULES = (
    "linux", "cluster_host", "cluster_health", "cluster_process", "disks.blank",
    "disks.fstab", "disks.survey", "disks.plan", "disks.change", "drill.network", "drill.storage",
    "drill.faults", "drill.helper",
)  # fmt: skip


class FaultInjectors(Helpers):
    """However it ends, each helper undoes its host's faults before it exits."""

    def __init__(
        self,
        lab: str,
        access: Access,
        config_dirs: Mapping[str, str],
        log_dir: Path,
        silence: float = SILENCE,
    ) -> None:
        super().__init__(Program("drill", module_utils(*_MODULES), overlap=True, silence=silence), _TIMEOUT)
        self._lab, self._access, self._config_dirs, self._log_dir = lab, access, config_dirs, log_dir

    def _start_all(self) -> None:
        claims = {}
        for host, config_dir in self._config_dirs.items():
            way = self._access.hosts[host]
            connection = Connection() if self._access.cluster.kind == "local" else RootConnection(way.prefix)
            claim = self._program.first_line("claim", config_dir=config_dir, lab=self._lab)
            claims[host] = self.start(host, connection, way.python, claim, self._log_dir / host / "drill.log")
        self.collect(claims)

    def close(self) -> None:
        """Kills no helper, since it may still be undoing."""
        self.hang_up()
        if "cluster" in vars(self):
            self.cluster.agent.link.close()

    @cached_property
    def cluster(self) -> LabCluster:
        """Through an admin agent on a load host, which no fault hits."""
        lab = self._access.cluster
        timeout = self.call(lab.group("kafka_broker")[0].name, "health_timeout")
        return LabCluster(
            AdminAgent(self._access.launches(self._log_dir)[0]),
            {host.name: host for host in lab.hosts},
            lambda: self.zookeeper_modes(host.name for host in lab.group("zookeeper")),
            timeout,
        )

    def zookeeper_modes(self, hosts: Iterable[str]) -> dict[str, str | None]:
        return self.call_all(hosts, "zookeeper_mode")

    def survey(self) -> list[Node]:
        found = self.call_all(self._links, "survey")
        return [Node(host, **found[host.name]) for host in self._access.cluster.hosts if host.name in found]

    def mend(self) -> View:
        """Undo every fault, an earlier drill's too, and return once the cluster is healthy."""
        self.call_all(self._links, "restore")
        return self.cluster.wait_until_healthy()
