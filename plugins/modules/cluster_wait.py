from __future__ import annotations

DOCUMENTATION = """
module: cluster_wait
short_description: Wait until a host's nodes are serving
description:
  - A broker must have registered, a controller must listen, and ZooKeeper must have joined its ensemble.
  - It waits for C(kafka_start_timeout), but not for a process that has died. In check mode it does not wait.
author: The brokerlab maintainers
options:
  config_dir: {type: str, required: true, description: The host's configuration folder.}
  services:
    type: list
    elements: str
    choices: [kafka, zookeeper]
    description: The nodes that were just configured. Without it, all the host's nodes must already run.
"""

EXAMPLES = """
- name: Wait until Kafka is serving
  brokerlab.kafka.cluster_wait:
    config_dir: /etc/brokerlab
    services: [kafka]
  become: true
"""

RETURN = """
pending: {type: list, returned: success, description: The services that need a restart to get new files.}
topology: {type: dict, returned: success, description: Where each node of the cluster is.}
client: {type: dict, returned: success, description: What a client on this host needs.}
zookeeper_modes:
  type: dict
  returned: success
  description: By host, C(leader), C(follower) or C(standalone). Null for a ZooKeeper that is not serving.
"""

from typing import Any

from ..module_utils.cluster_health import Health
from ..module_utils.cluster_host import HostError, Record, serve
from ..module_utils.cluster_process import Service
from ..module_utils.cluster_start import PENDING

ARGUMENTS = {
    "config_dir": {"type": "str", "required": True},
    "services": {"type": "list", "elements": "str", "choices": ["kafka", "zookeeper"]},
}


def wait(params: dict[str, Any], check: bool) -> dict[str, Any]:
    record, names = Record(params["config_dir"]).data, params["services"]
    if "peers" not in record:
        if check:
            return {"pending": []}
        raise HostError("Kafka is not installed on this host. Run the deploy playbook, or the role kafka.")
    services = [
        Service(params["config_dir"], name) for name in (record["services"] if names is None else names)
    ]
    for service in services:
        if names is None and not service.pid():
            raise HostError(
                f"{service.name} is not running on this host. The deploy playbook starts it again."
            )
        if not check:
            service.wait_until_ready()
    health, sites = Health(record["peers"]), record["topology"]["sites"]
    return {
        "pending": [service.name for service in services if (service.folder / PENDING).exists()],
        "topology": record["topology"],
        "client": record["client"],
        "zookeeper_modes": {
            host: health.zookeeper_mode(site["zookeeper_id"])
            for host, site in sites.items()
            if "zookeeper" in site["groups"]
        },
    }


if __name__ == "__main__":
    serve(ARGUMENTS, wait)
