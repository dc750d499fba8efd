"""Expands the suite for the running cluster, and returns the stages that still have trials to run."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.described import described

from brokerlab.lab.model import Lab
from brokerlab.trials.prepare import prepare


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        return {"stages": prepare(Lab.model_validate(args["lab"]), described(task_vars), Display().display)}
