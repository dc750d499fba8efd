from typing import Any

from brokerlab.errors import InputError
from brokerlab.status import exporter

from ..plugin_utils.action import LabAction


class ActionModule(LabAction):
    _requires_connection = True

    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        wanted = {
            name: args[name] for name in ("state", "lab", "work_dir", "systemd", "program", "retention")
        }
        if args["state"] == "started":
            brokers, hostvars = task_vars["groups"]["kafka_broker"], task_vars["hostvars"]
            targets = {host: hostvars[host].get("_jmx_exporter_endpoint") for host in brokers}
            targets = {host: target for host, target in targets.items() if target}
            if not targets:
                raise InputError("prometheus_enabled has nothing to scrape. Set jmx_exporter_enabled too.")
            wanted["configuration"] = exporter.scrape_configuration(args["lab"], targets, args["interval"])
            wanted["endpoint"] = exporter.endpoint(args["address"], args["port"])
        return self.module("prometheus_server", **wanted)
