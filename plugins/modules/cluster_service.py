"""Starts, stops or kills one node of a deployed cluster, whether systemd supervises it or not."""

from __future__ import annotations

DOCUMENTATION = """
module: cluster_service
short_description: Start, stop or kill one node of the lab's cluster
description:
  - It makes no check of the cluster's health. A stopped or killed node stays down until it is started.
options:
  config_dir:
    description: The host's configuration folder. The action of the same name fills it in.
    type: str
  service:
    description: Which of the host's services.
    type: str
    choices: [kafka, zookeeper]
    default: kafka
  state:
    description: C(stopped) is a controlled shutdown, and C(killed) is SIGKILL.
    type: str
    choices: [started, stopped, killed]
    required: true
  wait:
    description: With C(started), wait until the node is serving.
    type: bool
    default: true
author: The brokerlab maintainers
"""

EXAMPLES = """
- name: Kill this host's broker
  brokerlab.kafka.cluster_service:
    state: killed
  become: true
"""

RETURN = """
began: {type: float, returned: unless in check mode, description: When it began. A Unix time on the host.}
ended: {type: float, returned: unless in check mode, description: When it ended.}
pid: {type: int, returned: unless in check mode, description: The node's process. Null if none runs.}
"""

import time
from typing import Any

from ..module_utils.cluster_host import HostError, serve
from ..module_utils.cluster_process import Service

ARGUMENTS = {
    "config_dir": {"type": "str", "required": True},
    "service": {"type": "str", "choices": ["kafka", "zookeeper"], "default": "kafka"},
    "state": {"type": "str", "choices": ["started", "stopped", "killed"], "required": True},
    "wait": {"type": "bool", "default": True},
}


def control(params: dict[str, Any], check: bool) -> dict[str, Any]:
    service, state = Service(params["config_dir"], params["service"]), params["state"]
    if not service.launch:
        raise HostError(f"The lab has not installed {service.name} on this host.")
    changed = (service.pid() is not None) != (state == "started")
    began = time.time()
    if check:
        return {"changed": changed}
    if state == "killed":
        service.kill(service.launch["systemd"])
    elif state == "stopped":
        service.stop()
    else:
        if changed:
            service.start()
        if params["wait"]:
            service.wait_until_ready()
    return {"changed": changed, "began": began, "ended": time.time(), "pid": service.pid()}


if __name__ == "__main__":
    serve(ARGUMENTS, control)
