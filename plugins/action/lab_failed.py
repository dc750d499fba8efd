from typing import Any

from brokerlab.errors import LabError
from brokerlab.results.folder import RunFolder
from brokerlab.results.lifecycle import record_failure

from ..plugin_utils.action import LabAction


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        failures = self.host_failures
        try:
            if self.lab.run_dir:
                record_failure(RunFolder(self.lab.run_dir), failures)
        except (LabError, OSError):
            # A full disk must not stop the teardown, which may well make room. lab_finish tries again.
            return {"failures": failures, "ansible_facts": {"_lab_unrecorded": failures}}
        return {"failures": failures}
