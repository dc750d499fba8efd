"""Writes the scrape configuration from the brokers' endpoints, and runs the module of the same name."""

from __future__ import annotations

from typing import Any

from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction

from brokerlab.errors import InputError
from brokerlab.status import exporter


class ActionModule(LabAction):
    _requires_connection = True

    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        wanted = dict(args)
        if wanted["state"] == "started":
            brokers, hostvars = task_vars["groups"]["kafka_broker"], task_vars["hostvars"]
            targets = {host: hostvars[host].get("_jmx_exporter_endpoint") for host in brokers}
            targets = {host: target for host, target in targets.items() if target}
            if not targets:
                raise InputError("prometheus_enabled has nothing to scrape. Set jmx_exporter_enabled too.")
            wanted["configuration"] = exporter.scrape_configuration(
                wanted["lab"], targets, wanted.pop("interval")
            )
            wanted["endpoint"] = exporter.endpoint(wanted.pop("address"), int(wanted.pop("port")))
        return dict(self._execute_module(module_args=wanted, task_vars=task_vars))
