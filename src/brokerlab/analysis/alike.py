"""Which points' figures are alike enough to share their noise."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from brokerlab.analysis import loads, pooling
from brokerlab.analysis.pooling import Fitted, Sample
from brokerlab.results.model import Measurement
from brokerlab.suite.model import Point


def rate_kind(point: Point, repeats: Sequence[Measurement]) -> Hashable:
    """A rate that was set and held is the suite's own number, and has no noise to share."""
    return point.id if _pace(point, repeats) == "held" else _work(point, repeats)


def latency_kind(point: Point, repeats: Sequence[Measurement], origin: str, end_to_end: bool) -> Hashable:
    return _work(point, repeats), origin, end_to_end


def fit(samples: Iterable[tuple[str, Hashable, Sample]]) -> dict[str, Fitted]:
    """Each point's figure, from its id, its kind and its trials."""
    kinds: dict[Hashable, dict[str, Sample]] = defaultdict(dict)
    for point, kind, sample in samples:
        kinds[kind][point] = sample
    found: dict[str, Fitted] = {}
    for members in kinds.values():
        found.update(zip(members, pooling.fit(list(members.values())), strict=True))
    return found


def _work(point: Point, repeats: Sequence[Measurement]) -> Hashable:
    if point.exploratory:
        return point.id
    # A longer trial averages more of the noise away.
    kind = point.producers == "search", point.mode, point.driver, point.duration, frozenset(point.workloads)
    return _pace(point, repeats), *kind


def _pace(point: Point, repeats: Sequence[Measurement]) -> str:
    if point.load_factor == "search":
        return "load factor"
    if isinstance(point.rate, str):
        return point.rate
    return "short" if any(loads.fell_short(point, each) for each in repeats) else "held"
