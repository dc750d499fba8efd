"""Removes the lab from this host. A host that another lab has taken is left alone."""

from __future__ import annotations

import contextlib
from typing import Any

from ansible.utils.display import Display

from ..plugin_utils.cluster import ClusterAction


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        local_root = self.local_root()
        result = self.module(
            "cluster_destroy",
            config_dir=self.config_dir(),
            lab=self.lab.name,
            systemd=local_root is None,
            keep_record=args.get("keep_record", False),
        )
        if other := result.get("other_lab"):
            Display().warning(
                f"{self.host} was left alone: it belongs to the lab {other} (-e lab_name={other})."
            )
        if local_root and not self._task.check_mode:
            # Hosts make this folder at the same moment, so any or none may have it in its record.
            with contextlib.suppress(OSError):
                local_root.parent.rmdir()
        return result
