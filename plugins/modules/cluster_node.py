"""Converges one Kafka or ZooKeeper node.

A node that is down gets its files and is started. A running one keeps its files until its turn to
restart, so that a bad setting reaches one node at most, and that one is put back.
"""

from __future__ import annotations

from typing import Any

from ..module_utils.cluster_host import Record, differences, serve
from ..module_utils.cluster_process import Service
from ..module_utils.cluster_start import PENDING, mark_converged, note, start

ARGUMENTS = {
    "config_dir": {"type": "str", "required": True},
    # brokerlab.cluster.services.Node
    "node": {"type": "dict", "required": True},
}


def converge(params: dict[str, Any], check: bool) -> dict[str, Any]:
    node, record = params["node"], Record(params["config_dir"])
    service = Service(params["config_dir"], node["service"])
    diff, running = differences(node["files"]), service.pid() is not None
    stale = running and bool(diff or record.lacks(node["folders"]) or not service.has_current_files())
    if not check:
        record.own([{"path": str(service.folder), "mode": 0o755, "owner": None}])
        note(service, "timeouts.json", node["timeouts"], 0o644)
        if not running:
            start(service, node, record)
        if stale:
            note(service, PENDING, node, 0o600)
        else:
            mark_converged(service, node)
    leads = stale and service.health().leads(service.name)
    return {"changed": stale or not running, "stale": stale, "leads": leads, "diff": diff}


if __name__ == "__main__":
    serve(ARGUMENTS, converge)
