"""Undoes what a run left on its cluster. `staged` says that the hosts need converging too."""

from __future__ import annotations

from typing import Any

from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction

from brokerlab.lab.model import Lab
from brokerlab.workflow.tidy import tidy


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        left = tidy(Lab.model_validate(args["lab"]), converged=args.get("converged", False))
        return {
            "changed": bool(left.topic_prefix or left.live),
            "live": bool(left.live),
            "staged": left.staged,
        }
