"""Returns the ends of this host's Kafka, ZooKeeper and GC logs, compressed."""

from __future__ import annotations

DOCUMENTATION = """
module: cluster_logs
short_description: Fetch the logs of a host's nodes
description:
  - Fetches the ends of the server logs, the GC logs and the journal.
author: The brokerlab maintainers
options:
  lab: {type: str, required: true, description: The lab's name.}
  config_dir: {type: str, required: true, description: The host's C(cluster_config_dir).}
  dest: {type: str, required: true, description: A folder on the control machine.}
  most_mib: {type: int, required: true, description: The most text to fetch for each node.}
"""

EXAMPLES = """
- name: Fetch the logs of a host's nodes
  brokerlab.kafka.cluster_logs:
    lab: staging
    config_dir: /etc/brokerlab
    dest: logs/{{ inventory_hostname }}
    most_mib: 32
  become: true
"""

RETURN = """
files: {type: list, returned: success, description: The names of the fetched files.}
"""

import base64
import contextlib
import zlib
from pathlib import Path
from typing import Any

from ..module_utils.cluster_host import Record, serve
from ..module_utils.cluster_process import MAIN_CLASSES, Service, tail

ARGUMENTS = {
    "config_dir": {"type": "str", "required": True},
    "lab": {"type": "str", "required": True},
    # For each service, newest file first.
    "most_bytes": {"type": "int", "required": True},
}


def _logs_of(service: Service, budget: int) -> dict[str, bytes]:
    launch = service.launch
    if not launch:
        return {}
    logs = {"journal.log": service.journal(5000).encode()} if launch["systemd"] else {}
    files = [file for file in Path(launch["cwd"]).glob("*.log*") if file.is_file() and not file.is_symlink()]
    # Current files come before rotated ones, and small before large, so that none is crowded out.
    for file in sorted(files, key=lambda file: (file.suffix != ".log", file.stat().st_size)):
        with contextlib.suppress(FileNotFoundError):
            logs[file.name] = tail(file, budget)
            budget -= len(logs[file.name])
    return {f"{service.name}-{name}": data for name, data in logs.items() if data}


def collect(params: dict[str, Any], _check: bool) -> dict[str, Any]:
    logs: dict[str, bytes] = {}
    if Record(params["config_dir"]).data.get("lab") == params["lab"]:
        for name in MAIN_CLASSES:
            logs.update(_logs_of(Service(params["config_dir"], name), params["most_bytes"]))
    return {"logs": {name: base64.b64encode(zlib.compress(data, 1)).decode() for name, data in logs.items()}}


if __name__ == "__main__":
    serve(ARGUMENTS, collect)
