"""Refuses what the running cluster cannot stage, and returns the stages to visit."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display
from ansible_collections.brokerlab.kafka.plugins.plugin_utils import drill
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction

from brokerlab.cluster import access
from brokerlab.cluster.topology import services_of
from brokerlab.drills import run
from brokerlab.errors import InputError
from brokerlab.lab.model import Lab


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if task_vars.get("ansible_limit"):
            raise InputError(
                "A drill needs the whole cluster. Remove --limit, and name hosts in the timeline."
            )
        lab, hostvars = Lab.model_validate(args["lab"]), task_vars["hostvars"]
        config_dirs = {
            host.name: str(hostvars[host.name]["_cluster_inspection"]["layout"]["config"])
            for host in access.load(lab).cluster.hosts
            if services_of(host.groups)
        }
        cases = run.plan(lab, drill.drill_names(self._templar, task_vars), config_dirs, Display().display)
        cuts = any(step.action == "cut_off" for case in cases for step in case.timeline)
        return {"stages": run.stages(cases), "firewalled": list(config_dirs) if cuts else []}
