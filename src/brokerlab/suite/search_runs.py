"""How long the runs of a search last."""

from brokerlab.suite.model import Point

# Kafka judges a quota over 11 seconds, and lets a client spend all of that at once. A window that sees less
# than a whole cycle of burst and silence would pass a rate that the broker cannot keep up. The warm-up lets
# the previous run's usage age.
_SHORTEST = {"warmup": 5.0, "duration": 12.0}


def probe(point: Point) -> Point:
    """`point`, lengthened if a search for a rate needs that."""
    if point.rate != "search":
        return point
    return point.model_copy(update={key: max(getattr(point, key), least) for key, least in _SHORTEST.items()})


def hold(point: Point) -> Point:
    """The longer run that confirms what the probes found."""
    return point.model_copy(update={"duration": 2 * (point.duration or 0)})
