"""Converges a `service` of this host, or with `restart` that of the `host` to which the task is delegated."""

from __future__ import annotations

from typing import Any

from brokerlab.cluster import services

from ..plugin_utils.cluster import ClusterAction


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host = self.assignment(args.get("host"))
        node = services.node(host, args["service"]).model_dump()
        restart = args.get("restart", False)
        return self.module("cluster_node", config_dir=host.site.layout.config, node=node, restart=restart)
