from typing import Any

from ..plugin_utils.admin import AdminAction


class ActionModule(AdminAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if self._task.check_mode:
            return {"changed": True, "waived": []}
        cluster, _ = self.connect(args)
        turn = (str(args["host"]), args["service"])
        waived = cluster.wait_to_restart(turn)
        for outage in waived:
            self._display.warning(f"{outage} No order of restarts avoids that, so it restarts anyway.")
        result = self.module("cluster_restart", config_dir=args["config_dir"], service=args["service"])
        cluster.wait_until_healthy(f"after restarting {cluster.by_turn[turn].name}")
        return {"changed": result["changed"], "waived": waived}
