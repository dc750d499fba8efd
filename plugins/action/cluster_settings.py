from typing import Any

from brokerlab.cluster.describe import broker_reading

from ..plugin_utils.admin import AdminAction


class ActionModule(AdminAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        cluster, _ = self.connect(args)
        cluster_id = cluster.wait_until_healthy().cluster_id
        changed = not self._task.check_mode and cluster.match_min_isr(args.get("min_insync_replicas"))
        brokers = {
            node.host: broker_reading(cluster.agent.admin.broker_configs(node.id or 0))
            for node in cluster.nodes
            if node.is_broker
        }
        return {"changed": changed, "cluster_id": cluster_id, "brokers": brokers}
