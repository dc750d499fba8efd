"""What a record takes in the log and on the wire: its value, its key and Kafka's framing, compressed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from brokerlab.analysis import figures, stats
from brokerlab.analysis.ranges import Range, around
from brokerlab.analysis.usage import Usage
from brokerlab.results.model import Measurement
from brokerlab.suite import payloads
from brokerlab.suite.model import Point

BATCH_HEADER = 61
_KEY = 8  # the agent's keys are longs, and its records have no headers
# The meters count every topic. Unless their records are these shares of the point's, they are of other work.
_FEWEST, _MOST = 0.5, 1.25
# A client reports the mean of its batches' ratios, which is not quite the ratio of all its bytes.
_RATIO_ERROR = 1.05
# For a figure from one repeat. It is a ratio of two meters that are read together, so it varies little.
_METER_ERROR = 1.02


@dataclass(frozen=True)
class RecordBytes:
    low: float
    high: float
    basis: Literal["measured", "calculated"]
    how: str


def metered(usage: Usage, records_per_s: float) -> float | None:
    """Kafka marks BytesInPerSec with the size of the whole batches that a leader is sent, in any topic."""
    both = [each for each in usage.hosts.values() if "bytes_in_per_s" in each and "records_in_per_s" in each]
    records = sum(each["records_in_per_s"] for each in both)
    if not _FEWEST * records_per_s < records <= _MOST * records_per_s:
        return None
    return sum(each["bytes_in_per_s"] for each in both) / records or None


def sent(point: Point, size: float, trials: Sequence[tuple[Measurement, Usage]]) -> RecordBytes:
    """As the producers send it. The brokers' meters say, or else the record format does."""
    found = [each for seen, usage in trials if (each := metered(usage, figures.records_per_s(seen.produced)))]
    if not found:
        return calculated(point, size, [seen for seen, _ in trials], "The run has no broker metrics for it")
    spread = Range(found[0] / _METER_ERROR, found[0] * _METER_ERROR)
    if len(found) > 1:
        spread = around(stats.estimate(found))
    return RecordBytes(spread.low, spread.top, "measured", "From the brokers' bytes and records in.")


def calculated(point: Point, size: float, repeats: Sequence[Measurement], why: str) -> RecordBytes:
    plain = uncompressed(point, size, repeats)
    how = f"{why}, so it is worked out from the record format, with keys and batch headers."
    if payloads.codec(point) == "none":
        return RecordBytes(plain.low, plain.top, "calculated", how)
    if ratio := figures.mean(each.compression_ratio for each in repeats):
        return RecordBytes(
            plain.low / ratio / _RATIO_ERROR, plain.top / ratio * _RATIO_ERROR, "calculated", how
        )
    return RecordBytes(0, plain.top, "calculated", f"{how} The driver did not report its compression.")


def uncompressed(point: Point, size: float, repeats: Sequence[Measurement]) -> Range:
    """From full batches to the smallest that the linger allows."""
    producer = repeats[0].settings.get("producer", {}) | point.producer
    smallest = framed(point, size)
    batch = _number(producer.get("batch.size"), payloads.DEFAULT_BATCH)
    fit = max(1, (batch - BATCH_HEADER) // (smallest + 4))
    partitions = point.topics * point.partitions
    producers = max(1, *(each.producers for each in repeats)) * point.threads
    rate = min(figures.records_per_s(each.produced) for each in repeats)
    lingering = rate * _number(producer.get("linger.ms"), 0) / 1000 / producers
    # A batch that fills or has lingered takes the other partitions' batches along, however small.
    batches = min(1, partitions * (1 / fit + (1 / lingering if lingering else 1)))
    # Within a batch, the offset and the time from its first record each grow by up to two bytes.
    largest = smallest + min(BATCH_HEADER * batches + 4, BATCH_HEADER)
    return Range(smallest, largest)


def framed(point: Point, size: float) -> float:
    """The first record of a batch, in version 2 of Kafka's format."""
    key = 0 if point.keys == "none" else _KEY
    # A byte each: attributes, time, offset, the key's length and the number of headers.
    body = 5 + key + _varint(size) + size
    return _varint(body) + body


def _varint(value: float) -> int:
    """Seven bits to a byte, one of which is the sign."""
    return math.ceil((round(value).bit_length() + 1) / 7)


def _number(text: str | None, default: float) -> float:
    return float(text) if text and text.isascii() and text.isdigit() else default
