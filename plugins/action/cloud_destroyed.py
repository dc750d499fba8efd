"""Removes the lab's root and key once its state is empty, or says loudly what is left."""

from __future__ import annotations

from typing import Any

from ansible_collections.brokerlab.kafka.plugins.plugin_utils.cloud import CloudAction

from brokerlab.cloud import teardown


class ActionModule(CloudAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        teardown.finish(self.lab, self.root, args["result"].get("msg", ""))
        return {}
