"""Describing a running cluster from what was read back on its hosts."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from pydantic import BaseModel

from brokerlab.cluster.inspection import Asked, Inspection
from brokerlab.cluster.services import config_file
from brokerlab.cluster.topology import ServiceName, Topology
from brokerlab.errors import LabError
from brokerlab.kafka.admin import Setting
from brokerlab.kafka.dynamic import same
from brokerlab.kafka_keys.reserved import is_secret
from brokerlab.lab import host_limits
from brokerlab.lab.cluster import Cluster, Host

# Recorded even at their defaults, which differ between versions and bear on every figure.
_ALWAYS_RECORDED = (
    "num.network.threads", "num.io.threads", "num.replica.fetchers", "log.segment.bytes", "message.max.bytes",
    "socket.send.buffer.bytes", "socket.receive.buffer.bytes", "replica.fetch.max.bytes",
    "replica.fetch.wait.max.ms", "log.flush.interval.messages", "compression.type",
)  # fmt: skip
# Stored runs leave these out, secret or not, and a resumed run must record the same.
_UNRECORDED = re.compile(r"password|secret|jaas|token", re.IGNORECASE)
_SOURCES = {
    "DYNAMIC_BROKER_CONFIG": "dynamic",
    "DYNAMIC_DEFAULT_BROKER_CONFIG": "dynamic cluster-wide",
    "STATIC_BROKER_CONFIG": "file",
    "DEFAULT_CONFIG": "default",
}


class NodeReading(BaseModel):
    asked: Asked | None
    jvm: dict[str, Any]
    nofile: str
    kafka_version: str | None = None


class Reading(BaseModel):
    """What was read back of one host."""

    record: dict[str, Any]
    nodes: dict[ServiceName, NodeReading]
    # Each key's value and source. A secret's value is None.
    broker: dict[str, tuple[str | None, str]] = {}
    zookeeper: dict[str, str] = {}
    cluster_id: str = ""

    @property
    def topology(self) -> Topology:
        return Topology.model_validate(self.record["topology"])


def broker_reading(settings: Mapping[str, Setting]) -> dict[str, tuple[str | None, str]]:
    return {key: (each.value, _SOURCES.get(each.source, "unknown")) for key, each in settings.items()}


def describe_host(name: str, inspection: Inspection, reading: Reading, tuning: Mapping[str, Any]) -> Host:
    """`tuning` is what role tuning read back."""
    sites = reading.topology.sites
    if name not in sites:
        raise LabError(f"{name} was deployed under another name. Run the deploy playbook again.")
    site, kafka = sites[name], reading.nodes.get("kafka")
    is_broker = "kafka_broker" in site.groups
    settings = {section: dict(tuning.get(section, {})) for section in ("kernel", "disk")}
    adjustments = list(tuning.get("adjustments", []))
    if node := kafka or reading.nodes.get("zookeeper"):
        settings["jvm"] = node.jvm
        settings["kernel"]["nofile"] = node.nofile
        adjustments += _process_adjustments(node)
    if is_broker and kafka and kafka.asked:
        settings["broker"] = {
            key: value
            for key, (value, source) in sorted(reading.broker.items())
            if value is not None
            and (source != "default" or key in _ALWAYS_RECORDED)
            and not _is_private(key, value)
        }
        adjustments += _broker_adjustments(kafka.asked.broker, reading.broker)
    if (zookeeper := reading.nodes.get("zookeeper")) and zookeeper.asked:
        # ZooKeeper does not report every key. For the rest, this is the file that it started with.
        settings["zookeeper"] = zookeeper.asked.zookeeper | reading.zookeeper
        adjustments += [
            f"ZooKeeper's {key} is {reading.zookeeper[key]}, not {value}."
            for key, value in zookeeper.asked.zookeeper.items()
            if not same(reading.zookeeper.get(key, value), value)
        ]
    variables = inspection.variables
    of_type = host_limits.of_type(
        variables.cloud_published_limits, variables.cloud_instance_type, variables.cloud_type_limits
    )
    return Host(
        name=name,
        groups=site.groups,
        hardware=inspection.hardware.model_copy(
            update={
                "instance_type": variables.cloud_instance_type,
                "burstable": variables.cloud_burstable,
                "limits": variables.cloud_limits.over(of_type, "cloud_limits"),
            }
        ),
        address=site.address,
        rack=site.rack,
        node_id=site.node_id,
        kafka_version=kafka.kafka_version if kafka else None,
        log_dirs=kafka.asked.data_dirs if is_broker and kafka and kafka.asked else [],
        config_file=config_file(site, "kafka") if kafka else None,
        settings={section: values for section, values in settings.items() if values},
        adjustments=adjustments,
        tunable=not tuning.get("read_only"),
    )


def describe_cluster(name: str, kind: str, inspection: Inspection, reading: Reading) -> Cluster:
    """From one broker's reading."""
    topology, asked = reading.topology, reading.nodes["kafka"].asked
    generators = topology.group("load")
    all_outside = bool(generators) and all(site.outside for site in generators)
    return Cluster(
        name=name,
        kind=kind,
        bootstrap=topology.bootstrap(all_outside),
        cluster_id=reading.cluster_id,
        brokers=len(topology.group("kafka_broker")),
        kafka_version=reading.nodes["kafka"].kafka_version or topology.kafka_version,
        metadata_mode=topology.metadata_mode,
        security_protocol="SSL" if topology.tls or all_outside else "PLAINTEXT",
        profile=PurePath(asked.profile).stem if asked else None,
        region=inspection.variables.cloud_region,
    )


def _process_adjustments(node: NodeReading) -> Iterator[str]:
    if not node.asked:
        return
    nofile = node.asked.kernel.get("nofile", "")
    if nofile.isdigit() and node.nofile.isdigit() and int(node.nofile) < int(nofile):
        yield f"nofile is {node.nofile}, not {nofile}: this host allows the process no more open files."
    heap, asked = node.jvm.get("heap_bytes"), node.asked.heap_bytes
    # The JVM rounds the heap up to whole regions, of 32 MiB at most.
    if heap and asked and abs(heap - asked) > 32 * 2**20:
        yield f"The heap is {heap >> 20} MiB, not {asked >> 20} MiB: a later JVM flag sets it."


def _broker_adjustments(
    asked: Mapping[str, str], found: Mapping[str, tuple[str | None, str]]
) -> Iterator[str]:
    for key, wanted in asked.items():
        value, source = found.get(key, (None, ""))
        if value is not None and not same(value, wanted) and not _is_private(key, value):
            yield f"{key} is {value}, not {wanted}: the broker's {source} value is in force."


def _is_private(key: str, value: str) -> bool:
    return is_secret(key, value) or bool(_UNRECORDED.search(key))
