from typing import Any

from brokerlab.rollout import run
from brokerlab.rollout.model import Options

from ..plugin_utils.production import ProductionAction


class ActionModule(ProductionAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        job = self.job(Options, "rollout")
        outcome = run.roll_back(job) if args["back"] else run.roll_out(job, self.lab.profile)
        return {
            **self.result(outcome),
            "state": outcome.record.state if outcome.record else None,
            **({"diff": outcome.diffs} if self._task.diff else {}),
        }
