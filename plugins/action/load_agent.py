"""Puts the agent on a load host, and sets `_load_access`: the way in to this host from outside Ansible."""

from __future__ import annotations

from typing import Any

from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.reach import python_on_host, ssh_prefix

from brokerlab.remote.push import push
from brokerlab.remote.ssh import Connection
from brokerlab.tools.agent import jars


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        reach = Connection(ssh_prefix(self._connection, task_vars["inventory_hostname"]))
        access = {
            **args["client"],
            "prefix": list(reach.prefix),
            "python": python_on_host(self._connection, self._templar, task_vars),
            "sudo": not reach.local,
        }
        changed = False
        if args["install"] and not self._task.check_mode:
            access["jars"], changed = push(reach, jars(), args["client"]["work_dir"])
        return {"changed": changed, "ansible_facts": {"_load_access": access}}
