"""Runs the module cluster_service on this host, or on the one to which the task is delegated."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.cluster import ClusterAction, plain


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        target = self._task.delegate_to
        config_dir = self.inspection(target).layout.config if target else self.config_dir()
        return self.module("cluster_service", **{"config_dir": config_dir, **plain(args)})
