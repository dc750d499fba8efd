from dataclasses import asdict
from typing import Any

from brokerlab.trials.guard import Limits
from brokerlab.trials.optimizing import Optimizer, Order

from ..plugin_utils.action import LabAction


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        limits = Limits.parse(args["disk_reserve"], args["settle_seconds"], args["warmup_limit"])
        done = Order(**args["done"]) if args["done"] else None
        failure = "\n".join(dict.fromkeys(self.host_failures.values())) or None
        order = Optimizer(self.lab, limits, self.say).advance(self.cluster, done, failure)
        return {"changed": True, "order": asdict(order) if order else {}}
