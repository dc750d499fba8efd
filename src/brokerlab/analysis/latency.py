"""The latency of a point, over its repeats."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import stdev

from brokerlab.results import histogram
from brokerlab.results.model import Latency

# Where the distribution's curve is sampled, in nines: 1 is the 90th percentile, 2 the 99th.
CURVE_NINES = (0.30103, 0.45, 0.6, 0.8, 1.0, 1.30103, 1.6, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0)


@dataclass(frozen=True)
class Latencies:
    """Percentiles in ms, of every record of every repeat together."""

    origin: str
    percentiles: dict[str, float]
    p99_by_repeat: list[float]
    # False if a tool printed its own percentiles: those cannot be merged, so these are the worst repeat's.
    merged: bool
    curve: list[float] = field(default_factory=list)  # at CURVE_NINES, as far as there are records
    clock_error_us: float = 0.0


def log_spread(values_ms: Sequence[float]) -> float | None:
    """The standard deviation of the logarithms, as noise in a latency is proportional to it."""
    return stdev(math.log(max(value, 1e-3)) for value in values_ms) if len(values_ms) > 1 else None


def summarise(repeats: Sequence[Latency | None]) -> Latencies | None:
    """None if no repeat timed a record."""
    timed = [latency for latency in repeats if latency]
    parts = [histogram.merge(map(histogram.decode, latency.histograms)) for latency in timed]
    if parts := [part for part in parts if part.total]:
        whole = histogram.merge(parts)
        total = whole.total
        return Latencies(
            origin=timed[0].origin,
            percentiles=whole.percentiles_ms(),
            p99_by_repeat=[part.quantiles_ms([0.99])[0] for part in parts],
            merged=True,
            curve=whole.quantiles_ms([1 - 10**-nines for nines in CURVE_NINES if 10**nines <= total]),
            clock_error_us=max(latency.clock_error_us for latency in timed),
        )
    if not (printed := [latency.reported_ms for latency in timed if latency.reported_ms]):
        return None
    columns = {name: [each[name] for each in printed if name in each] for name in histogram.PERCENTILES}
    worst = {name: max(values) for name, values in columns.items() if values}
    return Latencies(timed[0].origin, worst, columns["p99"], merged=False)
