"""Checks the lab's choices, takes the lab for this playbook, and sets `_lab_opened`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ansible.utils.display import Display
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.choices import agreed, lab_groups, lab_hosts

from brokerlab.errors import InputError
from brokerlab.lab import choices, owner
from brokerlab.lab.model import Lab
from brokerlab.workflow import inventory, watcher


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if handed := os.environ.get(watcher.LAB_VARIABLE):
            lab = Lab.model_validate_json(handed)
        else:
            lab = self._choose(task_vars)
            if not self._task.check_mode:
                may_fork = args["may_fork"] and not lab.keep and lab.kind in ("local", "external")
                lab = owner.claim(lab, owner.Process.of(os.getppid()), may_fork, Display().display)
        return {"ansible_facts": {"_lab_opened": lab.model_dump(mode="json")}}

    def _choose(self, task_vars: dict[str, Any]) -> Lab:
        sources = [Path(source) for source in task_vars["ansible_inventory_sources"] if Path(source).exists()]
        if not sources:
            raise InputError("No inventory was found. Name one with -i, such as -i inventories/local.")
        names = [*choices.VARIABLES, "cloud_provider", "external_bootstrap"]
        all_local = all(inventory.is_local(task_vars["hostvars"][host]) for host in lab_hosts(task_vars))
        return choices.choose(
            agreed(names, self._templar, task_vars), sources[0], lab_groups(task_vars), all_local
        )
