from typing import Any

from brokerlab.trials.prepare import prepare

from ..plugin_utils.action import LabAction


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        return {"stages": prepare(self.lab, self.cluster, self.say)}
