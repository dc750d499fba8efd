"""Removes what the host's record says that this lab put there, and nothing else."""

from __future__ import annotations

DOCUMENTATION = """
module: cluster_destroy
short_description: Stop a host's nodes and delete their data
description:
  - Removes only what the host's record lists. A host of another lab is left alone, with a warning.
author: The brokerlab maintainers
options:
  lab: {type: str, required: true, description: The lab's name.}
  config_dir: {type: str, required: true, description: The host's C(cluster_config_dir).}
  systemd: {type: bool, required: true, description: False for the plain processes of a local lab.}
  keep_record: {type: bool, default: false, description: Keep the record for a later call to finish with.}
"""

EXAMPLES = """
- name: Stop a host's nodes and delete their data
  brokerlab.kafka.cluster_destroy:
    lab: staging
    config_dir: /etc/brokerlab
    systemd: true
  become: true
"""

RETURN = """
ours: {type: bool, returned: success, description: The host belonged to this lab.}
"""

import contextlib
import pwd
import shutil
from pathlib import Path
from typing import Any

from ..module_utils.cluster_host import Record, empty, run, serve
from ..module_utils.cluster_process import MAIN_CLASSES, UNIT_DIR, Service
from ..module_utils.drill.faults import Faults

ARGUMENTS = {
    "config_dir": {"type": "str", "required": True},
    "lab": {"type": "str", "required": True},
    "systemd": {"type": "bool", "required": True},
    # The record goes last, after the disks and the tuning, so that a failed destroy can be run again.
    "keep_record": {"type": "bool", "default": False},
}


def _remove_service(service: Service, systemd: bool) -> None:
    pid = service.pid()
    service.kill(systemd)
    # A killed JVM cannot remove its own counters and attach socket.
    for litter in (*Path("/tmp").glob(f"hsperfdata_*/{pid}"), Path(f"/tmp/.java_pid{pid}")) if pid else ():
        with contextlib.suppress(OSError):
            litter.unlink()
    if systemd and (UNIT_DIR / service.unit).exists():
        run(["systemctl", "disable", service.unit])
        (UNIT_DIR / service.unit).unlink()
        run(["systemctl", "daemon-reload"])
        run(["systemctl", "reset-failed", f"{service.unit}*"])


def _remove_user(name: str) -> None:
    with contextlib.suppress(KeyError):
        pwd.getpwnam(name)
        shutil.rmtree(f"/tmp/hsperfdata_{name}", ignore_errors=True)
        run(["userdel", name])


def destroy(params: dict[str, Any], check: bool) -> dict[str, Any]:
    record = Record(params["config_dir"])
    lab = record.data.get("lab")
    if lab != params["lab"]:
        return {"ours": False, "other_lab": lab}
    if check:
        return {"changed": True, "ours": True}
    for name in MAIN_CLASSES:
        _remove_service(Service(params["config_dir"], name), params["systemd"])
    if record.data.get("services"):
        Faults(params["config_dir"]).repair_host()
    for folder in record.data.get("owned", []):
        empty(Path(folder))
    if user := record.data.get("created_user"):
        _remove_user(user)
    if not params["keep_record"]:
        record.path.unlink()
    for folder in sorted(record.data.get("created", []), reverse=True):
        with contextlib.suppress(OSError):  # it holds something that is not ours
            Path(folder).rmdir()
    return {"changed": True, "ours": True}


if __name__ == "__main__":
    serve(ARGUMENTS, destroy)
