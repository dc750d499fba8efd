"""What the cluster's actions share: the facts that they hand each other, and running their modules."""

from __future__ import annotations

import functools
import json
from pathlib import Path
from typing import Any

from brokerlab.cluster.assignment import Assignment
from brokerlab.cluster.inspection import Inspection
from brokerlab.cluster.plan import Plan
from brokerlab.cluster.topology import Layout
from brokerlab.cluster.variables import Variables, parse
from brokerlab.errors import LabError
from brokerlab.lab.model import Lab
from brokerlab.roles import role_defaults
from brokerlab.workflow.inventory import is_local

from .action import LabAction

_ROLES = ("cluster", "preflight", "kafka", "zookeeper", "tls")


@functools.cache
def defaults() -> dict[str, Any]:
    """Read here, since Ansible shows a role's defaults only once that role is reached."""
    return role_defaults(*_ROLES)


class ClusterAction(LabAction):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result = super().run(tmp, task_vars)
        if not result.get("failed"):
            # Facts can hold a broker's secret settings, so -v does not print them.
            result["_ansible_verbose_override"] = True
        return result

    @property
    def host(self) -> str:
        return str(self.task_vars["inventory_hostname"])

    @functools.cached_property
    def lab(self) -> Lab:
        return Lab.model_validate(self.value("_lab"))

    @functools.cached_property
    def plan(self) -> Plan:
        return Plan.model_validate(self.fact("_cluster_plan"))

    def value(self, name: str) -> Any:
        """One of this host's variables, as plain data."""
        return plain(self._templar.template(self.task_vars[name]))

    def fact(self, name: str, host: str | None = None) -> Any:
        variables = self.task_vars if host in (None, self.host) else self.task_vars["hostvars"][host]
        # set_fact makes a variable, and an action a fact.
        return plain(variables["ansible_facts"].get(name, variables.get(name)))

    def variables(self, names: tuple[str, ...] = tuple(Variables.model_fields)) -> Variables:
        """This host's choices. Those outside `names` stay at their defaults, and cannot be at fault."""
        return parse(
            self.host, defaults() | {name: self.value(name) for name in names if name in self.task_vars}
        )

    def local_root(self) -> Path | None:
        """This host's folder, if it is only processes of ours on the control machine."""
        only_load = not {"kafka_broker", "kafka_controller", "zookeeper"} & set(self.task_vars["group_names"])
        if self.lab.kind == "local" or (only_load and is_local(self.task_vars)):
            return self.lab.state_dir.resolve() / "hosts" / self.host
        return None

    def config_dir(self) -> str:
        return Layout.of(self.variables(("cluster_config_dir",)), self.local_root()).config

    def inspection(self, host: str | None = None) -> Inspection:
        if found := self.fact("_cluster_inspection", host):
            return Inspection.model_validate(found)
        raise LabError(
            f"{host or self.host} was not inspected. The cluster is planned as a whole, so every host "
            "must be reachable and none left out by --limit."
        )


def inspections(args: dict[str, Any]) -> dict[str, Inspection]:
    if missing := [host for host, found in args["inspections"].items() if not found]:
        raise LabError(
            f"{missing[0]} was not inspected. The cluster is planned as a whole, so every host "
            "must be reachable and none left out by --limit."
        )
    return {host: Inspection.model_validate(found) for host, found in plain(args["inspections"]).items()}


def assignment(args: dict[str, Any]) -> Assignment:
    args = plain(args)
    if not args["java"]:
        raise LabError(f"{args['host']} has no Java 17 or later. Run the tasks with the tag `java` too.")
    plan, inspection = Plan.model_validate(args["plan"]), Inspection.model_validate(args["inspection"])
    mounts = [] if inspection.local else args["mounts"]
    return Assignment(plan, args["host"], inspection, args["java"], mounts, args.get("added_flags", ()))


def plain(value: Any) -> Any:
    """Without Ansible's tagged and lazy types."""
    return json.loads(json.dumps(value, default=str))
