"""Converges one Kafka or ZooKeeper node.

A node that is down gets its files and is started. A running one keeps its files until its turn to
restart, so that a bad setting reaches one node at most, and that one is put back.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ..module_utils.cluster_health import StillWaiting, wait_until
from ..module_utils.cluster_host import HostError, Record, differences, read, run, serve, write_all
from ..module_utils.cluster_process import Service

ARGUMENTS = {
    "config_dir": {"type": "str", "required": True},
    # brokerlab.cluster.services.Node
    "node": {"type": "dict", "required": True},
    "restart": {"type": "bool", "default": False},
}


def _start(service: Service, node: dict[str, Any], record: Record) -> None:
    for mount in node["mounts"]:
        if not Path(mount).is_mount():
            raise HostError(f"The data disk is not mounted at {mount}. Mount it, or run deploy again.")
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


def _restart(service: Service, node: dict[str, Any], record: Record) -> None:
    health, seconds = service.health(), service.timeout("health")
    wait_until(health.cluster_problem, seconds, f"a healthy cluster before restarting {service.name} here")
    before = [{**file, "text": text} for file in node["files"] if (text := read(file["path"])) is not None]
    service.stop()
    try:
        _start(service, node, record)
        service.wait_until_ready()
    except StillWaiting:
        raise  # it may be recovering its logs, and is best left to it
    except (HostError, OSError) as error:
        service.kill(service.launch["systemd"])
        write_all(before)
        service.start()
        try:
            service.wait_until_ready()
        except HostError as second:
            raise HostError(
                f"{error}\nIt does not start with its earlier settings either: {second}"
            ) from None
        raise HostError(f"{error}\nIt is running again with its earlier settings.") from None
    wait_until(health.cluster_problem, seconds, f"a healthy cluster after restarting {service.name} here")


def _note(service: Service, name: str, value: Any, mode: int) -> None:
    write_all([{"path": service.folder / name, "text": json.dumps(value), "mode": mode, "owner": None}])


def converge(params: dict[str, Any], check: bool) -> dict[str, Any]:
    node, record = params["node"], Record(params["config_dir"])
    service = Service(params["config_dir"], node["service"])
    diff, running = differences(node["files"]), service.pid() is not None
    stale = running and bool(diff or record.lacks(node["folders"]) or not service.has_current_files())
    if not check:
        record.own([{"path": str(service.folder), "mode": 0o755, "owner": None}])
        _note(service, "timeouts.json", node["timeouts"], 0o644)
    if stale and not params["restart"]:
        return {"stale": True, "leads": service.health().leads(service.name)}
    if not check:
        if stale:
            _restart(service, node, record)
        elif not running:
            _start(service, node, record)
        _note(service, "asked.json", node["asked"], 0o600)
    return {"changed": stale or not running, "stale": False, "diff": diff}


if __name__ == "__main__":
    serve(ARGUMENTS, converge)
