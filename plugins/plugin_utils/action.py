"""The base of the action plugins that call into the brokerlab package on the control machine."""

import io
import sys
from functools import cached_property
from pathlib import Path
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.plugins.loader import fragment_loader
from ansible.utils.plugin_docs import get_docstring

from brokerlab.errors import InputError, LabError
from brokerlab.lab.cluster import Cluster
from brokerlab.lab.model import Lab

# Ansible's main process imports this, and prints for its workers without flushing. Into a pipe or a file,
# a run's progress would appear only when its task had ended.
if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(line_buffering=True)


class LabAction(ActionBase):
    """Takes the arguments that its documentation lists. A LabError fails the task with its message alone."""

    _requires_connection = False

    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        """Do the work, and return the task's result."""
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result: dict[str, Any] = super().run(tmp, task_vars)
        self.task_vars, self._discovered = task_vars or {}, dict[str, Any]()
        self.args = self._checked_arguments()
        try:
            result = {"changed": False, **result, **self.act(self.args, self.task_vars)}
        except LabError as error:
            result |= {"failed": True, "msg": str(error)}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        if self._discovered and not self._task.delegate_to:
            result["ansible_facts"] = self._discovered | result.get("ansible_facts", {})
        return result

    def _checked_arguments(self) -> dict[str, Any]:
        name = type(self).__module__.rpartition(".")[2]
        file = Path(__file__).parents[1] / "modules" / f"{name}.py"
        options = get_docstring(str(file), fragment_loader, is_module=True)[0].get("options", {})
        return dict(self.validate_argument_spec(options)[1])

    @cached_property
    def lab(self) -> Lab:
        return Lab.model_validate(self.args["lab"])

    @cached_property
    def cluster(self) -> Cluster:
        """The argument `cluster`, with the `_cluster_host` of each host in the play."""
        hostvars, names = self.task_vars["hostvars"], self.task_vars["ansible_play_hosts_all"]
        hosts = [hostvars[name]["_cluster_host"] for name in names]
        return Cluster.model_validate({**self.args["cluster"], "hosts": hosts})

    @property
    def lab_variables(self) -> dict[str, Any]:
        """The argument `variables`, which the lookup `lab_variables` gives."""
        if conflict := self.args["variables"].get("conflict"):
            raise InputError(conflict)
        return dict(self.args["variables"])

    @property
    def host_failures(self) -> dict[str, str]:
        """Why each host's task failed, after a rescue. A loop's message is that of its first failed item."""
        found = {}
        for host in self.task_vars["ansible_play_hosts_all"]:
            if result := self.task_vars["hostvars"][host].get("ansible_failed_result"):
                cause = next((each for each in result.get("results", []) if each.get("failed")), result)
                found[host] = str(cause.get("msg", "failed"))
        return found

    def say(self, text: str) -> None:
        self._display.display(text)

    def module(self, name: str, **arguments: Any) -> dict[str, Any]:
        """Run one of the collection's modules on the task's host. Its failure is this action's."""
        result = self._execute_module(f"brokerlab.kafka.{name}", arguments, task_vars=self.task_vars)
        self._discovered |= result.pop("ansible_facts", {})
        result.pop("invocation", None)
        if result.get("failed"):
            raise LabError("\n".join(str(result[key]) for key in ("msg", "module_stderr") if result.get(key)))
        return dict(result)
