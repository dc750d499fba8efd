"""Refuses a bad suite, profile or results folder before anything is created."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.choices import agreed, lab_groups

from brokerlab.baseline import plan as baseline
from brokerlab.lab.checks import check_inputs
from brokerlab.lab.model import Lab
from brokerlab.lab.shape import expected_shape
from brokerlab.roles import role_defaults
from brokerlab.trials.guard import Limits


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        lab = Lab.model_validate(args["lab"])
        defaults = role_defaults()
        names = [name for name in defaults if name.startswith(("cloud_", "benchmark_"))]
        names += ["kafka_version", "kafka_metadata_mode", *baseline.VARIABLES]
        variables = defaults | agreed(names, self._templar, task_vars)
        baseline.settings(variables)
        Limits.parse(variables["benchmark_disk_reserve"], variables["benchmark_settle_seconds"])
        groups = lab_groups(task_vars)
        suite, summary = check_inputs(lab, expected_shape(lab, variables, groups), bool(groups["load"]))
        Display().display(summary)
        drivers = sorted({point.driver for point in suite.points if not point.skipped})
        return {"ansible_facts": {"_lab_suite": {"name": suite.name, "drivers": drivers}}}
