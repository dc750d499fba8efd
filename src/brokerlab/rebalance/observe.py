"""Watching a cluster for a window."""

import base64
import math
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from brokerlab import probe
from brokerlab.errors import LabError
from brokerlab.kafka.view import Node
from brokerlab.probe.payload import reader_jar
from brokerlab.production.cluster import Cluster
from brokerlab.production.kafka import Kafka
from brokerlab.rebalance.assemble import assemble
from brokerlab.rebalance.readings import METERS, Counters, Growth, HostWindow, Readings
from brokerlab.rebalance.retention import TIERED
from brokerlab.rebalance.snapshot import Snapshot
from brokerlab.remote.helpers import Module, modules_in
from brokerlab.status.snapshot import Snapshot as Status

# Retention runs every five minutes by default, so few intervals this short see a deletion.
_LONGEST_INTERVAL = 30.0
_FEWEST_INTERVALS = 4
_CORDONED = "cordoned.log.dirs"
_QUERIES = [
    f"{name}\tkafka.server:type=BrokerTopicMetrics,name={meter},topic=*\tCount\ttopic"
    for name, meter in METERS.items()
]

# Takes the hosts' first reading, and gives a function that takes their last.
Watch = Callable[[], Callable[[], dict[int, HostWindow]]]


def extensions() -> list[Module]:
    """What the hosts' helper needs to be observed."""
    return [
        *modules_in(Path(probe.__file__).with_name("remote"), "brokerlab.probe.remote", "machine", "attach"),
        *modules_in(Path(__file__).with_name("remote"), "brokerlab.rebalance.remote", "counters"),
    ]


def observe(kafka: Kafka, watch: Watch, seconds: float) -> Snapshot:
    admin, growth = kafka.admin, Growth()
    end_watch = watch()
    first = _status(kafka)
    intervals = max(_FEWEST_INTERVALS, math.ceil(seconds / _LONGEST_INTERVAL))
    began = time.monotonic()
    for number in range(intervals + 1):
        time.sleep(max(0.0, began + seconds * number / intervals - time.monotonic()))
        # Brokers read the sizes as soon as they are asked. Most of the wait is for a long answer.
        asked = time.monotonic()
        log_dirs = admin.log_dirs()
        growth.add(asked, log_dirs)
    last, hosts = _status(kafka), end_watch()
    names = [(each.topic, each.partition) for each in last.partitions if each.end_offset is not None]
    topics = sorted({each.topic for each in last.partitions})
    brokers = admin.some_configs("BROKER", [str(each.id) for each in last.brokers], [_CORDONED])
    readings = Readings(
        taken=f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC",
        seconds=seconds,
        first=first,
        last=last,
        log_dirs=log_dirs,
        growth=growth,
        start_offsets=dict(zip(names, admin.start_offsets(names), strict=True)),
        topics=admin.some_configs("TOPIC", topics, ["retention.ms", "cleanup.policy", TIERED]),
        cordoned={
            int(broker): [path.strip() for path in (own[_CORDONED].value or "").split(",")]
            for broker, own in brokers.items()
            if own
        },
        hosts=hosts,
    )
    return assemble(readings)


def watch_hosts(cluster: Cluster) -> Callable[[], dict[int, HostWindow]]:
    brokers = {node.name: node for node in cluster.nodes if node.is_broker and node.id is not None}
    keepers = {name: _zookeeper_dirs(cluster, node) for name, node in brokers.items()}
    common = {"reader": base64.b64encode(reader_jar()).decode(), "queries": _QUERIES}
    asks = {
        name: (node.host, {"unit": node.unit, "folders": node.log_dirs + keepers[name], **common})
        for name, node in brokers.items()
    }

    def read() -> dict[str, Counters]:
        answers = cluster.hosts.gather("counters", asks).items()
        return {name: Counters(**each) for name, each in answers if not isinstance(each, LabError)}

    first = read()

    def end() -> dict[int, HostWindow]:
        last = read()
        return {
            node.id: HostWindow(node.host, first[name], last[name], keepers[name])
            for name, node in brokers.items()
            if node.id is not None and name in first and name in last
        }

    return end


def _zookeeper_dirs(cluster: Cluster, broker: Node) -> list[str]:
    beside = [cluster.processes.get(node.name) for node in cluster.nodes if node.host == broker.host]
    return [
        process.path(process.settings[key])
        for process in beside
        if process and process.zookeeper
        for key in ("dataDir", "dataLogDir")
        if process.settings.get(key)
    ]


def _status(kafka: Kafka) -> Status:
    reply = kafka.link.call("cluster_status", 10 * kafka.timeout, timeout_ms=int(kafka.timeout * 1000))
    return Status.model_validate(reply)
