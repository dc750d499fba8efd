"""Giving a node its files and starting it. `node` is a brokerlab.cluster.services.Node."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from .cluster_health import wait_until
from .cluster_host import HostError, Record, run, write_all
from .cluster_process import Service

# In a running node's folder: the `node` that it gets at its turn in the rolling restart.
PENDING = "pending.json"


def require_mounts(node: dict[str, Any]) -> None:
    for mount in node["mounts"]:
        if not Path(mount).is_mount():
            raise HostError(
                f"The data disk is not mounted at {mount}. Mount it, or run deploy or the role disks."
            )


def start(service: Service, node: dict[str, Any], record: Record) -> None:
    require_mounts(node)
    record.own(node["folders"])
    write_all(node["files"])
    if node["format_argv"] and not all(
        Path(folder, "meta.properties").exists() for folder in node["data_dirs"]
    ):
        run(node["format_argv"], node["user"], service.launch["cwd"])
    if service.name == "kafka":
        wait_until(
            service.health().ensemble_problem, service.timeout("health"), "ZooKeeper (kafka_health_timeout)"
        )
    service.start()


def note(service: Service, name: str, value: Any, mode: int) -> None:
    write_all([{"path": service.folder / name, "text": json.dumps(value), "mode": mode, "owner": None}])


def mark_converged(service: Service, node: dict[str, Any]) -> None:
    note(service, "asked.json", node["asked"], 0o600)
    (service.folder / PENDING).unlink(missing_ok=True)
