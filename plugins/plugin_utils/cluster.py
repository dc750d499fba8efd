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
from .choices import lab_hosts

_ROLES = ("cluster", "preflight", "kafka", "zookeeper", "tls")


@functools.cache
def defaults() -> dict[str, Any]:
    """Read here, since Ansible shows a role's defaults only once that role is reached."""
    return role_defaults(*_ROLES)


class ClusterAction(LabAction):
    task_vars: dict[str, Any]

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        self.task_vars, self._discovered = task_vars or {}, dict[str, Any]()
        try:
            result = super().run(tmp, task_vars)
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        if not result.get("failed"):
            # Facts can hold a broker's secret settings, so -v does not print them.
            result["_ansible_verbose_override"] = True
        if self._discovered and not self._task.delegate_to:
            result["ansible_facts"] = self._discovered | result.get("ansible_facts", {})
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

    def inspections(self) -> dict[str, Inspection]:
        return {host: self.inspection(host) for host in lab_hosts(self.task_vars)}

    def assignment(self, host: str | None = None) -> Assignment:
        name, inspection = host or self.host, self.inspection(host)
        mounts = [] if inspection.local else self.fact("_disks_mounts", host) or []
        added_flags = self.fact("_jmx_exporter_flags", host) or []
        return Assignment(self.plan, name, inspection, self.fact("_java_path", host), mounts, added_flags)

    def module(self, name: str, **arguments: Any) -> dict[str, Any]:
        """Run one of the collection's modules on the task's host. Its failure is this action's."""
        result = self._execute_module(f"brokerlab.kafka.{name}", arguments, task_vars=self.task_vars)
        self._discovered |= result.pop("ansible_facts", {})
        result.pop("invocation", None)
        if result.get("failed"):
            raise LabError("\n".join(str(result[key]) for key in ("msg", "module_stderr") if result.get(key)))
        return dict(result)


def plain(value: Any) -> Any:
    """Without Ansible's tagged and lazy types."""
    return json.loads(json.dumps(value, default=str))
