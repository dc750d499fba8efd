"""Whether a cluster can hold a point."""

from collections.abc import Iterator

from brokerlab import kafka_keys
from brokerlab.errors import InputError
from brokerlab.inputs.units import show_size
from brokerlab.profile.sections import SECTIONS, without_unset
from brokerlab.suite.model import Point, Suite, holders, uses_kafka
from brokerlab.suite.shape import Shape

# What the JVM itself and the system need beside a heap, and what a disk keeps free.
_USABLE = 0.85


def reason_to_skip(point: Point, shape: Shape) -> str | None:
    """A sentence, if the cluster cannot hold the point."""
    if not uses_kafka(point):
        return next(_out_of_reach(point, shape), None)
    return next(_out_of_reach(point, shape), None) or next(_too_much(point, shape), None)


def _out_of_reach(point: Point, shape: Shape) -> Iterator[str]:
    changed = [section for section in ("profile", *SECTIONS) if getattr(point, section)]
    if shape.kind == "external" and changed:
        yield f"It changes {changed[0]} settings, and the lab changes none on an external cluster."
    if shape.kind == "external" and point.cache == "cold":
        yield "It reads cold, and the lab cannot empty the page cache of an external cluster."
    if shape.kind == "local" and (point.kernel or point.disk):
        section = "kernel" if point.kernel else "disk"
        yield f"It changes {section} settings, and a local run leaves this machine's alone."
    needs_zookeeper = point.zookeeper or any(key.startswith("zookeeper.") for key in point.broker)
    if needs_zookeeper and shape.metadata_mode != "zookeeper":
        yield "It changes ZooKeeper settings, and the cluster runs on KRaft."
    for section in ("broker", "topic", *(("producer", "consumer") if point.driver == "stock" else ())):
        for key in without_unset(getattr(point, section)):
            if missing := kafka_keys.lacks(section, key, shape.kafka_version):
                yield f"{missing}."


def _too_much(point: Point, shape: Shape) -> Iterator[str]:
    if point.replication_factor > shape.brokers:
        yield f"It needs {point.replication_factor} replicas, and the number of brokers is {shape.brokers}."
    in_sync = int(point.topic.get("min.insync.replicas", 1))
    if in_sync > point.replication_factor:
        yield f"It needs {in_sync} replicas in sync, and its topics have {point.replication_factor}."
    heap = without_unset(point.jvm).get("heap")
    if heap and int(heap) > _USABLE * shape.memory_share():
        yield (
            f"It needs a heap of {show_size(int(heap))}, and each broker has "
            f"{show_size(shape.memory_share())} of memory in all."
        )
    stored = point.backlog * point.replication_factor / holders(point, shape.brokers)
    if shape.disk_bytes is not None and stored > _USABLE * shape.disk_bytes:
        yield (
            f"Its backlog takes {show_size(stored)} of a broker's disk, and each has "
            f"{show_size(shape.disk_bytes)} free."
        )


def check_runnable(suite: Suite) -> None:
    """Refuse a suite of which the cluster can hold no point."""
    if all(point.skipped for point in suite.points):
        raise InputError(
            f"lab_suite: this cluster can run no point of {suite.name}. {suite.points[0].skipped} "
            "Change the suite, or use another inventory."
        )
