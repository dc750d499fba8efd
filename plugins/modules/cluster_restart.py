from __future__ import annotations

DOCUMENTATION = """
module: cluster_restart
short_description: Restart one node with its new files, once the cluster can spare it
description:
  - The cluster must be healthy before and after, by the rules of a production rollout.
  - A topic that needs all its replicas, or a quorum of fewer than three, can never spare a node. The node
    then restarts with a warning.
  - The files are those that M(brokerlab.kafka.cluster_node) left pending. A node that dies on them is started
    on its old ones, and the task fails. A node that is slow to stop or to recover its logs is never killed.
author: The brokerlab maintainers
extends_documentation_fragment: [brokerlab.kafka.admin]
options:
  host: {type: str, required: true, description: The inventory's name for the task's host.}
  service: {type: str, choices: [kafka, zookeeper], required: true, description: Which node of the host.}
"""

EXAMPLES = """
- name: Restart Kafka on broker1
  brokerlab.kafka.cluster_restart:
    host: broker1
    service: kafka
    config_dir: /etc/brokerlab
    health_timeout: 600
  become: true
  delegate_to: broker1
  run_once: true
"""

RETURN = """
waived: {type: list, elements: str, returned: success, description: The outages that could not be avoided.}
"""

import json
from typing import Any

from ..module_utils.cluster_health import StillWaiting
from ..module_utils.cluster_host import HostError, Record, read, serve, write_all
from ..module_utils.cluster_process import Service
from ..module_utils.cluster_start import PENDING, mark_converged, start

ARGUMENTS = {
    "config_dir": {"type": "str", "required": True},
    "service": {"type": "str", "choices": ["kafka", "zookeeper"], "required": True},
}


def restart(params: dict[str, Any], _check: bool) -> dict[str, Any]:
    service = Service(params["config_dir"], params["service"])
    if not (node := json.loads(read(service.folder / PENDING) or "null")):
        return {}
    before = [{**file, "text": text} for file in node["files"] if (text := read(file["path"])) is not None]
    service.stop()
    try:
        start(service, node, Record(params["config_dir"]))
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
    mark_converged(service, node)
    return {"changed": True}


if __name__ == "__main__":
    serve(ARGUMENTS, restart)
