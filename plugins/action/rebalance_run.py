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
        options = self.variables(Options, "rebalance", task_vars)
        hosts, client, limits = self.access(task_vars)
        log_dir, check = lab.state_dir / "production", self._task.check_mode
        outcome = run.run(run.Job(hosts, client, limits, options, log_dir, lab.results_dir, self.say, check))
        if not outcome.failed:
            self.say(outcome.message)
        return {
            "changed": outcome.changed,
            "failed": outcome.failed,
            "msg": outcome.message,
            "folder": str(outcome.folder) if outcome.folder else None,
        }
