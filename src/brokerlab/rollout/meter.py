"""Reading the gate's figures from a live cluster."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from brokerlab.cluster.model import Hardware, Host
from brokerlab.probe.session import Probes, Target
from brokerlab.production.cluster import Cluster
from brokerlab.production.model import Node
from brokerlab.reach import AsRoot
from brokerlab.rollout import gate
from brokerlab.rollout.model import Options, Reading
from brokerlab.rollout.site import Meter


@contextmanager
def metered(cluster: Cluster, options: Options, say: Callable[[str], None]) -> Iterator[Meter]:
    with Probes([target(cluster, node) for node in cluster.nodes if node.is_broker]) as probes:
        for gap in probes.gaps():
            say(gap)

        def read(seconds: float) -> dict[str, Reading]:
            series = probes.series(time.time() - seconds, seconds)
            return {name: gate.reading(each, seconds) for name, each in series.items()}

        yield read


def target(cluster: Cluster, node: Node) -> Target:
    """For a probe on a broker."""
    way = cluster.hosts.inventory[node.host]
    unknown = Hardware(machine_id=node.host, cores=0, memory_bytes=0)
    host = Host(
        name=node.name,
        groups=["kafka_broker"],
        hardware=unknown,
        log_dirs=node.log_dirs,
        config_file=node.config_file,
    )
    return Target(host, AsRoot(way.prefix), way.python)
