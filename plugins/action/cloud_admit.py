from typing import Any

from brokerlab.cloud import planning
from brokerlab.suite.estimate import Estimate

from ..plugin_utils.cloud import CloudAction


class ActionModule(CloudAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        planning.admit(self.lab, self.settings, Estimate(**args["work"]), self.say)
        return {}
