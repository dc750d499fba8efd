from typing import Any

from brokerlab.results.folder import RunFolder
from brokerlab.trials.prepare import prepare

from ..plugin_utils.action import LabAction


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        assert self.lab.run_dir
        stages = prepare(self.lab, self.cluster, self.say)
        return {"stages": stages, "optimizes": bool(RunFolder(self.lab.run_dir).read().suite.optimize)}
