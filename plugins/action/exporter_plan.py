from pathlib import Path
from typing import Any

from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction

from brokerlab.errors import InputError
from brokerlab.status import exporter


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        folder, port = Path(args["folder"]), args["port"] + args["port_offset"]
        if not 1024 <= port <= 65535:
            raise InputError(f"jmx_exporter_port in the inventory is {port}. Give one from 1024 to 65535.")
        if "=" in str(folder):
            raise InputError(f"Java cannot load the JMX exporter from {folder}. Use a path with no `=`.")
        jar, endpoint = exporter.jar(), exporter.endpoint(args["address"], port)
        facts = {
            "_jmx_exporter_flags": [f"-javaagent:{folder / jar.name}={endpoint}:{folder / 'rules.yml'}"],
            "_jmx_exporter_endpoint": endpoint,
        }
        return {"jar": str(jar), "rules": exporter.configuration(args["rules_file"]), "ansible_facts": facts}
