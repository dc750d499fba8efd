"""A point of several workloads, which run at once."""

import math
from collections.abc import Mapping
from typing import Any

from brokerlab.suite import rates
from brokerlab.suite.model import Point

# What all workloads of a trial have in common. Any other setting is each one's own.
SHARED = (
    *("id", "sweep", "varied", "skipped", "ramp", "exploratory"),
    *("load_factor", "warmup", "duration", "repeats", "precision", "client_jvm", "client_version"),
    *("profile", "broker", "jvm", "kernel", "disk", "zookeeper", "kafka_version"),
)


def parts(point: Point) -> list[Point]:
    """Its workloads; a plain point is its own one."""
    return list(point.workloads.values()) or [point]


def combine(shared: Point, workloads: Mapping[str, Point]) -> Point:
    """The point that runs `workloads` with the SHARED settings of `shared`.

    Its own load is only their total, for display and for rough sizes. Whatever must be exact goes by `parts`.
    """
    common = {key: getattr(shared, key) for key in SHARED}
    own = {name: each.model_copy(update=common) for name, each in workloads.items()}
    every = list(own.values())
    writing = [each for each in every if each.mode != "consume"]
    counted = writing or every
    means = [None if isinstance(e.rate, str) else e.rate * rates.mean_times(e) for e in counted]
    weights = [mean or 1.0 for mean in means] if all(means) else [1.0] * len(counted)
    topics, consumers = sum(e.topics for e in every), sum(e.consumers * e.consumer_groups for e in every)
    totals: dict[str, Any] = {
        "mode": "consume" if not writing else "end_to_end" if consumers else "produce",
        "driver": "wire" if all(each.driver == "wire" for each in every) else "java",
        "topics": topics,
        "partitions": math.ceil(sum(each.topics * each.partitions for each in every) / topics),
        "replication_factor": max(each.replication_factor for each in every),
        "record_size": round(
            sum(each.record_size * weight for each, weight in zip(counted, weights, strict=True))
            / sum(weights)
        ),
        "producers": sum(each.producers for each in writing if isinstance(each.producers, int)) or 1,
        "consumers": consumers,
        "backlog": sum(each.backlog for each in every),
        "cache": "cold" if any(each.cache == "cold" for each in every) else "warm",
        "rate": sum(weights) if all(means) else "max",
    }
    return Point(**common, **totals, workloads=own)


def changed(point: Point, **changes: Any) -> Point:
    """`point` with other settings, in each of its workloads too."""
    if not point.workloads:
        return point.model_copy(update=changes)
    own = {name: each.model_copy(update=changes) for name, each in point.workloads.items()}
    return combine(point.model_copy(update=changes), own)


def at_factor(point: Point, factor: float) -> Point:
    """`point` with every set rate at `factor` times what the suite typed."""
    by = factor / (1.0 if point.load_factor == "search" else point.load_factor)

    def scaled(each: Point) -> Point:
        rate = each.rate if isinstance(each.rate, str) else each.rate * by
        return each.model_copy(update={"rate": rate, "load_factor": factor})

    if not point.workloads:
        return scaled(point)
    return combine(scaled(point), {name: scaled(each) for name, each in point.workloads.items()})


def steady(point: Point) -> Point:
    """`point` at an even pace, its patterns' mean, with consumers that neither start late nor restart."""
    if point.workloads:
        return combine(point, {name: steady(each) for name, each in point.workloads.items()})
    rate = point.rate if isinstance(point.rate, str) else point.rate * rates.mean_times(point)
    plain = {"rate_pattern": (), "arrivals": "even", "consumer_delay": 0.0, "consumer_restart_every": None}
    return point.model_copy(update=plain | {"rate": rate})


def replays(point: Point) -> bool:
    """Whether its consumers start behind."""
    return bool(point.backlog or point.consumer_delay)
