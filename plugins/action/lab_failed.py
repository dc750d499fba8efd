"""Records why the playbook stopped, so that it can go on to fetch, destroy and report."""

from __future__ import annotations

from typing import Any

from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction

from brokerlab.lab.model import Lab
from brokerlab.results.folder import RunFolder
from brokerlab.results.lifecycle import record_failure


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        lab = Lab.model_validate(args["lab"])
        results = {
            host: task_vars["hostvars"][host].get("ansible_failed_result")
            for host in task_vars["ansible_play_hosts_all"]
        }
        failures = {host: str(result.get("msg", "failed")) for host, result in results.items() if result}
        if lab.run_dir:
            record_failure(RunFolder(lab.run_dir), failures)
        return {"ansible_facts": {"_lab_failed": True}}
