"""Runs one stage's trials. Ansible stays idle meanwhile."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.described import described

from brokerlab.lab.model import Lab
from brokerlab.trials.guard import Limits
from brokerlab.trials.loop import run_stage


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        limits = Limits.parse(args["disk_reserve"], args["settle_seconds"], args.get("warmup_limit", 0))
        lab = Lab.model_validate(args["lab"])
        run_stage(lab, described(task_vars), int(args["stage"]), limits, Display().display)
        return {"changed": True}
