"""Turns Terraform's `hosts` output into the hosts of an inventory."""

from __future__ import annotations

from typing import Any

from ansible_collections.brokerlab.kafka.plugins.plugin_utils.cloud import CloudAction

from brokerlab.cloud.hosts import inventory_hosts
from brokerlab.cloud.request import Request


class ActionModule(CloudAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if not args["hosts"]:
            return {"hosts": []}
        return {"hosts": inventory_hosts(args["hosts"], Request.model_validate(args["request"]), self.root)}
