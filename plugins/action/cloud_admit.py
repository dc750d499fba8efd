"""Refuses a suite that would outlast a kept lab, or cost more than the limit."""

from __future__ import annotations

from typing import Any

from ansible_collections.brokerlab.kafka.plugins.plugin_utils.cloud import CloudAction

from brokerlab.cloud import planning


class ActionModule(CloudAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        planning.admit(self.lab, self.settings(task_vars), self.work(task_vars), self.say)
        return {}
