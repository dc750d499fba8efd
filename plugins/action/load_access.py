from typing import Any

from brokerlab.cluster import access, external

from ..plugin_utils.action import LabAction


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        hostvars = task_vars["hostvars"]
        hosts = {
            host["name"]: {**hostvars[host["name"]]["_cluster_client"], **host} for host in args["hosts"]
        }
        saved = access.Access(cluster=self.cluster, hosts=hosts)
        if self.lab.kind == "external":
            saved.cluster = external.describe(saved, self.lab)
        access.save(self.lab, saved)
        return {}
