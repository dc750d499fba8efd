"""Made-up trials whose latencies are given exactly."""

from brokerlab.results.model import Latency, Settling, Stage
from brokerlab.suite.model import Point
from tests.support import runs


def point(name="base", bound_ms=50, **fields):
    usual = {"id": f"{name}/1", "sweep": name, "rate": 500, "slo": {"p99": bound_ms / 1000}}
    return Point(**usual | fields)


def latency(counts, origin="due", **fields):
    """From a count of records for each latency in ms."""
    found = runs.encoded((round(milliseconds * 1000), count) for milliseconds, count in counts.items())
    return Latency(origin=origin, histograms=[found], **fields)


def tail(p99_ms, origin="due", **fields):
    """10,000 records, of which the slowest tenth take `p99_ms`."""
    return latency({min(1, p99_ms / 2): 9000, p99_ms: 1000}, origin, **fields)


def trials(of, p99s, rate=None, **fields):
    rate = rate or (500 if isinstance(of.rate, str) else of.rate)
    origin = "send" if of.rate == "max" else "due"
    key = "end_to_end_latency" if of.consumers else "produce_latency"
    return [runs.trial(of, n, rate, **{key: tail(p99, origin)} | fields) for n, p99 in enumerate(p99s)]


def write(path, points, found, **fields):
    """A run that scheduled every repeat, and settled first."""
    scheduled = [(each.id, n) for each in points if not each.skipped for n in range(each.repeats)]
    stage = Stage(trials=scheduled, settling=[Settling(seconds=84)])
    return runs.write(path, points, found, **{"stages": [stage]} | fields)
