"""Sets `_production_host`: the way in to this host from outside Ansible, and its units."""

from __future__ import annotations

from typing import Any

from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.production import ROLES
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.reach import python_on_host, ssh_prefix


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        name, groups = task_vars["inventory_hostname"], task_vars["group_names"]
        host = {
            "name": name,
            "prefix": list(ssh_prefix(self._connection, name)),
            "python": python_on_host(self._connection, self._templar, task_vars),
            "units": {role: str(args["units"][group]) for group, role in ROLES.items() if group in groups},
        }
        return {"ansible_facts": {"_production_host": host}}
