from typing import Any

from brokerlab.trials.guard import Limits
from brokerlab.trials.loop import run_stage

from ..plugin_utils.action import LabAction


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        limits = Limits.parse(args["disk_reserve"], args["settle_seconds"], args["warmup_limit"])
        run_stage(self.lab, self.cluster, args["stage"], limits, self.say)
        return {"changed": True}
