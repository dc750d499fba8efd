"""Logging to a file against logging to Kafka: one table by record size."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from brokerlab import formatting as fmt
from brokerlab.analysis.results import Result
from brokerlab.suite.model import Point, uses_kafka

_FILES = {
    "log4j": "Log4j 1 (reload4j)",
    "log4j2-sync": "Log4j 2, synchronous",
    "log4j2-async": "Log4j 2, asynchronous loggers",
}


@dataclass(frozen=True)
class LoggingTable:
    sizes: list[int]
    rows: dict[str, dict[int, Result]]
    top: dict[int, float]  # the highest mean at each size


def _row_name(point: Point) -> str:
    if point.driver in _FILES:
        return _FILES[point.driver]
    acks = point.producer.get("acks", "all").replace("-1", "all")
    replicas = fmt.count(point.replication_factor, "replica")
    return f"Kafka, {fmt.count(point.partitions, 'partition')}, {replicas}, acks {acks}"


def build(results: Sequence[Result]) -> LoggingTable | None:
    """None unless the run logs to a file, and each of its points has a cell to itself."""
    if all(uses_kafka(result.point) for result in results):
        return None
    rows: dict[str, dict[int, Result]] = defaultdict(dict)
    top: dict[int, float] = defaultdict(float)
    for result in results:
        size = result.point.record_size
        if rows[_row_name(result.point)].setdefault(size, result) is not result:
            return None
        top[size] = max(top[size], result.measured.rate.mean if result.measured else 0)
    return LoggingTable(sorted(top), dict(rows), dict(top))
