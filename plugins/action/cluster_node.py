"""Converges a `service` of this host, or with `restart` that of the `host` to which the task is delegated."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.cluster import ClusterAction


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        builder = self.builder(args.get("host"))
        node = builder.node(args["service"]).model_dump()
        restart = args.get("restart", False)
        return self.module("cluster_node", config_dir=builder.site.layout.config, node=node, restart=restart)
