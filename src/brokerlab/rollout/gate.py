"""Whether the changed brokers do worse than their own past, by more than the unchanged ones do."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean, median

from brokerlab.rollout.model import Reading, Verdict

Series = Mapping[str, Sequence[float | None]]
Readings = Mapping[str, Reading]

# A window is cut into parts, and their median counts. One spike then fails nothing; a lasting change does.
PARTS = 5
_OWN_PHASES = ("queue", "local", "response_queue", "send")
_SPARE_SHRINKS = 2
_DESERTED = 0.1  # of the records that a broker could expect


@dataclass(frozen=True)
class Signal:
    label: str
    unit: str
    floor: float  # a smaller rise is never a failure; for a latency, in units of `Bounds.latency_floor_ms`
    is_latency: bool = False
    drifts_with: str | None = None  # the unchanged brokers' signal that shows what the load alone has done
    everywhere: bool = False  # a changed broker can worsen it on the others too


SIGNALS = {
    "produce": Signal("produce time in the broker", "ms", 1, True, "produce"),
    # A slow follower shows only here, on its leaders. So their rise is the harm, and is no excuse for it.
    "produce_total": Signal("produce time with replication", "ms", 3, True, "produce", everywhere=True),
    "fetch": Signal("fetch time in the broker", "ms", 1, True, "fetch"),
    "errors": Signal("failed requests", "%", 1, everywhere=True),
    "gc": Signal("time in GC pauses", "%", 3, drifts_with="gc"),
    "disk": Signal("disk wait", "ms", 3, True, "disk"),
}


@dataclass(frozen=True)
class Bounds:
    tolerance: float
    latency_floor_ms: float
    min_requests: int

    def floor(self, signal: Signal) -> float:
        return signal.floor * (self.latency_floor_ms if signal.is_latency else 1)

    def doubled(self) -> "Bounds":
        return Bounds(2 * self.tolerance, 2 * self.latency_floor_ms, self.min_requests)


def reading(series: Series, seconds: float) -> Reading:
    """From a probe's values for each second."""
    length = max(map(len, series.values()), default=0)

    def values(name: str) -> list[float | None]:
        return [*series.get(name, ()), *[None] * length][:length]

    def total(*names: str) -> list[float | None]:
        rows = zip(*map(values, names), strict=True)
        return [sum(filter(None, row)) if any(each is not None for each in row) else None for row in rows]

    produces, fetches = values("produce_requests_per_s"), values("fetch_requests_per_s")
    requests = total("produce_requests_per_s", "fetch_requests_per_s")
    # Kafka's count of failed requests leaves out the faults that it expects, such as a record too large.
    failed = zip(total("failed_requests_per_s", "refused_produces_per_s"), requests, strict=True)
    records = [each for each in values("records_in_per_s") if each is not None]
    paused = [None if share is None else 100 * share for share in values("gc_pause_share")]
    signals = {
        "produce": _parts(total(*(f"produce_{phase}_ms" for phase in _OWN_PHASES)), produces),
        "produce_total": _parts(values("produce_total_ms"), produces),
        "fetch": _parts(total(*(f"fetch_{phase}_ms" for phase in _OWN_PHASES)), fetches),
        "errors": _parts([100 * (bad or 0) / count if count else None for bad, count in failed], requests),
        "gc": _parts(paused, [1.0] * length),
        "disk": _parts(values("disk_wait_ms"), total("disk_read_iops", "disk_write_iops")),
    }
    return Reading(
        seconds=seconds,
        requests=sum(filter(None, produces)),
        records_per_s=mean(records) if records else None,
        isr_shrinks=sum(filter(None, values("isr_shrinks_per_s"))),
        signals=signals,
    )


def level(readings: Readings, node: str, signal: str) -> float | None:
    """None unless most parts of the window have a value."""
    parts = readings[node].signals.get(signal, []) if node in readings else []
    return median(parts) if len(parts) > PARTS // 2 else None


def has_traffic(readings: Readings, node: str, bounds: Bounds) -> bool:
    return level(readings, node, "produce") is not None and readings[node].requests >= bounds.min_requests


