import os
import sys
from typing import Any

from ansible import context

from brokerlab.lab.owner import Process
from brokerlab.results.lifecycle import open_run
from brokerlab.suite.model import Suite
from brokerlab.workflow import watcher

from ..plugin_utils.action import LabAction


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        lab = self.lab
        lab.keep = lab.keep or not args["destroys"]
        lab.run_dir = open_run(lab, Suite(name=args["suite"], points=[])).path
        options = sys.argv[1:]
        for playbook in context.CLIARGS["args"]:
            options.remove(playbook)
        watcher.start(watcher.Orders(lab=lab, playbook=Process.of(os.getppid()), options=options))
        return {"changed": True, "ansible_facts": {"_lab_opened": lab.model_dump(mode="json")}}
