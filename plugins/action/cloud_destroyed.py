from typing import Any

from brokerlab.cloud import teardown

from ..plugin_utils.cloud import CloudAction


class ActionModule(CloudAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        teardown.finish(self.lab, self.root, args["result"].get("msg", ""))
        return {}
