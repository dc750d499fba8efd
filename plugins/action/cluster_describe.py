"""Sets `_cluster_host` and `_cluster_client` from what this host reads back."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display

from brokerlab.cluster.describe import Reading, describe_cluster, describe_host

from ..plugin_utils.cluster import ClusterAction, plain


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        inspection = self.inspection()
        timeout = inspection.variables.kafka_health_timeout
        result = self.module("cluster_describe", config_dir=inspection.layout.config, health_timeout=timeout)
        reading = Reading.model_validate(plain(result["reading"]))
        host = describe_host(self.host, inspection, reading, plain(args["tuning"]))
        for adjustment in host.adjustments:
            if adjustment not in args["tuning"].get("adjustments", []):
                Display().warning(f"{self.host}: {adjustment}")
        facts = {"_cluster_host": host.model_dump(mode="json"), "_cluster_client": reading.record["client"]}
        if "kafka_broker" in host.groups:
            cluster = describe_cluster(self.lab.name, self.lab.kind, inspection, reading)
            facts["_cluster_as_seen"] = cluster.model_dump(mode="json", exclude={"hosts"})
        return {"ansible_facts": facts}
