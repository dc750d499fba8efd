"""Lists the nodes that must restart, in the order in which to do it."""

from __future__ import annotations

from typing import Any

from brokerlab.cluster.health import roll_order

from ..plugin_utils.cluster import ClusterAction


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        results = {
            (name, service): task_vars["hostvars"][name].get(f"_{service}_node", {})
            for name, host in self.plan.hosts.items()
            for service in host.services
        }
        stale = {node: bool(result["leads"]) for node, result in results.items() if result.get("stale")}
        return {
            "nodes": [
                {"host": name, "service": service} for name, service in roll_order(self.plan.topology, stale)
            ]
        }
