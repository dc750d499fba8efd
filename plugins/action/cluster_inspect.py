"""Sets `_cluster_inspection`: this host's variables, checked, and what it reports of itself."""

from __future__ import annotations

import time
from typing import Any

from ansible.utils.display import Display

from brokerlab.cluster.inspection import Inspection
from brokerlab.cluster.placement import PORTS
from brokerlab.cluster.topology import Layout
from brokerlab.cluster.variables import misspelt
from brokerlab.errors import LabError
from brokerlab.lab.model import GROUPS

from ..plugin_utils.cluster import ClusterAction, defaults


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        variables, local_root = self.variables(), self.local_root()
        for warning in misspelt(task_vars):
            Display().warning(warning)
        layout = Layout.of(variables, local_root)
        began = time.time()
        found = self.module(
            "cluster_inspect",
            config_dir=layout.config,
            folders=layout.wanted(),
            address=variables.kafka_address or ("127.0.0.1" if local_root else ""),
            ssh_address=str(self.value("ansible_host")) if "ansible_host" in task_vars else self.host,
        )["inspection"]
        # The host read its clock at some moment between these two.
        offset = found["time"] - min(max(found["time"], began), time.time())
        ports = [port for group in PORTS.values() for port in group]
        inspection = Inspection(
            groups=[group for group in GROUPS if group in task_vars["group_names"]],
            variables=variables,
            layout=layout,
            local=local_root is not None,
            chosen_ports=[port for port in ports if getattr(variables, port) != defaults()[port]],
            clock_offset=offset,
            **found,
        )
        if args.get("installed") and (inspection.record is None or inspection.record.lab != self.lab.name):
            raise LabError(
                f"The lab {self.lab.name} has installed no cluster on {self.host}, and touches no other. "
                "Run the deploy playbook first."
            )
        return {"ansible_facts": {"_cluster_inspection": inspection.model_dump(mode="json")}}
