"""The metrics in `Trial.metrics`: their names, units and meanings.

A metric that a host cannot give is left out, and a second with no reading is None.
Each `disk_` metric also comes for each disk under the log directories, as `disk_busy:nvme1n1`.
"""

from dataclasses import dataclass
from typing import Literal

Unit = Literal["share", "cores", "bytes", "bytes/s", "1/s", "ms", "count"]  # a share is from 0 to 1


@dataclass(frozen=True)
class Metric:
    unit: Unit
    label: str
    meaning: str


HOST = {
    "cpu_cores": Metric("cores", "CPU allowed", "The host's cores, or its cgroup's CPU limit"),
    "cpu_busy": Metric("share", "CPU busy", "Of `cpu_cores`. In a container or under a limit, that cgroup's"),
    "cpu_throttled": Metric("share", "CPU throttled", "Periods in which the cgroup hit its limit, if any"),
    "cpu_machine_busy": Metric("share", "Machine's CPU busy", "Of the whole machine, whoever used it"),
    "cpu_system": Metric("share", "CPU in the kernel", "Of the whole machine, with interrupts"),
    "cpu_iowait": Metric("share", "CPU iowait", "Of the whole machine"),
    "cpu_steal": Metric("share", "CPU steal", "Of the whole machine, taken by the hypervisor"),
    "memory_used_bytes": Metric("bytes", "Memory used", "Total less available"),
    "page_cache_bytes": Metric("bytes", "Page cache", "File data in memory"),
    "dirty_bytes": Metric("bytes", "Dirty pages", "Waiting for the disk, or on the way to it"),
    "disk_read_bytes_per_s": Metric("bytes/s", "Disk reads", "Summed over the data disks"),
    "disk_write_bytes_per_s": Metric("bytes/s", "Disk writes", "Summed over the data disks"),
    "disk_read_iops": Metric("1/s", "Read IOPS", "Summed over the data disks"),
    "disk_write_iops": Metric("1/s", "Write IOPS", "Summed over the data disks"),
    "disk_wait_ms": Metric("ms", "Disk wait", "Mean time of a request, queue included, on the slowest disk"),
    "disk_queue": Metric("count", "Disk queue", "Mean requests in flight, on the disk with the most"),
    "disk_busy": Metric("share", "Disk utilisation", "Time with a request in flight, on the busiest disk"),
    "io_pressure": Metric("share", "I/O pressure", "Time in which some task of the machine waited for I/O"),
    "network_in_bytes_per_s": Metric("bytes/s", "Network in", "Without loopback"),
    "network_out_bytes_per_s": Metric("bytes/s", "Network out", "Without loopback"),
    "tcp_retransmits_per_s": Metric("1/s", "TCP retransmits", "Segments sent again"),
}

_PHASES = {
    "total": "from its arrival to the end of the response",
    "queue": "waiting for a handler thread",
    "local": "in the handler, which reads or writes the log",
    "remote": "waiting for replicas, or for data to fetch",
    "throttle": "for which a quota then held the client back",
    "response_queue": "waiting for a network thread",
    "send": "sending the response",
}
PHASES = tuple(_PHASES)
# Our name for each kind of request, and Kafka's.
REQUESTS = {"produce": "Produce", "fetch": "FetchConsumer", "follower": "FetchFollower"}

BROKER = {
    "broker_cpu_cores": Metric("cores", "Broker CPU", "Used by the broker's process"),
    "broker_rss_bytes": Metric("bytes", "Broker memory", "Resident memory of the broker's process"),
    "heap_used_bytes": Metric("bytes", "Heap used", "With garbage not yet collected"),
    "gc_pause_share": Metric("share", "GC pauses", "Time for which the collector stopped the broker"),
    "gc_pause_ms": Metric("ms", "GC pause", "Mean length of a pause"),
    "compiler_cores": Metric("cores", "JIT compiler", "Compiler threads at work, on average"),
    "broker_silent": Metric("share", "Broker not answering", "Time that the probe waited for the JVM"),
    "handler_idle": Metric("share", "Handlers idle", "Of the request handler threads"),
    "network_thread_idle": Metric("share", "Network threads idle", "On the busiest listener"),
    "bytes_in_per_s": Metric("bytes/s", "Bytes in", "From producers, after compression"),
    "bytes_out_per_s": Metric("bytes/s", "Bytes out", "To consumers"),
    "replication_in_bytes_per_s": Metric("bytes/s", "Replication in", "From leaders"),
    "replication_out_bytes_per_s": Metric("bytes/s", "Replication out", "To followers"),
    "records_in_per_s": Metric("1/s", "Records in", "From producers"),
    "under_replicated_partitions": Metric("count", "Under-replicated", "Partitions that this broker leads"),
    "isr_shrinks_per_s": Metric("1/s", "ISR shrinks", "Followers dropped from an in-sync set"),
    "conversions_per_s": Metric("1/s", "Message conversions", "Records rewritten for old clients"),
    "failed_requests_per_s": Metric("1/s", "Failed requests", "Produce and fetch"),
    "refused_produces_per_s": Metric("1/s", "Refused writes", "Partition errors, leader changes aside"),
    **{
        f"{request}_requests_per_s": Metric("1/s", f"{request.title()} requests", f"{kafka} requests")
        for request, kafka in REQUESTS.items()
    },
    **{
        f"{request}_{phase}_ms": Metric(
            "ms", f"{request.title()} time: {phase.replace('_', ' ')}", f"Mean time of a request {meaning}"
        )
        for request in REQUESTS
        for phase, meaning in _PHASES.items()
    },
}

METRICS = HOST | BROKER


def describe(name: str) -> Metric | None:
    """The metric of this name, which may be one disk's; None if this version does not know it."""
    base, _, disk = name.partition(":")
    metric = METRICS.get(base)
    return Metric(metric.unit, f"{metric.label}, {disk}", f"On {disk}") if metric and disk else metric