def judge(
    before: Readings, after: Readings, changed: Collection[str], newest: Collection[str], bounds: Bounds
) -> Verdict:
    """`changed` are all the brokers that have the profile, and `newest` those that this wave gave it to."""
    # In the last wave none is unchanged. Those that passed earlier waves then show what the load has done.
    peers = [node for node in before if node not in changed] or [
        node for node in before if node not in newest
    ]
    harms = [
        harm
        for name, signal in SIGNALS.items()
        for harm in _rises(name, before, after, before if signal.everywhere else changed, peers, bounds)
    ]
    harms += _shrinks(before, after, bounds) + _deserted(before, after, changed, peers, bounds)
    if harms:
        return Verdict(outcome="failed", reasons=harms)
    quiet = [
        node
        for node in newest
        if not (has_traffic(before, node, bounds) and has_traffic(after, node, bounds))
    ]
    reasons = [
        f"{node} had too little traffic to judge: {_count(before, node)} produce requests before and "
        f"{_count(after, node)} after, where it takes {bounds.min_requests}, spread over the soak."
        for node in quiet
    ]
    return Verdict(outcome="unjudged" if len(quiet) == len(newest) else "passed", reasons=reasons)


def failures(before: Readings, after: Readings, bounds: Bounds) -> list[str]:
    """A rise in failed requests, for which a cold broker is no excuse."""
    return _rises("errors", before, after, before, [], bounds)


def _rises(
    name: str, before: Readings, after: Readings, nodes: Collection[str], peers: Sequence[str], bounds: Bounds
) -> list[str]:
    signal, found = SIGNALS[name], []
    drift = _drift(signal.drifts_with, before, after, peers, bounds) if signal.drifts_with else 1.0
    for node in nodes:
        old, new = level(before, node, name), level(after, node, name)
        # Little traffic afterwards is no reason to look away: a slow broker is sent less.
        if old is None or new is None or not has_traffic(before, node, bounds):
            continue
        limit = old * drift * bounds.tolerance + bounds.floor(signal)
        if new > limit:
            found.append(
                f"{node}: {signal.label} rose from {old:.3g} to {new:.3g} {signal.unit}; "
                f"the limit was {limit:.3g}."
            )
    return found


def _drift(name: str, before: Readings, after: Readings, peers: Sequence[str], bounds: Bounds) -> float:
    # Keeps a ratio of two values near zero from meaning anything.
    small = bounds.floor(SIGNALS[name]) / 10 or 0.01
    pairs = [(level(before, node, name), level(after, node, name)) for node in peers]
    ratios = [(new + small) / (old + small) for old, new in pairs if old is not None and new is not None]
    return max(1.0, median(ratios)) if ratios else 1.0


def _deserted(
    before: Readings, after: Readings, changed: Collection[str], peers: Sequence[str], bounds: Bounds
) -> list[str]:
    """Brokers that have lost their writes while the others kept theirs. Clients shut out leave no error."""
    rates = {
        node: (old, new)
        for node in before
        if node in after and has_traffic(before, node, bounds)
        if (old := before[node].records_per_s) and (new := after[node].records_per_s) is not None
    }
    kept = [new / old for node, (old, new) in rates.items() if node in peers]
    if not kept or not any(has_traffic(after, node, bounds) for node in peers):
        return []
    return [
        f"{node}: the records that it takes fell from {old:.0f} to {new:.0f} a second, while the other "
        f"brokers kept {median(kept):.0%} of theirs."
        for node, (old, new) in rates.items()
        if node in changed and new < _DESERTED * old * min(1, median(kept))
    ]


def _shrinks(before: Readings, after: Readings, bounds: Bounds) -> list[str]:
    """Over the whole cluster, since a leader counts them and not the follower that fell behind."""
    usual = sum(
        each.isr_shrinks / each.seconds * after[node].seconds
        for node, each in before.items()
        if node in after
    )
    seen = sum(each.isr_shrinks for each in after.values())
    if round(seen) > usual * bounds.tolerance + _SPARE_SHRINKS:
        return [f"In-sync sets shrank {seen:.0f} times, against {usual:.0f} in as long before."]
    return []


def _parts(values: Sequence[float | None], weights: Sequence[float | None]) -> list[float]:
    means = []
    for part in range(PARTS):
        span = slice(len(values) * part // PARTS, len(values) * (part + 1) // PARTS)
        pairs = [(v, w) for v, w in zip(values[span], weights[span], strict=True) if v is not None and w]
        if pairs:
            means.append(round(sum(v * w for v, w in pairs) / sum(w for _, w in pairs), 4))
    return means


def _count(readings: Readings, node: str) -> int:
    return round(readings[node].requests) if node in readings else 0
