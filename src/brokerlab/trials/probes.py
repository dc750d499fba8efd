"""How long the runs of a search last."""

from brokerlab.suite.model import Point

# Kafka judges a quota over 11 seconds, and lets a fresh client spend all of that at once. A shorter run would
# hold a rate that the broker cannot keep up.
_SHORTEST_RATE_PROBE_S = 15.0


def probe(point: Point) -> Point:
    """`point`, with its warm-up lengthened if a search for a rate needs that."""
    if point.rate != "search":
        return point
    return point.model_copy(
        update={"warmup": max(point.warmup, _SHORTEST_RATE_PROBE_S - (point.duration or 0))}
    )


def hold(point: Point) -> Point:
    """The longer run that confirms what the probes found."""
    return point.model_copy(update={"duration": 2 * (point.duration or 0)})
