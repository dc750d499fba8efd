"""Restarts one node with the files that cluster_node left pending."""

from __future__ import annotations

import json
from typing import Any

from ..module_utils.cluster_health import StillWaiting, wait_until
from ..module_utils.cluster_host import HostError, Record, read, serve, write_all
from ..module_utils.cluster_process import Service
from ..module_utils.cluster_start import PENDING, mark_converged, start

ARGUMENTS = {
    "config_dir": {"type": "str", "required": True},
    "service": {"type": "str", "choices": ["kafka", "zookeeper"], "required": True},
}


def restart(params: dict[str, Any], check: bool) -> dict[str, Any]:
    if check:
        return {"changed": True}
    service = Service(params["config_dir"], params["service"])
    if not (node := json.loads(read(service.folder / PENDING) or "null")):
        return {}
    health, seconds = service.health(), service.timeout("health")
    wait_until(health.cluster_problem, seconds, f"a healthy cluster before restarting {service.name} here")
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
    wait_until(health.cluster_problem, seconds, f"a healthy cluster after restarting {service.name} here")
    mark_converged(service, node)
    return {"changed": True}


if __name__ == "__main__":
    serve(ARGUMENTS, restart)
