"""From a window of raw readings to the metrics of names.py."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from brokerlab.probe import beans, names
from brokerlab.probe.history import Values, Window

Series = dict[str, list[float | None]]

_GAUGES = (
    "cpu_cores",
    "memory_used_bytes",
    "page_cache_bytes",
    "dirty_bytes",
    "broker_rss_bytes",
    "heap_used_bytes",
    "under_replicated_partitions",
)
_HARMLESS = ("NONE", "NOT_LEADER_OR_FOLLOWER")
_RATES = {
    "network_in_bytes_per_s": "network.in",
    "network_out_bytes_per_s": "network.out",
    "tcp_retransmits_per_s": "tcp.retransmits",
    "io_pressure": "disk.stalled_seconds",
    "broker_cpu_cores": "broker.cpu_seconds",
    "broker_silent": "broker.silent_seconds",
}


def derive(window: Window) -> Series:
    """Every metric of which the window knows at least one second."""
    found = {name: window.level(name) for name in _GAUGES}
    found |= {name: window.rate(counter) for name, counter in _RATES.items()}
    found |= _cpu(window) | _disks(window) | _threads(window) | _collector(window) | _traffic(window)
    found["compiler_cores"] = window.rate("compiler.ms") / 1000
    series = {}
    for name, values in found.items():
        metric = names.describe(name)
        if metric and not np.isnan(values).all():
            bounded = np.clip(values, 0, 1 if metric.unit == "share" else None)
            series[name] = [None if math.isnan(value) else float(f"{value:.4g}") for value in bounded]
    return series


def _ratio(top: Values, bottom: Values) -> Values:
    return top / np.where(bottom > 0, bottom, np.nan)


def _either(first: Values, second: Values) -> Values:
    return np.where(np.isnan(first), second, first)


def _sum(parts: Iterable[Values]) -> Values:
    """The sum of those that are known."""
    rows = np.array(list(parts))
    if not rows.size:
        return np.array([np.nan])
    return np.where(np.isnan(rows).all(axis=0), np.nan, np.nansum(rows, axis=0))


def _cpu(window: Window) -> dict[str, Values]:
    ticks = window.rate("cpu.all")
    shares = {part: _ratio(window.rate(f"cpu.{part}"), ticks) for part in ("system", "iowait", "steal")}
    machine = _ratio(window.rate("cpu.busy"), ticks)
    own = _ratio(window.rate("cgroup.cpu_seconds"), window.level("cpu_cores"))
    periods = window.rate("cgroup.periods")
    return {
        "cpu_busy": machine if np.isnan(own).all() else own,
        "cpu_machine_busy": machine,
        "cpu_throttled": np.where(periods == 0, 0, _ratio(window.rate("cgroup.throttled"), periods)),
        **{f"cpu_{part}": share for part, share in shares.items()},
    }


def _disks(window: Window) -> dict[str, Values]:
    by_metric: dict[str, dict[str, Values]] = defaultdict(dict)
    for disk in window.members("disk.reads"):
        reads, writes = window.rate(f"disk.reads:{disk}"), window.rate(f"disk.writes:{disk}")
        by_metric["disk_read_iops"][disk] = reads
        by_metric["disk_write_iops"][disk] = writes
        by_metric["disk_read_bytes_per_s"][disk] = window.rate(f"disk.read_bytes:{disk}")
        by_metric["disk_write_bytes_per_s"][disk] = window.rate(f"disk.write_bytes:{disk}")
        by_metric["disk_wait_ms"][disk] = _ratio(window.rate(f"disk.wait_ms:{disk}"), reads + writes)
        by_metric["disk_queue"][disk] = window.rate(f"disk.queue_ms:{disk}") / 1000
        by_metric["disk_busy"][disk] = window.rate(f"disk.busy_ms:{disk}") / 1000
    found = {}
    for name, disks in by_metric.items():
        adds_up = name.endswith(("_iops", "_per_s"))
        found[name] = _sum(disks.values()) if adds_up else np.fmax.reduce(list(disks.values()))
        found |= {f"{name}:{disk}": values for disk, values in disks.items()}
    return found


def _threads(window: Window) -> dict[str, Values]:
    # Before Kafka 4.2 a combined node adds its controller's pool, which is all but idle, to the same meter.
    pools = np.where(np.isnan(window.level("controller")), 1, 2)
    shared = window.rate("handlers.idle_ns") / 1e9 - (pools - 1)
    found = {"handler_idle": _either(window.rate("handlers.broker_idle_ns") / 1e9, shared)}
    listeners = defaultdict(list)
    for thread in window.members("selector.idle_ns"):
        listeners[thread.rpartition(":")[0]].append(window.rate(f"selector.idle_ns:{thread}") / 1e9)
    if listeners:
        means = [_ratio(_sum(each), np.sum(~np.isnan(each), axis=0)) for each in listeners.values()]
        found["network_thread_idle"] = np.fmin.reduce(means)
    return found


def _collector(window: Window) -> dict[str, Values]:
    # The cycles of ZGC and Shenandoah run beside the broker; their pauses are counted apart.
    pausing = [name for name in window.members("gc.ms") if not name.endswith("Cycles")]
    paused_ms = _sum(window.rate(f"gc.ms:{name}") for name in pausing)
    pauses = _sum(window.rate(f"gc.count:{name}") for name in pausing)
    return {"gc_pause_share": paused_ms / 1000, "gc_pause_ms": _ratio(paused_ms, pauses)}


def _traffic(window: Window) -> dict[str, Values]:
    found = {
        name: _sum(window.rate(f"meter.{name}:{meter}") for meter in window.members(f"meter.{name}"))
        for name in beans.METERS
    }
    for request in names.REQUESTS:
        found[f"{request}_requests_per_s"] = window.rate(f"{request}.total.count")
        for phase in names.PHASES:
            timer = f"{request}.{phase}"
            found[f"{request}_{phase}_ms"] = _ratio(window.rate(f"{timer}.ms"), window.rate(f"{timer}.count"))
    # Kafka makes an error's meter when it first occurs, so with none the rate is zero.
    errors = [each for each in window.members("produce.replies") if each not in _HARMLESS]
    rates = (window.rate(f"produce.replies:{error}") for error in errors)
    found["refused_produces_per_s"] = _sum([0 * found["produce_requests_per_s"], *rates])
    return found
