"""Settings that are each valid, and wrong together on any cluster."""

import math
from collections.abc import Iterator

from brokerlab.profile.sections import conflict
from brokerlab.suite import driver_limits
from brokerlab.suite.model import Point

# The dotted key to blame, and a sentence.
Fault = tuple[str, str]

# The Java producer's defaults, and what a batch of one record adds to its value.
_MAX_REQUEST_SIZE = 1 << 20
_BUFFER_MEMORY = 32 << 20
_REQUEST_TIMEOUT_MS = 30_000
_RECORD_OVERHEAD = 88


def faults(point: Point) -> Iterator[Fault]:
    """Everything that stops the point from being run."""
    yield from _mode_faults(point)
    yield from _search_faults(point)
    yield from window_faults(point)
    yield from driver_limits.faults(point)
    if point.driver in ("java", "stock"):
        yield from _producer_faults(point)
    for section in ("jvm", "client_jvm", "kernel"):
        if problem := conflict(section, getattr(point, section)):
            yield section, problem


def window_faults(point: Point) -> Iterator[Fault]:
    """Record k is due k / rate after the start, and the window must hold one."""
    if isinstance(point.rate, str) or point.mode == "consume" or not point.duration:
        return
    first = math.ceil(round(point.warmup * point.rate, 6))
    if first >= round((point.warmup + point.duration) * point.rate, 6):
        yield (
            "rate",
            f"at {point.rate:g} records/s, no record is due in a window of {point.duration:g} s. "
            f"Raise the rate, or set duration to {math.ceil(1 / point.rate)}s or more.",
        )


def _mode_faults(point: Point) -> Iterator[Fault]:
    if point.mode == "produce":
        for key, plain in (("consumers", 0), ("consumer_groups", 1), ("backlog", 0), ("cache", "warm")):
            if getattr(point, key) != plain:
                yield key, "mode produce reads nothing. Remove this, or set mode to end_to_end or consume."
    elif not point.consumers:
        yield "consumers", f"mode {point.mode} needs at least 1 consumer."
    if point.mode == "consume":
        if point.rate == "search":
            yield "rate", "a search needs producers. Set mode to end_to_end, or rate to max."
        if point.backlog < point.record_size * (point.records or 1):
            yield "backlog", "holds fewer records than the trial is to read. Raise it, or remove it."
    if point.cache == "cold" and not point.backlog:
        yield "cache", "only a backlog can be read cold. Set backlog, such as 10GiB."


def _search_faults(point: Point) -> Iterator[Fault]:
    if point.producers == "search" and (point.rate != "max" or point.mode == "consume"):
        yield (
            "producers",
            "a search adds producers at full speed. It needs rate max, and a mode that produces.",
        )
    if "search" in (point.rate, point.producers) or point.ramp:
        if point.records:
            yield "records", "a search or a ramp holds each load for a time. Set duration in its place."
        if point.backlog:
            yield "backlog", "a search or a ramp starts each load from empty topics. Remove it."
    if point.ramp and point.precision:
        yield "precision", "every repeat of a ramp runs all its steps. Set precision to unset for this sweep."


def _producer_faults(point: Point) -> Iterator[Fault]:
    def number(key: str, default: int) -> int:
        return int(point.producer.get(key, default))

    if point.producer.get("enable.idempotence") == "true":
        key = "producer.enable.idempotence"
        if point.producer.get("acks", "all") != "all":
            yield key, f"needs acks all, and acks is {point.producer['acks']}. Set it to false."
        if number("max.in.flight.requests.per.connection", 5) > 5 or number("retries", 1) == 0:
            yield key, "needs retries above 0, and max.in.flight.requests.per.connection of 5 at most."
    stored = point.record_size + _RECORD_OVERHEAD
    for key, default in (("max.request.size", _MAX_REQUEST_SIZE), ("buffer.memory", _BUFFER_MEMORY)):
        if stored > number(key, default):
            yield (
                "record_size",
                f"a record of {point.record_size} bytes does not fit in producer.{key}. "
                f"Raise that to {stored} or more, and topic.max.message.bytes too.",
            )
    if number("batch.size", 0) > number("buffer.memory", _BUFFER_MEMORY):
        yield "producer.batch.size", "is larger than producer.buffer.memory. Raise that, or lower this."
    least = number("linger.ms", 0) + number("request.timeout.ms", _REQUEST_TIMEOUT_MS)
    if number("delivery.timeout.ms", least) < least:
        yield (
            "producer.delivery.timeout.ms",
            f"must cover linger.ms and request.timeout.ms: at least {least}.",
        )
