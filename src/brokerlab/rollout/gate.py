"""Whether the changed brokers do worse than their own past, by more than the load explains."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from brokerlab.rollout import clients
from brokerlab.rollout.model import Figure, Verdict
from brokerlab.rollout.signals import (
    PARTS,
    SIGNALS,
    TRAFFIC,
    Readings,
    Series,
    Signal,
    level,
    parts_of,
    reading,
    scatter,
)

__all__ = [
    "PARTS", "SIGNALS", "TRAFFIC", "Bounds", "Readings", "Series", "Signal",
    "crept", "failures", "has_traffic", "judge", "level", "reading", "suspects_in",
]  # fmt: skip

_SPARE_SHRINKS = 2
_MOST_NOISE = 0.25  # of a figure: an unsteady one gets a wider limit, but never one that hides a doubling
_DESERTED = 0.1  # of its traffic, which a broker must keep even with no other to compare it with
# Other brokers excuse a rise up to this factor beyond what the load explains, and no more.
_EXCUSED_BY_UNCHANGED = 4.0
_EXCUSED_BY_CHANGED = 1.25

Suspects = set[tuple[str, str]]  # brokers, each with one of its figures


@dataclass(frozen=True)
class Bounds:
    tolerance: float
    latency_floor_ms: float
    min_requests: int
    early: bool = False  # for a part of a soak: only what a longer look could not excuse counts

    def floor(self, signal: Signal) -> float:
        return signal.floor * (self.latency_floor_ms if signal.is_latency else 1)

    def doubled(self) -> "Bounds":
        return Bounds(2 * self.tolerance, 2 * self.latency_floor_ms, self.min_requests, early=True)

    def limit(self, signal: Signal, expected: float, noise: float = 0) -> float:
        floor = self.floor(signal)
        margin = min(noise, max(floor, _MOST_NOISE * expected))
        return max(expected + floor, signal.full_at or expected * self.tolerance + margin)


def has_traffic(readings: Readings, node: str, bounds: Bounds) -> bool:
    return level(readings, node, "produce") is not None and readings[node].requests >= bounds.min_requests


def judge(
    before: Readings,
    after: Readings,
    changed: Collection[str],
    newest: Collection[str],
    bounds: Bounds,
    suspects: Suspects | None = None,
) -> Verdict:
    """`changed` are all the brokers that have the profile, and `newest` those that this wave gave it to.

    `before` is from just before this wave. With `suspects`, no other figure can fail.
    """
    pair = _Pair(before, after, bounds, suspects)
    unchanged = [node for node in before if node not in changed]
    # In the last wave none is unchanged. Those that passed earlier waves then show what the load has done.
    peers = unchanged or [node for node in before if node not in newest]
    excused = _EXCUSED_BY_UNCHANGED if unchanged else _EXCUSED_BY_CHANGED
    drifts = {name: pair.drift(signal, peers, excused) for name, signal in SIGNALS.items()}
    figures = [
        pair.rise(name, node, drifts[name], judged=signal.everywhere or node in changed)
        for name, signal in SIGNALS.items()
        for node in before
    ]
    figures += [pair.fall(name, node, peers) for name in TRAFFIC for node in before if node in changed]
    harms = [_sentence(figure) for figure in figures if figure.failed]
    harms += _shrinks(before, after, bounds) + _refusals(before, after, changed, bounds)
    if pair.is_long_enough:
        harms += clients.emptied_groups(before, after, newest, bounds.tolerance, throughout=bounds.early)
    if not bounds.early:
        harms += clients.lagging_groups(before, after, newest)
    shown = [
        each
        for each in figures
        if each.failed or (each.broker in newest and (each.before, each.after) != (None, None))
    ]
    if harms:
        return Verdict(outcome="failed", reasons=harms, figures=shown)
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
    return Verdict(
        outcome="unjudged" if len(quiet) == len(newest) else "passed", reasons=reasons, figures=shown
    )


def crept(
    first: Readings, now: Readings, changed: Collection[str], bounds: Bounds, suspects: Suspects | None = None
) -> Verdict:
    """Harm since before any change, which a fresh baseline would take for normal: late, or a little a wave.

    Hours may lie between the two, so a broker's own rise in load widens its limits.
    """
    unchanged = [node for node in first if node not in changed]
    pair = _Pair(first, now, bounds if unchanged else bounds.doubled(), suspects)
    figures = []
    for name, signal in SIGNALS.items():
        drift = max(1.0, pair.drift(signal, unchanged, _EXCUSED_BY_UNCHANGED))
        for node in first if signal.everywhere else [node for node in first if node in changed]:
            own = max(1.0, pair.load([node])) if signal.drifts_with else 1.0
            figures.append(pair.rise(name, node, drift * own))
    figures = [figure for figure in figures if figure.failed and figure.after is not None]
    harms = [*map(_sentence, figures), *clients.refused_connections(first, now, changed)]
    harms += clients.new_errors(first, now, changed)
    reasons = [f"Since before the rollout, {harm}" for harm in harms]
    return Verdict(outcome="failed" if harms else "passed", reasons=reasons, figures=figures)


def suspects_in(verdict: Verdict) -> Suspects:
    """Over many brokers, figures and waves, one will stray by chance. Harm is in the same one next time."""
    return {(each.broker, each.signal) for each in verdict.figures if each.failed}


def failures(before: Readings, after: Readings, bounds: Bounds, changed: Collection[str] = ()) -> list[str]:
    """Failed requests and refused clients, for which a cold broker is no excuse."""
    figures = (_Pair(before, after, bounds).rise("errors", node, 1.0) for node in before)
    harms = [_sentence(figure) for figure in figures if figure.failed and figure.after is not None]
    return harms + _refusals(before, after, changed, bounds.doubled())


@dataclass(frozen=True)
class _Pair:
    """Two windows, and the bounds between them."""

    before: Readings
    after: Readings
    bounds: Bounds
    suspects: Suspects | None = None

    @property
    def is_long_enough(self) -> bool:
        """For an absence to count: traffic that came in every part of the baseline would have come by now."""
        both = [node for node in self.before if node in self.after]
        long = all(self.after[node].seconds >= 2 * self.before[node].seconds / PARTS for node in both)
        return long or not self.bounds.early

    def rise(self, name: str, node: str, drift: float, judged: bool = True) -> Figure:
        signal = SIGNALS[name]
        old, new = level(self.before, node, name), level(self.after, node, name)
        figure = Figure(broker=node, signal=name, before=old, after=new)
        # Little traffic afterwards is no reason to look away: a slow broker is sent less.
        if old is None or not judged or not has_traffic(self.before, node, self.bounds):
            return figure
        noise = drift * scatter(self.before, node, name) + scatter(self.after, node, name)
        figure.limit = self.bounds.limit(signal, old * drift, noise)
        if new is not None:
            # A broker that is warming up may fill a pool for a while.
            self._judge(figure, new > figure.limit and not (self.bounds.early and signal.full_at))
        elif not signal.intermittent and len(parts_of(self.before, node, name)) == PARTS:
            some_left = self.bounds.early and parts_of(self.after, node, name)
            self._judge(figure, self.is_long_enough and not some_left)
        return figure

    def fall(self, name: str, node: str, peers: Sequence[str]) -> Figure:
        """Clients that are shut out, or have given up, leave no error: only their traffic goes."""
        old, new = _rates(self.before, node, name), _rates(self.after, node, name)
        figure = Figure(broker=node, signal=name, before=_mean(old), after=_mean(new))
        if not (old and new and all(old) and has_traffic(self.before, node, self.bounds)):
            return figure
        kept = list(self._kept(name, peers))
        least = TRAFFIC[name].least * min(1, median(kept)) if kept else min(TRAFFIC[name].least, _DESERTED)
        # From the baseline's quietest part, so that a burst in it is not expected again.
        figure.limit = min(old) * least / (2 if self.bounds.early else 1)
        self._judge(figure, self.is_long_enough and fmean(new) <= figure.limit)
        return figure

    def drift(self, signal: Signal, peers: Sequence[str], excused: float) -> float:
        """The factor by which the signal would have moved with no change."""
        if not signal.drifts_with:
            return 1.0
        name = signal.drifts_with
        # Keeps a ratio of two values near zero from meaning anything.
        small = self.bounds.floor(SIGNALS[name]) / 10 or 0.01
        pairs = [(level(self.before, node, name), level(self.after, node, name)) for node in peers]
        ratios = [(new + small) / (old + small) for old, new in pairs if old is not None and new is not None]
        if not ratios:
            # A client's retries are requests too, so with no broker to compare, only records are load.
            return max(1.0, median(list(self._kept("records_in", list(self.before))) or [1.0]))
        # A queue's wait grows faster than its load. A fall counts only as far as the load has fallen.
        load = self.load(peers)
        return min(max(median(ratios), min(1.0, load)), excused * max(1.0, load) ** 2)

    def load(self, nodes: Sequence[str]) -> float:
        """The factor by which these brokers' records or requests have grown, whichever is more."""
        requests = [
            self.after[node].requests / self.after[node].seconds / (old.requests / old.seconds)
            for node in nodes
            if node in self.after and (old := self.before[node]).requests
        ]
        kinds = (requests, list(self._kept("records_in", nodes)))
        return max((median(ratios) for ratios in kinds if ratios), default=1.0)

    def _judge(self, figure: Figure, beyond_limit: bool) -> None:
        suspected = self.suspects is None or (figure.broker, figure.signal) in self.suspects
        figure.failed = beyond_limit and suspected

    def _kept(self, name: str, nodes: Sequence[str]) -> Iterator[float]:
        for node in nodes:
            old, new = _mean(_rates(self.before, node, name)), _mean(_rates(self.after, node, name))
            if old and new is not None:
                yield new / old


