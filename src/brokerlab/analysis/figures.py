"""The figures of one trial."""

from brokerlab.results import histogram
from brokerlab.results.model import Flow, Latency, Measurement
from brokerlab.suite.model import Point

# A trial within this share of its set rate held it.
RATE_TOLERANCE = 0.02


def main_flow(point: Point, measurement: Measurement) -> Flow | None:
    """The records that the point's throughput counts: those read in `consume`, else those acknowledged."""
    return measurement.consumed if point.mode == "consume" else measurement.produced


def main_latency(measurement: Measurement) -> Latency | None:
    """End to end where that was measured, else until the acknowledgement."""
    for latency in (measurement.end_to_end_latency, measurement.produce_latency):
        if latency and (latency.histograms or latency.reported_ms):
            return latency
    return None


def records_per_s(flow: Flow | None) -> float:
    return flow.records / flow.seconds if flow and flow.seconds > 0 else 0.0


def mb_per_s(flow: Flow | None) -> float:
    return flow.bytes / flow.seconds / 1e6 if flow and flow.seconds > 0 else 0.0


def set_rate(point: Point) -> float | None:
    """The rate that the suite set, unless it is `max` or `search`."""
    return None if isinstance(point.rate, str) else point.rate


def held_rate(point: Point, measurement: Measurement) -> bool:
    """Was the trial offered a rate, and did it reach it?"""
    offered = measurement.offered_rate or set_rate(point)
    reached = records_per_s(measurement.produced or measurement.consumed)
    return bool(offered and reached >= offered * (1 - RATE_TOLERANCE))


def headline(point: Point, measurement: Measurement) -> float:
    """The figure that early stopping watches: records a second, or at a set rate the p99 in ms.

    At a set rate the throughput is the same every time, and the latency is what the point is run for.
    """
    latency = main_latency(measurement)
    if set_rate(point) is not None and latency:
        p99 = (histogram.percentiles_ms(latency.histograms) or latency.reported_ms).get("p99")
        if p99 is not None:
            return p99
    return records_per_s(main_flow(point, measurement))
