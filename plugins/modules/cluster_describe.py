"""Reads back the settings in force from this host's running nodes. Changes nothing."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ..module_utils import cluster_machine as machine
from ..module_utils.cluster_health import Health, ask_zookeeper, wait_until
from ..module_utils.cluster_host import HostError, Record, read, serve
from ..module_utils.cluster_process import MAIN_CLASSES, Service

ARGUMENTS = {
    "config_dir": {"type": "str", "required": True},
    "health_timeout": {"type": "float", "required": True},
}


def _zookeeper_settings(health: Health) -> dict[str, str]:
    lines = ask_zookeeper(*health.zookeepers[health.zookeeper_id], "conf").splitlines()
    pairs = [line.partition("=") for line in lines]
    return {key: value for key, _, value in pairs if value and not key.endswith("Size")}


def describe(params: dict[str, Any], _check: bool) -> dict[str, Any]:
    record = Record(params["config_dir"]).data
    health = Health(record["peers"])
    found: dict[str, Any] = {"record": record, "nodes": {}}
    for name in MAIN_CLASSES:
        service = Service(params["config_dir"], name)
        if name not in record["services"]:
            continue
        if not (pid := service.pid()):
            raise HostError(f"{name} is not running on this host. The deploy playbook starts it again.")
        found["nodes"][name] = {
            "asked": json.loads(read(Path(service.folder, "asked.json")) or "null"),
            "jvm": machine.jvm_settings(pid),
            "nofile": machine.open_files_limit(pid),
        }
    if broker := health.brokers.get(health.node_id):
        wait_until(
            health.cluster_problem, params["health_timeout"], "a healthy cluster (kafka_health_timeout)"
        )
        found["broker"] = {key: list(setting) for key, setting in broker.settings(health.node_id).items()}
        found["cluster_id"] = broker.metadata().cluster_id
    if "zookeeper" in record["services"]:
        found["zookeeper"] = _zookeeper_settings(health)
    return {"reading": found}


if __name__ == "__main__":
    serve(ARGUMENTS, describe)
