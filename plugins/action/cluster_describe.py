from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from brokerlab.cluster.describe import Reading, describe_cluster, describe_host
from brokerlab.cluster.inspection import Inspection

from ..plugin_utils.cluster import ClusterAction, plain


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        lab, inspection = self.lab, Inspection.model_validate(args["inspection"])
        found = plain(self.module("cluster_describe", config_dir=inspection.layout.config)["reading"])
        reading = Reading(**found, broker=args["broker"], cluster_id=args["cluster_id"])
        host = describe_host(args["host"], inspection, reading, args["tuning"])
        host.tunable &= boolean(task_vars["hostvars"][args["host"]].get("tuning_apply", True), strict=False)
        for adjustment in host.adjustments:
            if adjustment not in args["tuning"].get("adjustments", []):
                self._display.warning(f"{host.name}: {adjustment}")
        facts = {"_cluster_host": host.model_dump(mode="json"), "_cluster_client": reading.record["client"]}
        if "kafka_broker" in host.groups:
            cluster = describe_cluster(lab.name, lab.kind, inspection, reading)
            facts["_cluster_as_seen"] = cluster.model_dump(mode="json", exclude={"hosts"})
        return {"ansible_facts": facts}
