"""Gives this host the CA's certificate and, if the plan says so, a key and a certificate of its own."""

from __future__ import annotations

from typing import Any

from brokerlab.cluster.installation import certificates
from brokerlab.cluster.tls import Trust

from ..plugin_utils.cluster import ClusterAction


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host, identity = self.assignment(), None
        if self.host in self.plan.uncertified:
            # Made here and not in the plan, so that no key is ever a fact.
            trust = Trust.find(self.lab.name, self.lab.state_dir, self.inspections(), save=False)
            identity = trust.identity(self.host, host.inspection, host.site).pem()
        installation = certificates(host, identity).model_dump()
        return self.module("cluster_install", config_dir=host.site.layout.config, **installation)
