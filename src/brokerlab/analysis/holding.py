"""Whether a cluster held an offered rate."""

from statistics import median

from brokerlab.analysis.figures import records_per_s, set_rate
from brokerlab.results.histogram import percentiles_ms
from brokerlab.results.model import Measurement
from brokerlab.suite.model import Point

# A backlog that grew by less than this much of the load is the jitter of single requests.
JITTER_SECONDS = 0.1

# A backlog is growing if it gains this share of the load, and more than the jitter at a window's edges.
_SHORTFALL = 0.01


def holds(point: Point, measurement: Measurement) -> tuple[bool, str]:
    """Whether the cluster kept up with the offered rate inside the point's `slo`, and a sentence on why."""
    fault = failed_records(measurement) or _behind(point, measurement) or _too_slow(point, measurement)
    return (
        (False, fault) if fault else (True, "It kept up, within the bound." if point.slo else "It kept up.")
    )


def carried_rate(point: Point, measurement: Measurement) -> float:
    """Records per second that went all the way: to every group, if there are consumers."""
    produced = records_per_s(measurement.produced)
    if measurement.consumed is None:
        return produced
    return min(produced, records_per_s(measurement.consumed) / point.consumer_groups)


def failed_records(measurement: Measurement) -> str | None:
    return f"{measurement.errors:,} records failed." if measurement.errors else None


def _behind(point: Point, measurement: Measurement) -> str | None:
    offered = measurement.offered_rate or set_rate(point)
    if offered is None:
        return None

    def slack(seconds: float) -> float:
        return offered * max(_SHORTFALL * seconds, JITTER_SECONDS) + 1

    window = measurement.produced.seconds if measurement.produced else measurement.window_seconds
    produced = records_per_s(measurement.produced)
    if (offered - produced) * window > slack(window):
        return f"Only {produced:,.0f} of {offered:,.0f} records/s were acknowledged."
    if third := len(lag := measurement.lag) // 3:
        first, last = median(lag[:third]), median(lag[-third:])
        if last - first > slack(len(lag) - third):
            return f"The consumers' lag grew from {first:,.0f} to {last:,.0f} records."
    elif (offered - (carried := carried_rate(point, measurement))) * window > 2 * slack(window):
        return f"Only {carried:,.0f} of {offered:,.0f} records/s were consumed."
    return None


def _too_slow(point: Point, measurement: Measurement) -> str | None:
    if not point.slo:
        return None
    latency = measurement.end_to_end_latency if point.consumers else measurement.produce_latency
    measured = {} if latency is None else latency.reported_ms
    if latency and latency.histograms:
        measured = percentiles_ms(latency.histograms)
    for percentile, bound in point.slo.items():
        if (milliseconds := measured.get(percentile)) is None:
            return f"No {percentile} latency was measured, so its bound cannot be shown to hold."
        if milliseconds > bound * 1000:
            return (
                f"The {percentile} latency was {milliseconds:,.1f} ms, over the bound of {bound * 1000:g} ms."
            )
    return None
