"""Asking a cluster through an admin agent on the task's host."""

from pathlib import Path
from typing import Any

from ansible import constants

from brokerlab.cluster.health import LabCluster
from brokerlab.cluster.topology import Topology
from brokerlab.kafka.admin_agent import AdminAgent
from brokerlab.kafka.fleet import Launch
from brokerlab.remote.push import push
from brokerlab.remote.ssh import Connection
from brokerlab.tools.agent import jars

from .cluster import ClusterAction, plain
from .ssh import ssh_prefix

# By bootstrap. The items of a loop run in one process and share its agent, which exits with that process.
_agents: dict[str, AdminAgent] = {}


class AdminAction(ClusterAction):
    """Its arguments include `config_dir` and `health_timeout`."""

    def connect(self, args: dict[str, Any]) -> tuple[LabCluster, Topology]:
        def ask_host() -> Any:
            return plain(self.module("cluster_wait", config_dir=args["config_dir"], services=[]))

        found = ask_host()
        topology, client = Topology.model_validate(found["topology"]), found["client"]
        # The client listener may be about to move, and a firewall need not open it to the other nodes.
        bootstrap = ",".join(site.endpoint("kafka_broker_port") for site in topology.group("kafka_broker"))
        if bootstrap not in _agents:
            _agents[bootstrap] = AdminAgent(self._launch(bootstrap, client))
        cluster = LabCluster(
            _agents[bootstrap],
            topology.sites,
            lambda: ask_host()["zookeeper_modes"],
            float(args["health_timeout"]),
            self._display.display,
        )
        return cluster, topology

    def _launch(self, bootstrap: str, client: dict[str, Any]) -> Launch:
        host = str(self._task.delegate_to or self.task_vars["inventory_hostname"])
        connection = Connection(ssh_prefix(self._connection, host))
        return Launch(
            host=host,
            reach=connection,
            java=client["java"],
            jars=push(connection, jars(), client["work_dir"])[0],
            kafka_libs=None,
            work_dir=client["work_dir"],
            bootstrap=bootstrap,
            properties_file=client["properties_file"],
            log=Path(constants.DEFAULT_LOCAL_TMP, "admin-agent.log"),
        )
