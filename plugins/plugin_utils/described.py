"""The cluster, as the roles have described it in their hosts' facts."""

from __future__ import annotations

from typing import Any

from brokerlab.lab.cluster import Cluster


def described(task_vars: dict[str, Any]) -> Cluster:
    """Join `_cluster` with the `_cluster_host` of each host in the play."""
    hosts = [task_vars["hostvars"][host]["_cluster_host"] for host in task_vars["ansible_play_hosts_all"]]
    return Cluster.model_validate({**task_vars["_cluster"], "hosts": hosts})
