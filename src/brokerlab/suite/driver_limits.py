"""What each driver cannot do. Cheap to import, so that a suite is refused when it is planned."""

from collections.abc import Iterator

from brokerlab.suite.model import Point, uses_kafka

_USE_JAVA = "Use driver java."


def faults(point: Point) -> Iterator[tuple[str, str]]:
    """The key at fault, and why."""
    driver = point.driver
    if not uses_kafka(point) and point.mode != "produce":
        yield "mode", f"driver {driver} only writes a file. Set mode to produce."
    if driver == "wire" and point.keys != "none":
        yield "keys", f"driver wire sends batches made in advance, so it cannot route by key. {_USE_JAVA}"
    if driver in ("stock", "librdkafka"):
        yield from _program_faults(point)


def _program_faults(point: Point) -> Iterator[tuple[str, str]]:
    tool = f"the tool behind driver {point.driver}"
    writes, reads = point.mode != "consume", point.mode != "produce"
    if writes and point.threads > 1:
        yield "threads", f"{tool} sends from one thread. Set producers in its place."
    if writes and point.keys != "none":
        yield "keys", f"{tool} sends no keys. {_USE_JAVA}"
    if point.topics > 1:
        yield "topics", f"{tool} uses one topic. {_USE_JAVA}"
    if writes and point.backlog:
        yield "backlog", f"{tool} cannot hold its consumers back until a window opens. {_USE_JAVA}"
    if not writes and not isinstance(point.rate, str):
        yield "rate", f"{tool} cannot read at a set rate. {_USE_JAVA}"
    if point.slo:
        yield "slo", f"{tool} gives no latency that a bound could be held to. Use driver java or wire."
    if point.driver == "stock" and reads and point.assignment == "assigned":
        yield "assignment", f"{tool} always joins a group. {_USE_JAVA}"
    if point.driver == "librdkafka" and writes:
        if point.payload_file:
            yield "payload_file", f"{tool} repeats one message, and reads no file. {_USE_JAVA}"
        for key in ("compression.type", "compression.codec"):
            if point.producer.get(key, "none") != "none":
                why = f"{tool} repeats one message, which a codec would reduce to nothing."
                yield f"producer.{key}", f"{why} Use driver java or wire."
