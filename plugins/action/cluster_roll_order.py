from typing import Any

from brokerlab.cluster.health import roll_order

from ..plugin_utils.admin import AdminAction


class ActionModule(AdminAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        turns = [(host, service) for host, services in args["pending"].items() for service in services]
        wanted, before = args.get("min_insync_replicas"), args.get("previous_min_insync_replicas")
        if self._task.check_mode or not (turns or (before and before != wanted)):
            return {"nodes": []}
        cluster, topology = self.connect(args)
        leaders = cluster.wait_until_healthy("before restarting any node").leaders
        order = roll_order(topology, {turn: cluster.by_turn[turn].name in leaders for turn in turns})
        return {
            "changed": cluster.match_min_isr(wanted),
            "nodes": [{"host": host, "service": service} for host, service in order],
        }
