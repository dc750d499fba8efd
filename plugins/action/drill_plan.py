from typing import Any

from brokerlab.cluster import access
from brokerlab.cluster.topology import services_of
from brokerlab.drills import run
from brokerlab.drills.load import chosen
from brokerlab.errors import InputError

from ..plugin_utils.action import LabAction


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if args["limit"]:
            raise InputError(
                "A drill needs the whole cluster. Remove --limit, and name hosts in the timeline."
            )
        lab, hostvars = self.lab, task_vars["hostvars"]
        config_dirs = {
            host.name: str(hostvars[host.name]["_cluster_inspection"]["layout"]["config"])
            for host in access.load(lab).cluster.hosts
            if services_of(host.groups)
        }
        cases = run.plan(lab, chosen(self.lab_variables["lab_drill"]), config_dirs, self.say)
        cuts = any(step.action == "cut_off" for case in cases for step in case.timeline)
        return {"stages": run.stages(cases), "firewalled": list(config_dirs) if cuts else []}
