from typing import Any

from brokerlab.drills import run

from ..plugin_utils.action import LabAction
from ..plugin_utils.cluster import plain


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        timeout = run.recovery_timeout(self.lab_variables["drill_recovery_timeout"])
        run.run_stage(self.lab, self.cluster, plain(args["overrides"]), timeout, self.say)
        return {"changed": True}
