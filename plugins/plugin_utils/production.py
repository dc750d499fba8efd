"""The base of the action plugins that work on a live cluster, after the role `production`."""

from __future__ import annotations

import os
import threading
import time
from typing import Any, TypeVar

from ansible.utils.display import Display
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.choices import agreed
from pydantic import BaseModel

from brokerlab.errors import InputError
from brokerlab.lab.model import Lab
from brokerlab.production.inventory import Client, Host, Limits, parse
from brokerlab.production.job import Job, Outcome

Model = TypeVar("Model", bound=BaseModel)

ROLES = {"kafka_broker": "broker", "kafka_controller": "controller", "zookeeper": "zookeeper"}


class ProductionAction(LabAction):
    def access(self, task_vars: dict[str, Any]) -> tuple[list[Host], Client, Limits]:
        """What the role `production` was given. From here on, this process ends when the playbook does."""
        names = dict.fromkeys(host for group in ROLES for host in task_vars["groups"].get(group, []))
        if left_out := [name for name in names if name not in task_vars["ansible_play_hosts"]]:
            raise InputError(
                f"The play leaves out {', '.join(left_out)}. Every node is checked, so drop --limit."
            )
        hosts = [Host.model_validate(task_vars["hostvars"][name]["_production_host"]) for name in names]
        threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
        return (
            hosts,
            self.variables(Client, "production", task_vars),
            self.variables(Limits, "production", task_vars),
        )

    def job(self, lab: Lab, options: type[Model], role: str, task_vars: dict[str, Any]) -> Job[Model]:
        return Job(
            *self.access(task_vars),
            self.variables(options, role, task_vars),
            lab.state_dir / "production",
            lab.results_dir,
            self.say,
            self._task.check_mode,
        )

    def result(self, outcome: Outcome) -> dict[str, Any]:
        if not outcome.failed:
            self.say(outcome.message)
        return {"changed": outcome.changed, "failed": outcome.failed, "msg": outcome.message}

    def variables(self, model: type[Model], role: str, task_vars: dict[str, Any]) -> Model:
        """The role's variables that `model` has fields for."""
        names = [f"{role}_{field}" for field in model.model_fields]
        return parse(model, role, agreed(names, self._templar, task_vars))

    def say(self, text: str) -> None:
        Display().display(text)


def _end_with(playbook: int) -> None:
    # Ansible's workers outlive a playbook that is killed, and this one would go on changing production.
    while os.getppid() == playbook:
        time.sleep(0.05)
    os._exit(1)
