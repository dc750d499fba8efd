"""The figures that the gate judges, and how they come from a broker's values for each second."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mean, median

import numpy as np

from brokerlab.rollout.model import Reading

Series = Mapping[str, Sequence[float | None]]
Readings = Mapping[str, Reading]

# A window is cut into parts, and their median counts. One spike then fails nothing; a lasting change does.
PARTS = 5
_OWN_PHASES = ("queue", "local", "response_queue", "send")


@dataclass(frozen=True)
class Signal:
    label: str
    unit: str
    floor: float  # a smaller rise is never a failure; for a latency, in units of `Bounds.latency_floor_ms`
    is_latency: bool = False
    drifts_with: str | None = None  # the unchanged brokers' signal that shows what the load alone has done
    everywhere: bool = False  # a changed broker can worsen it on the others too
    full_at: float | None = None  # for a share of a resource: it may rise to this, whatever it was
    intermittent: bool = False  # a healthy broker may have no value for it


@dataclass(frozen=True)
class Traffic:
    label: str
    unit: str
    least: float  # the share of it that a changed broker must keep


SIGNALS = {
    "produce": Signal("produce time in the broker", "ms", 1, True, "produce"),
    # A slow follower shows only here, on its leaders. So their rise is the harm, and is no excuse for it.
    "produce_total": Signal("produce time with replication", "ms", 3, True, "produce", everywhere=True),
    "fetch": Signal("fetch time in the broker", "ms", 1, True, "fetch"),
    "errors": Signal("failed requests", "%", 1, everywhere=True),
    "gc": Signal("time in GC pauses", "%", 3, drifts_with="gc"),
    "disk": Signal("disk wait", "ms", 3, True, "disk", intermittent=True),
    "produce_p99": Signal("p99 of produce time", "ms", 10, True, "produce", True, intermittent=True),
    "fetch_p99": Signal("p99 of fetch time in the log", "ms", 10, True, "fetch_p99", intermittent=True),
    # Kafka times a request from when it is read, so only a client sees the wait for a paused broker.
    "round_trip": Signal("p99 of a client's round trip", "ms", 10, True, "round_trip"),
    "probe": Signal("p99 of the probe's writes", "ms", 10, True, "produce", everywhere=True),
    "handlers": Signal("use of the handler threads", "%", 25, drifts_with="handlers", full_at=80),
    "network": Signal("use of the network threads", "%", 25, drifts_with="network", full_at=80),
    "heap": Signal("heap in use after collections", "%", 5, full_at=85),
}
TRAFFIC = {
    "records_in": Traffic("records in", "1/s", 0.5),
    "bytes_in": Traffic("bytes in", "bytes/s", 0.5),
    # A broker that begins to compress sends a fraction of the bytes, and its consumers miss nothing.
    "bytes_out": Traffic("bytes out to consumers", "bytes/s", 0.05),
}


def reading(series: Series, seconds: float) -> Reading:
    """From a probe's values for each second."""
    length = max(map(len, series.values()), default=0)
    evenly = [1.0] * length

    def values(name: str) -> list[float | None]:
        return [*series.get(name, ()), *[None] * length][:length]

    def total(*names: str) -> list[float | None]:
        rows = zip(*map(values, names), strict=True)
        return [sum(filter(None, row)) if any(each is not None for each in row) else None for row in rows]

    def percent(name: str, rest: bool = False) -> list[float | None]:
        return [None if share is None else 100 * (1 - share if rest else share) for share in values(name)]

    produces, fetches = values("produce_requests_per_s"), values("fetch_requests_per_s")
    requests = total("produce_requests_per_s", "fetch_requests_per_s")
    # Kafka's count of failed requests leaves out the faults that it expects, such as a record too large.
    # Those are a share of the produce requests alone: a crowd of fetches must not dilute them.
    rows = zip(
        values("failed_requests_per_s"), requests, values("refused_produces_per_s"), produces, strict=True
    )
    failed = [
        100 * ((bad or 0) / count + ((refused or 0) / writes if writes else 0)) if count else None
        for bad, count, refused, writes in rows
    ]
    records = [each for each in values("records_in_per_s") if each is not None]
    heap = percent("heap_share")
    heaps = [[each for each in heap[span] if each is not None] for span in _spans(length)]
    signals = {
        "produce": _parts(total(*(f"produce_{phase}_ms" for phase in _OWN_PHASES)), produces),
        "produce_total": _parts(values("produce_total_ms"), produces),
        "fetch": _parts(total(*(f"fetch_{phase}_ms" for phase in _OWN_PHASES)), fetches),
        "errors": _parts(failed, requests),
        "gc": _parts(percent("gc_pause_share"), evenly),
        "disk": _parts(values("disk_wait_ms"), total("disk_read_iops", "disk_write_iops")),
        "produce_p99": _parts(values("produce_p99_ms"), produces),
        "fetch_p99": _parts(values("fetch_local_p99_ms"), fetches),
        "handlers": _parts(percent("handler_idle", rest=True), evenly),
        "network": _parts(percent("network_thread_idle", rest=True), evenly),
        "heap": [round(min(part), 4) for part in heaps if part],
        **{name: _parts(values(f"{name}_per_s"), evenly) for name in TRAFFIC},
    }
    return Reading(
        seconds=seconds,
        requests=sum(filter(None, produces)),
        records_per_s=mean(records) if records else None,
        isr_shrinks=sum(filter(None, values("isr_shrinks_per_s"))),
        signals=signals,
    )


def tails(timings: Sequence[tuple[float, float]], seconds: float, interval_ms: float = 0) -> list[float]:
    """The p99 of each part, from each request's second in the window and its milliseconds.

    With `interval_ms`, a request was sent that often but only once the last had its answer. Those that a
    stall held back are then counted too, with the wait that they would have had.
    """
    parts: list[list[float]] = [[] for _ in range(PARTS)]
    for second, took in timings:
        if 0 <= second < seconds:
            held_back = np.arange(took - interval_ms, 0, -interval_ms) if interval_ms else ()
            parts[int(second / seconds * PARTS)] += [took, *held_back]
    return [round(float(np.percentile(part, 99)), 4) for part in parts if part]


def parts_of(readings: Readings, node: str, signal: str) -> list[float]:
    return readings[node].signals.get(signal, []) if node in readings else []


def level(readings: Readings, node: str, signal: str) -> float | None:
    """None unless most parts of the window have a value."""
    parts = parts_of(readings, node, signal)
    return median(parts) if len(parts) > PARTS // 2 else None


def scatter(readings: Readings, node: str, signal: str) -> float:
    """How far the parts lie from their median, on average."""
    parts = parts_of(readings, node, signal)
    middle = median(parts or [0])
    return sum(abs(part - middle) for part in parts) / PARTS


def _spans(length: int) -> list[slice]:
    return [slice(length * part // PARTS, length * (part + 1) // PARTS) for part in range(PARTS)]


def _parts(values: Sequence[float | None], weights: Sequence[float | None]) -> list[float]:
    means = []
    for span in _spans(len(values)):
        pairs = [(v, w) for v, w in zip(values[span], weights[span], strict=True) if v is not None and w]
        if pairs:
            means.append(round(sum(v * w for v, w in pairs) / sum(w for _, w in pairs), 4))
    return means
