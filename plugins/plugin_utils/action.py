"""The base of the action plugins that call into the brokerlab package on the control machine."""

from __future__ import annotations

import io
import sys
from typing import Any

from ansible.plugins.action import ActionBase

from brokerlab.errors import LabError

# Ansible's main process imports this, and prints for its workers without flushing. Into a pipe or a file,
# a run's progress would appear only when its task had ended.
if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(line_buffering=True)


class LabAction(ActionBase):
    """Turns a LabError into a failed task with its message alone."""

    _requires_connection = False

    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        """Do the work, and return the task's result."""
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result: dict[str, Any] = super().run(tmp, task_vars)
        try:
            return {"changed": False, **result, **self.act(self._task.args, task_vars or {})}
        except LabError as error:
            return {**result, "failed": True, "msg": str(error)}
