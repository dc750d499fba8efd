"""The base of the cloud role's action plugins."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.choices import agreed, lab_groups

from brokerlab.cloud import settings
from brokerlab.cloud.root import Root
from brokerlab.cloud.settings import Accounts
from brokerlab.lab.model import Lab
from brokerlab.roles import role_defaults
from brokerlab.suite.estimate import Estimate, estimate, read_warmup_limit
from brokerlab.suite.load import load_suite
from brokerlab.workflow.shape import expected_shape


class CloudAction(LabAction):
    """Takes the argument `lab`."""

    @property
    def lab(self) -> Lab:
        return Lab.model_validate(self._task.args["lab"])

    @property
    def root(self) -> Root:
        return Root.of(self.lab)

    def say(self, text: str) -> None:
        Display().display(text)

    def settings(self, task_vars: dict[str, Any]) -> settings.Settings:
        settings.refuse_misspellings(task_vars)
        return settings.read(self._variables(task_vars))

    def accounts(self, task_vars: dict[str, Any]) -> Accounts:
        names = [f"cloud_{field}" for field in Accounts.model_fields]
        return settings.read_accounts(agreed(names, self._templar, task_vars))

    def work(self, task_vars: dict[str, Any]) -> Estimate:
        """How much work the lab's suite is."""
        shape = expected_shape(self.lab, self._variables(task_vars), lab_groups(task_vars))
        name = "benchmark_warmup_limit"
        limit = (role_defaults("benchmark") | agreed([name], self._templar, task_vars))[name]
        suite = load_suite(self.lab.suite, shape, self.lab.scale)
        return estimate(suite, shape, warmup_limit=read_warmup_limit(limit))

    def _variables(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        names = [*settings.defaults(), *settings.BORROWED, "kafka_version"]
        return dict(agreed(names, self._templar, task_vars))
