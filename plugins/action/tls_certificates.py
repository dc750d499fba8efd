from pathlib import Path
from typing import Any

from brokerlab.cluster.assignment import Assignment
from brokerlab.cluster.installation import certificates
from brokerlab.cluster.plan import Plan
from brokerlab.cluster.tls import Trust

from ..plugin_utils.cluster import ClusterAction, inspections


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        name, hosts, plan = args["host"], inspections(args), Plan.model_validate(args["plan"])
        host, identity = Assignment(plan, name, hosts[name], java=""), None
        if name in plan.uncertified:
            # Made here and not in the plan, so that no key is ever a fact.
            trust = Trust.find(plan.lab, Path(args["state_dir"]), hosts, save=False)
            identity = trust.identity(name, host.inspection, host.site).pem()
        installation = certificates(host, identity).model_dump()
        return self.module("cluster_install", config_dir=host.site.layout.config, **installation)
