from typing import Any

from brokerlab.rebalance import run
from brokerlab.rebalance.options import Options

from ..plugin_utils.production import ProductionAction


class ActionModule(ProductionAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        outcome = run.run(self.job(Options, "rebalance"))
        return {**self.result(outcome), "folder": str(outcome.folder) if outcome.folder else None}
