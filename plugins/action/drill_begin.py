from typing import Any

from brokerlab.drills import run

from ..plugin_utils.action import LabAction


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        run.begin(self.lab)
        return {"changed": True}
