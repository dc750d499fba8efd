"""Refuses a bad suite, profile or results folder before anything is created."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.choices import agreed, lab_groups

from brokerlab.baseline import plan as baseline
from brokerlab.lab.model import Lab
from brokerlab.roles import role_defaults
from brokerlab.trials.guard import Limits
from brokerlab.workflow.checks import check_inputs, has_baselines
from brokerlab.workflow.shape import expected_shape


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        lab = Lab.model_validate(args["lab"])
        defaults = role_defaults()
        names = [name for name in defaults if name.startswith(("cloud_", "benchmark_"))]
        names += ["kafka_version", "kafka_metadata_mode", *baseline.VARIABLES]
        variables = defaults | agreed(names, self._templar, task_vars)
        baseline.settings(variables)
        limits = Limits.parse(
            *(variables[f"benchmark_{name}"] for name in ("disk_reserve", "settle_seconds", "warmup_limit"))
        )
        groups = lab_groups(task_vars)
        shape = expected_shape(lab, variables, groups)
        suite, summary = check_inputs(lab, shape, bool(groups["load"]), limits.warmup_limit)
        Display().display(summary)
        drivers = sorted({point.driver for point in suite.points if not point.skipped})
        facts = {"name": suite.name, "drivers": drivers, "has_baselines": has_baselines(lab)}
        return {"ansible_facts": {"_lab_suite": facts}}
