"""Checks the `baseline_` variables, and says what each host installs and measures."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.choices import agreed
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.described import described

from brokerlab.baseline import plan


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        cluster = described(task_vars)
        settings = plan.settings(agreed(plan.VARIABLES, self._templar, task_vars)).on(cluster.kind)
        return {
            "settings": {**asdict(settings), "tools": list(settings.tools)},
            "directories": plan.directories(cluster),
            "packages": plan.packages(cluster, settings),
            "at_once": 1 if plan.share_a_machine(cluster) else 0,
            "network": bool({"iperf3", "round_trip"} & set(settings.tools)),
        }
