"""What held a trial back. Each rule looks for its own sign; with none, or two, the answer is `unknown`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

from brokerlab.analysis import allowances, figures, loads
from brokerlab.analysis.allowances import Resource, Use
from brokerlab.analysis.ceiling import Ceilings
from brokerlab.analysis.stalls import Stall
from brokerlab.analysis.usage import Usage
from brokerlab.formatting import count, number, percent
from brokerlab.results.model import Measurement
from brokerlab.suite.model import Point, uses_kafka

Name = Literal[
    "offered_rate",
    "load_generator",
    "broker_cpu",
    "disk",
    "network",
    "replication",
    "quota",
    "processing_time",
    "unknown",
]

LABELS: dict[Name, str] = {
    "offered_rate": "the offered rate",
    "load_generator": "the load generator",
    "broker_cpu": "broker CPU",
    "disk": "the disk",
    "network": "the network",
    "replication": "replication",
    "quota": "a quota",
    "processing_time": "the consumers' processing time",
    "unknown": "an unknown cause",
}

# A resource used to this share of what it can give is saturated.
FULL = 0.85
# The share of a cgroup's periods that must end in throttling for its limit to be what binds.
THROTTLED = 0.5
# Seconds in each second that requests must spend in a phase for it to hold clients back.
_WAITING = 0.3
# The share of the window that a stall must take for it to be what held the figure down.
_STALLED = 0.1
# A broker this near a sustained limit is held by it, whatever else is full.
_AT_LIMIT = 0.95


@dataclass(frozen=True)
class Limit:
    name: Name
    evidence: str
    on_load_host: bool = False  # it is a load host's sustained limit, and says nothing of the cluster


@dataclass(frozen=True)
class Seen:
    point: Point
    measurement: Measurement
    usage: Usage
    ceilings: Ceilings

    @property
    def request(self) -> str:
        return "fetch" if self.point.mode == "consume" else "produce"

    def waiting(self, metrics: dict[str, float], phase: str) -> float:
        """How many of the trial's requests were in a phase at any moment, by Little's law."""
        each = metrics.get(f"{self.request}_{phase}_ms", 0) / 1000
        return each * metrics.get(f"{self.request}_requests_per_s", 0)

    def most(self, name: str) -> float:
        return max((metrics.get(name, 0) for metrics in self.usage.brokers.values()), default=0)


def limited_by(
    point: Point, measurement: Measurement, usage: Usage, ceilings: Ceilings, stalls: Sequence[Stall] = ()
) -> Limit:
    slow = [_processing(*each) for each in loads.parts(point, measurement)]
    if all(slow):
        return Limit("processing_time", " ".join(dict.fromkeys(filter(None, slow))))
    if (offered := figures.set_rate(point)) and not loads.fell_short(point, measurement):
        return Limit(
            "offered_rate", f"It held the {number(offered)} records/s set, which says nothing of capacity."
        )
    seen = Seen(point, measurement, usage, ceilings)
    rules: dict[Name, Callable[[Seen], str | None]] = {"load_generator": load_generator}
    if uses_kafka(point):
        if evidence := quota(seen):
            return Limit("quota", evidence)
        rules |= {"broker_cpu": broker_cpu, "disk": _disk, "network": _network}
    signs = [Limit(name, evidence) for name, rule in rules.items() if (evidence := rule(seen))]
    longest = max(stalls, key=lambda each: each.seconds, default=None)
    if not signs and longest and longest.seconds >= _STALLED * measurement.window_seconds:
        return Limit("load_generator" if longest.who == "generator" else "unknown", str(longest))
    if len(signs) == 1:
        return signs[0]
    if signs:
        return Limit(
            "unknown", " ".join(["More than one thing was saturated.", *(s.evidence for s in signs)])
        )
    # A full machine slows every part, and followers wait on whatever is slow: so these come last.
    return _shared_cpu(seen) or _replication(seen) or Limit("unknown", _nothing(seen))


def name_of(resource: Resource, on_broker: bool = True) -> Name:
    if resource == "cpu":
        return "broker_cpu" if on_broker else "load_generator"
    return "disk" if resource in ("disk", "iops") else "network"


def in_the_long_run(limit: Limit, uses: Sequence[Use]) -> Limit:
    """`limit` is what held a trial back as it ran. A sustained limit that it reached comes first."""
    if limit.name in ("offered_rate", "quota", "processing_time"):
        return limit
    for on_broker in (True, False):
        use = allowances.fullest(uses, on_broker)
        if use and (use.times >= FULL if limit.name == "unknown" else on_broker and use.times >= _AT_LIMIT):
            return Limit(name_of(use.allowance.resource, on_broker), str(use), not on_broker)
    return limit


def _processing(point: Point, measurement: Measurement) -> str | None:
    """The consumers were busy all the time, and there was more to read."""
    if not (most := loads.most_processed(point)) or not (flow := measurement.consumed):
        return None
    reading = flow.per_second[math.ceil(point.consumer_delay) :]
    if point.mode == "consume" and measurement.drain_seconds is not None:
        reading = flow.per_second[math.ceil(point.consumer_delay) : int(measurement.drain_seconds)]
    read = (median(reading) if reading else figures.records_per_s(flow)) / point.consumer_groups
    offered = figures.records_per_s(measurement.produced) * (1 - point.abort_share)
    kept_up = offered <= most and not loads.lag_grew(point, measurement)
    if read < FULL * most or (point.mode != "consume" and not loads.seeks_rate(point) and kept_up):
        return None
    working = count(round(most * point.processing_time), "working consumer")
    return (
        f"A group read {number(read)} records/s, and {working} at {point.processing_time * 1000:g} ms a "
        f"record can read {number(most)}. That says nothing of Kafka's capacity."
    )


def quota(seen: Seen) -> str | None:
    for host, metrics in seen.usage.brokers.items():
        if seen.waiting(metrics, "throttle") >= _WAITING / 3:
            delay = number(metrics[f"{seen.request}_throttle_ms"])
            return f"{host} throttled its clients for {delay} ms a {seen.request} request."
    return None


def load_generator(seen: Seen) -> str | None:
    for generator in seen.measurement.generators:
        metrics = seen.usage.hosts.get(generator.host, {})
        allowed = min(generator.cores, metrics.get("cpu_cores", generator.cores))
        used = generator.cpu_seconds / max(seen.measurement.window_seconds, 1e-9)
        if used >= FULL * allowed or (metrics.get("cpu_throttled", 0) >= THROTTLED and used >= 0.6 * allowed):
            return f"The generator on {generator.host} used {used:.2f} of its {allowed:g} cores."
        if (generator.busiest_thread or 0) >= FULL:
            busy = percent(generator.busiest_thread or 0)
            return f"One thread of the generator on {generator.host} was busy {busy} of the time."
    return None


def broker_cpu(seen: Seen) -> str | None:
    loading = {generator.host for generator in seen.measurement.generators}
    for host, metrics in seen.usage.brokers.items():
        used, allowed = metrics.get("broker_cpu_cores", 0), metrics.get("cpu_cores")
        if not allowed:
            continue
        # The kernel's work for the broker, such as interrupts and writeback, is not charged to its process.
        alone = host not in loading and not seen.ceilings.shares_machine(host)
        full = metrics.get("cpu_throttled", 0) >= THROTTLED or (alone and metrics.get("cpu_busy", 0) >= 0.9)
        if used >= FULL * allowed or (full and used >= 0.6 * allowed):
            return f"The broker on {host} used {used:.2f} of its {allowed:g} cores."
        idle = metrics.get("network_thread_idle", 1)
        if alone and used >= FULL and idle <= 0.1 and metrics.get("cpu_iowait", 0) < 0.1:
            return (
                f"The network threads on {host} were idle {percent(idle)} of the time, with cores to spare."
            )
    return None


def _disk(seen: Seen) -> str | None:
    """A busy disk is not enough, as the page cache may be taking the load: requests must wait for it."""
    reading = seen.point.mode == "consume"
    test = "read" if reading else "write"
    baseline = seen.ceilings.disk_baseline(test)
    for host, metrics in seen.usage.brokers.items():
        moved, busy = metrics.get(f"disk_{test}_bytes_per_s", 0) / 1e6, metrics.get("disk_busy", 0)
        if not moved or (busy < FULL and not (baseline and moved >= FULL * baseline)):
            continue
        if waits_for_disk(seen, host):
            against = f" against a baseline of {number(baseline)}" if baseline else ""
            return (
                f"The disk on {host} was {percent(busy)} busy {'reading' if reading else 'writing'} "
                f"{number(moved)} MB/s{against}, and requests were waiting for it."
            )
    return None


def waits_for_disk(seen: Seen, host: str) -> bool:
    reading, metrics = seen.point.mode == "consume", seen.usage.hosts[host]
    # Writes block in the handler; a cold read blocks in the network thread, inside sendfile.
    handling = seen.waiting(metrics, "local") + (seen.waiting(metrics, "send") if reading else 0)
    blocked = handling - metrics.get("broker_cpu_cores", 0)
    # A follower's writes are not in those phases, but its leader's requests wait for them.
    following = not reading and not seen.ceilings.one_disk and _followers_wait(seen, host, metrics)
    return blocked >= _WAITING or following


def _followers_wait(seen: Seen, host: str, metrics: dict[str, float]) -> bool:
    others = (each for name, each in seen.usage.brokers.items() if name != host)
    return metrics.get("cpu_iowait", 0) >= 0.2 and any(seen.waiting(e, "remote") >= _WAITING for e in others)


def _network(seen: Seen) -> str | None:
    for host, metrics in seen.usage.hosts.items():
        link = seen.ceilings.links.get(host)
        for way in ("in", "out"):
            moved = metrics.get(f"network_{way}_bytes_per_s", 0) / 1e6
            if link and moved >= FULL * link:
                return f"{host} moved {number(moved)} MB/s {way}, on a link measured at {number(link)} MB/s."
    return None


def _shared_cpu(seen: Seen) -> Limit | None:
    """When the brokers and the load share a machine, and it is full, the one that took most of it."""
    busy = seen.most("cpu_machine_busy")
    if busy < FULL:
        return None
    brokers = sum(metrics.get("broker_cpu_cores", 0) for metrics in seen.usage.brokers.values())
    generator = figures.generator_cores(seen.measurement) or 0
    cores = seen.ceilings.single_machine_cores
    if not cores:
        return Limit(
            "unknown", f"A broker's machine was {percent(busy)} busy, and not with the broker's work."
        )
    evidence = (
        f"The machine's {cores} cores were {percent(busy)} busy: "
        f"the brokers used {brokers:.2f} and the generator {generator:.2f}"
    )
    if brokers + generator < 0.7 * cores:
        return Limit("unknown", f"{evidence}, and other work took the rest.")
    if brokers >= 1.5 * generator and uses_kafka(seen.point):
        return Limit("broker_cpu", f"{evidence}.")
    return Limit("load_generator" if generator >= 1.5 * brokers else "unknown", f"{evidence}.")


def _replication(seen: Seen) -> Limit | None:
    if seen.point.mode == "consume" or seen.point.replication_factor < 2:
        return None
    # Nearly saturated parts make followers slow too, and then they, not replication, are the cause.
    if max(seen.most("cpu_busy"), seen.most("cpu_machine_busy"), seen.most("disk_busy")) >= 0.7:
        return None
    for host, metrics in seen.usage.brokers.items():
        remote, total = seen.waiting(metrics, "remote"), seen.waiting(metrics, "total")
        if remote >= 2 * _WAITING and remote >= 0.7 * total > 0:
            return Limit(
                "replication",
                f"Produce requests on {host} spent {percent(remote / total)} of their "
                f"{number(metrics['produce_total_ms'])} ms waiting for followers, with CPU and disk free.",
            )
    return None


def _nothing(seen: Seen) -> str:
    if not uses_kafka(seen.point):
        return "The logging process did not saturate its CPU."
    if not seen.usage.brokers:
        return "The generator was not seen to be saturated, and there are no broker metrics."
    return (
        f"Nothing measured was saturated: the busiest broker host used {percent(seen.most('cpu_busy'))} of "
        f"its CPU and {percent(seen.most('disk_busy'))} of its disk. "
        "More clients or larger requests may go faster."
    )
