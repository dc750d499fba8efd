import shutil
from pathlib import Path
from typing import Any

from brokerlab.cloud import diagnosis
from brokerlab.errors import LabError

from ..plugin_utils.cloud import CloudAction


class ActionModule(CloudAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        prepared, result = args["prepared"], args["result"]
        if self._task.check_mode:
            shutil.rmtree(Path(prepared["root"]).parent)
        if "outputs" not in result:
            raise LabError(f"Nothing was created. {diagnosis.explain(result['msg'], prepared['clouds'])}")
        if lost := diagnosis.machines_lost(result["stdout"]):
            raise LabError(
                f"Terraform would replace {', '.join(lost)} of the kept lab {self.lab.name}. "
                f"Nothing was changed, and {self.root.log} says why. Run the destroy playbook first."
            )
        return {}
