import time
from pathlib import Path
from typing import Any

from brokerlab.cluster.inspection import Inspection
from brokerlab.cluster.placement import PORTS
from brokerlab.cluster.topology import Layout
from brokerlab.cluster.variables import SHARED, misspelt, parse
from brokerlab.errors import LabError
from brokerlab.lab.model import GROUPS

from ..plugin_utils.cluster import ClusterAction, defaults


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        name, local_root = args["host"], Path(args["local_root"]) if args["local_root"] else None
        shared = {key: value for key, value in args["play_variables"].items() if key in SHARED}
        variables = parse(name, defaults() | shared | args["variables"])
        for warning in misspelt(args["check_spelling"]):
            self._display.warning(warning)
        layout = Layout.of(variables, local_root)
        began = time.time()
        found = self.module(
            "cluster_inspect",
            config_dir=layout.config,
            folders=layout.wanted(),
            address=variables.kafka_address or ("127.0.0.1" if local_root else ""),
            ssh_address=args["ssh_address"],
        )["inspection"]
        # The host read its clock at some moment between these two.
        offset = found["time"] - min(max(found["time"], began), time.time())
        ports = [port for group in PORTS.values() for port in group]
        inspection = Inspection(
            groups=[group for group in GROUPS if group in args["groups"]],
            variables=variables,
            layout=layout,
            local=local_root is not None,
            chosen_ports=[port for port in ports if getattr(variables, port) != defaults()[port]],
            clock_offset=offset,
            **found,
        )
        if args["installed"] and (inspection.record is None or inspection.record.lab != args["lab"]):
            raise LabError(
                f"The lab {args['lab']} has installed no cluster on {name}, and touches no other. "
                "Run the deploy playbook first."
            )
        return {"ansible_facts": {"_cluster_inspection": inspection.model_dump(mode="json")}}
