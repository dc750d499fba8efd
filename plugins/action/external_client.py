"""Readies a load host for an external cluster, and describes both as the `cluster` role would."""

from __future__ import annotations

from typing import Any

from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.reach import ssh_prefix

from brokerlab.cluster import external
from brokerlab.cluster.formats import properties
from brokerlab.errors import LabError
from brokerlab.lab.model import Lab
from brokerlab.remote.push import push
from brokerlab.remote.ssh import Connection
from brokerlab.roles import role_defaults
from brokerlab.tools import java, kafka


class ActionModule(LabAction):
    _requires_connection = True

    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        lab, host = Lab.model_validate(args["lab"]), task_vars["inventory_hostname"]
        reach = Connection(ssh_prefix(self._connection, host))
        home = lab.state_dir if reach.local else self._remote_expand_user(f"~/.cache/brokerlab/{lab.name}")
        folder = f"{home}/external-{host}"
        if args["state"] == "absent":
            return self._module("external_client", {"folder": folder, "state": "absent"}, task_vars)

        # Read here, not passed as arguments, which Ansible prints when it is verbose.
        names = [name for name in task_vars if name.startswith("external_")]
        client = external.client(
            {name.removeprefix("external_"): self._templar.template(task_vars[name]) for name in names}
        )
        files = {f"{key}.pem": text for key, text in client.pem_files.items()}
        locations = {key: f"{folder}/{key}.pem" for key in client.pem_files}
        files["client.properties"] = properties(locations | client.properties)
        done = self._module(
            "external_client", {"folder": folder, "state": "present", "files": files}, task_vars
        )

        libs = None
        if "stock" in task_vars["hostvars"]["localhost"].get("_lab_suite", {}).get("drivers", []):
            version = task_vars.get("kafka_version") or role_defaults()["kafka_version"]
            libs, _ = push(reach, kafka.libs(str(self._templar.template(version))), folder)
        facts = {
            "_cluster": {
                "name": lab.name,
                "kind": "external",
                "bootstrap": client.bootstrap,
                "brokers": 0,
                "security_protocol": client.protocol,
            },
            "_cluster_host": {"name": host, "groups": ["load"], "hardware": done["hardware"]},
            "_cluster_client": {
                "bootstrap": client.bootstrap,
                "properties_file": f"{folder}/client.properties",
                "java": str(java.java()) if reach.local else self._find_java(task_vars),
                "kafka_libs": libs,
                "work_dir": folder,
            },
        }
        return {"changed": done["changed"], "ansible_facts": facts}

    def _find_java(self, task_vars: dict[str, Any]) -> str:
        home = self._templar.template(task_vars.get("java_home", ""))
        return str(self._module("java_runtime", {"home": home}, task_vars)["java"])

    def _module(self, name: str, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        result: dict[str, Any] = self._execute_module(f"brokerlab.kafka.{name}", args, task_vars=task_vars)
        if result.get("failed"):
            raise LabError(result.get("msg", f"{name} failed."))
        return result
