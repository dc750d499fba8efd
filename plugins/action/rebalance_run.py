"""Observes a cluster and plans, or applies or cancels a plan."""

from __future__ import annotations

from typing import Any

from ansible_collections.brokerlab.kafka.plugins.plugin_utils.production import ProductionAction

from brokerlab.lab.model import Lab
from brokerlab.rebalance import run
from brokerlab.rebalance.options import Options


class ActionModule(ProductionAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        lab = Lab.model_validate(args["lab"])
        outcome = run.run(self.job(lab, Options, "rebalance", task_vars))
        return {**self.result(outcome), "folder": str(outcome.folder) if outcome.folder else None}
