"""Converges a `service` of this host."""

from __future__ import annotations

from typing import Any

from brokerlab.cluster import services

from ..plugin_utils.cluster import ClusterAction


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host = self.assignment()
        node = services.node(host, args["service"]).model_dump()
        return self.module("cluster_node", config_dir=host.site.layout.config, node=node)