def _rates(readings: Readings, node: str, name: str) -> list[float]:
    """Older journals have the records' mean, and no parts."""
    whole = readings[node].records_per_s if name == "records_in" and node in readings else None
    return parts_of(readings, node, name) or ([] if whole is None else [whole])


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def _sentence(figure: Figure) -> str:
    node, old, new, limit = figure.broker, figure.before, figure.after, figure.limit
    if traffic := TRAFFIC.get(figure.signal):
        fall = f"fell from {old:,.0f} to {new:,.0f} a second; the limit was {limit:,.0f}"
        return f"{node}: {traffic.label} {fall}."
    signal = SIGNALS[figure.signal]
    if new is None:
        return f"{node}: {signal.label} was {old:.3g} {signal.unit}, and can no longer be measured."
    return (
        f"{node}: {signal.label} rose from {old:.3g} to {new:.3g} {signal.unit}; the limit was {limit:.3g}."
    )


def _refusals(before: Readings, after: Readings, changed: Collection[str], bounds: Bounds) -> list[str]:
    return [
        *clients.refused_connections(before, after, changed),
        *clients.new_errors(before, after, changed),
        *clients.more_errors(before, after, changed, bounds.tolerance),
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


def _count(readings: Readings, node: str) -> int:
    return round(readings[node].requests) if node in readings else 0
