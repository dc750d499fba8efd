"""Reading the gate's figures from a live cluster."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from brokerlab.kafka.view import Node
from brokerlab.lab.cluster import Hardware, Host
from brokerlab.probe import clients, metrics
from brokerlab.probe.history import Window
from brokerlab.probe.session import Probes, Target
from brokerlab.production.cluster import Cluster
from brokerlab.remote.ssh import RootConnection
from brokerlab.rollout import signals
from brokerlab.rollout.model import Options, Reading
from brokerlab.rollout.target import Meter
from brokerlab.rollout.watch import Watch


@contextmanager
def metered(cluster: Cluster, options: Options, say: Callable[[str], None]) -> Iterator[Meter]:
    brokers = [node for node in cluster.nodes if node.is_broker]
    with (
        Probes([target(cluster, node) for node in brokers], clients.QUERIES) as probes,
        Watch(cluster.kafka, brokers, options, say) as watch,
    ):
        for gap in probes.gaps():
            say(gap)

        def read(seconds: float) -> dict[str, Reading]:
            ended = time.monotonic()
            windows = probes.windows(time.time() - seconds, seconds)
            readings = {name: _reading(window, seconds) for name, window in windows.items()}
            watch.add_to(readings, ended - seconds, seconds)
            return readings

        yield read


def _reading(window: Window, seconds: float) -> Reading:
    reading = signals.reading(metrics.derive(window) | clients.derive(window), seconds)
    reading.errors, reading.error_totals = clients.errors(window) or (None, None)
    return reading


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
    return Target(host, RootConnection(way.prefix), way.python)
