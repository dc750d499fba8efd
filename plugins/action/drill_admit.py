"""Refuses drills that would outlast a kept cloud lab, or cost more than the limit."""

from __future__ import annotations

from typing import Any

from ansible_collections.brokerlab.kafka.plugins.plugin_utils import drill
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.cloud import CloudAction

from brokerlab.cloud import planning
from brokerlab.drills import run
from brokerlab.drills.load import load_drills


class ActionModule(CloudAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        shape = drill.shape(self.lab, self._templar, task_vars)
        cases = load_drills(drill.drill_names(self._templar, task_vars), shape, self.lab.scale)
        planning.admit(self.lab, self.settings(task_vars), run.work(cases, shape), self.say)
        return {}
