"""Refuses a bad drill before any host is asked, and mends a cluster that an interrupted one left broken."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display
from ansible_collections.brokerlab.kafka.plugins.plugin_utils import drill
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction

from brokerlab import formatting as fmt
from brokerlab.drills import interrupted, run
from brokerlab.lab.model import Lab


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        lab, names = Lab.model_validate(args["lab"]), drill.drill_names(self._templar, task_vars)
        drill.patience(self._templar, task_vars)
        cases = run.check(lab, names, drill.shape(lab, self._templar, task_vars))
        drills = list(dict.fromkeys(case.drill for case in cases))
        Display().display(f"{fmt.listed(drills)}: {fmt.count(len(cases), 'case')}.")
        name = drills[0] if len(drills) == 1 else "drills"
        mended = not self._task.check_mode and interrupted.mend(lab)
        return {"changed": mended, "ansible_facts": {"_lab_suite": {"name": name}}}
