import contextlib
from pathlib import Path
from typing import Any

from ..plugin_utils.cluster import ClusterAction


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        result = self.module("cluster_destroy", **args)
        if other := result.get("other_lab"):
            host = task_vars["inventory_hostname"]
            self._display.warning(
                f"{host} was left alone: it belongs to the lab {other} (-e lab_name={other})."
            )
        if not args["systemd"] and not self._task.check_mode:
            # Hosts make this folder at the same moment, so any or none may have it in its record.
            with contextlib.suppress(OSError):
                Path(args["config_dir"]).parents[1].rmdir()
        return result
