from typing import Any

from brokerlab.cloud import extension, state

from ..plugin_utils.cloud import CloudAction


class ActionModule(CloudAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        request = state.last_request(self.root)
        assert request
        self.say(
            "GCP moves a deadline only on a stopped machine, so all of the lab's machines there restart."
        )
        extension.extend(state.read(self.root), request.deadline)
        return {"changed": True}
