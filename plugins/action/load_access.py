"""Saves the cluster's description and the way in to each host, for the trial loop and `brokerlab status`."""

from __future__ import annotations

from typing import Any

from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.described import described

from brokerlab.cluster import access, external
from brokerlab.lab.model import Lab


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if not self._task.check_mode:
            cluster = described(task_vars)
            hosts = {host.name: task_vars["hostvars"][host.name]["_load_access"] for host in cluster.hosts}
            lab, way_in = Lab.model_validate(args["lab"]), access.Access(cluster=cluster, hosts=hosts)
            if lab.kind == "external":
                way_in.cluster = external.describe(way_in, lab)
            access.save(lab, way_in)
        return {}
