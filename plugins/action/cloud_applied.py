"""Keeps Terraform's log with the run, and fails with its errors if the apply did."""

from __future__ import annotations

from typing import Any

from ansible_collections.brokerlab.kafka.plugins.plugin_utils.cloud import CloudAction

from brokerlab.cloud import diagnosis, teardown
from brokerlab.errors import LabError


class ActionModule(CloudAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        teardown.keep_log(self.lab, self.root)
        if "outputs" not in args["result"]:
            cause = diagnosis.explain(args["result"]["msg"], args["prepared"]["clouds"])
            raise LabError(f"Terraform could not create the machines:\n{cause}")
        return {}
