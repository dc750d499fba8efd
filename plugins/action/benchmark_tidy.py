from typing import Any

from brokerlab.workflow.tidy import tidy

from ..plugin_utils.action import LabAction


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        left = tidy(self.lab, converged=args["converged"])
        return {
            "changed": bool(left.topic_prefix or left.live),
            "live": bool(left.live),
            "staged": left.staged,
        }
