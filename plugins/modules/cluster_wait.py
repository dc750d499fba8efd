"""Waits until this host's nodes are serving."""

from __future__ import annotations

from typing import Any

from ..module_utils.cluster_health import Health
from ..module_utils.cluster_host import Record, serve
from ..module_utils.cluster_process import Service

ARGUMENTS = {
    "config_dir": {"type": "str", "required": True},
    "services": {"type": "list", "elements": "str", "required": True},
    "min_insync_replicas": {"type": "str"},
}


def wait(params: dict[str, Any], check: bool) -> dict[str, Any]:
    if check:
        return {}
    health = Health(Record(params["config_dir"]).data["peers"])
    for name in params["services"]:
        Service(params["config_dir"], name).wait_until_ready()
    broker, wanted = health.brokers.get(health.node_id), params["min_insync_replicas"]
    if not broker or not wanted:
        return {}
    # From 4.1 on, a new cluster copies this setting into its metadata, where it hides the file's for good.
    in_force = broker.settings(health.node_id)["min.insync.replicas"]
    if in_force.source != "dynamic cluster-wide" or in_force.value == wanted:
        return {}
    broker.set_cluster_wide("min.insync.replicas", wanted)
    return {"changed": True}


if __name__ == "__main__":
    serve(ARGUMENTS, wait)
