"""Writes the planned drills into the run's folder."""

from __future__ import annotations

from typing import Any

from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction

from brokerlab.drills import run
from brokerlab.lab.model import Lab


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        run.begin(Lab.model_validate(args["lab"]))
        return {"changed": True}
