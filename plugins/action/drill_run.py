"""Runs one stage's drills. Ansible stays idle meanwhile."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display
from ansible_collections.brokerlab.kafka.plugins.plugin_utils import drill
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.cluster import plain
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.described import described

from brokerlab.drills import run
from brokerlab.lab.model import Lab


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        lab, patience = Lab.model_validate(args["lab"]), drill.patience(self._templar, task_vars)
        run.run_stage(lab, described(task_vars), plain(args["overrides"]), patience, Display().display)
        return {"changed": True}
