"""A suite's keys, and how the value of each is read."""

from collections.abc import Callable
from typing import Any, get_args

from brokerlab.inputs import units
from brokerlab.inputs.expression import Names
from brokerlab.inputs.nearest import nearest
from brokerlab.inputs.node import Node
from brokerlab.kafka_keys import table
from brokerlab.profile.sections import SECTIONS as HOST_SECTIONS
from brokerlab.suite.model import Point

# Settings by their dotted key, such as rate or producer.batch.size.
Layer = dict[str, Node]
Reader = Callable[[Node, Names], Any]

CLIENT_SECTIONS = ("producer", "consumer", "topic", "client_jvm")
SECTIONS = ("slo", *CLIENT_SECTIONS, *HOST_SECTIONS)
PERCENTILES = ("p50", "p95", "p99", "p999", "max")

_INT = 2**31 - 1
_MONTH = 31 * 86400


def _choice(key: str) -> Reader:
    return lambda node, _: node.choice(get_args(Point.model_fields[key].annotation))


def _whole(least: int, most: int = _INT, unit: units.Unit = units.count) -> Reader:
    return lambda node, names: node.whole(unit, least, most, names)


def _number(unit: units.Unit, least: float, most: float) -> Reader:
    return lambda node, names: node.number(unit, least, most, names)


def _word_or(words: tuple[str, ...], otherwise: Reader) -> Reader:
    def read(node: Node, names: Names) -> Any:
        is_word = node.word().isalpha() and node.word().lower() not in names
        if is_word and not node.says(*words):
            raise node.error(f"{node.word()!r} is not a number, nor {' or '.join(words)}.")
        return node.word().lower() if is_word else otherwise(node, names)

    return read


READERS: dict[str, Reader] = {
    "mode": _choice("mode"),
    "driver": _choice("driver"),
    "topics": _whole(1),
    "partitions": _whole(1),
    "replication_factor": _whole(1, 2**15 - 1),
    "record_size": _whole(1, unit=units.size),
    "compressibility": _number(units.share, 0, 1),
    "payload_file": lambda node, _: node.text(),
    "keys": _choice("keys"),
    "key_count": _whole(1),
    "producers": _word_or(("search",), _whole(1)),
    "threads": _whole(1, 100_000),
    "consumers": _whole(0),
    "consumer_groups": _whole(1, 100_000),
    "assignment": _choice("assignment"),
    "backlog": _whole(0, 2**60, units.size),
    "cache": _choice("cache"),
    "rate": _word_or(("max", "search"), _number(units.rate, 0.01, 10**10)),
    "warmup": _number(units.seconds, 0, _MONTH),
    "duration": _number(units.seconds, 0.1, _MONTH),
    "records": _whole(1, 10**13),
    "repeats": _whole(1, 1000),
    "precision": _number(units.share, 0.0001, 1),
    "profile": lambda node, _: node.text(),
}


def read_bound(key: str, node: Node) -> dict[str, float]:
    """One entry of `slo`."""
    percentile = key.lower().replace("p99.9", "p999")
    if percentile not in PERCENTILES:
        raise node.unknown(key, PERCENTILES)
    return {percentile: node.number(units.latency, 0.000001, _MONTH)}


def flatten(node: Node | None) -> Layer:
    """`producer: {acks: 1}` and `producer.acks: 1` are the same setting."""
    layer: Layer = {}
    for key, entry in (node.mapping() if node else {}).items():
        if key in SECTIONS:
            found = {f"{key}.{name}": value for name, value in entry.mapping().items()}
        elif key in READERS or key.partition(".")[0] in SECTIONS:
            found = {key: entry}
        else:
            raise entry.unknown(key, _candidates(key))
        for name, value in found.items():
            if name in layer:
                raise value.error(f"repeated key. It is also on line {layer[name].line}: keep one.")
            layer[name] = value
    return layer


def _candidates(key: str) -> list[str]:
    """What an unknown key may have meant: one of ours, or one of Kafka's without its section."""
    ours = [*READERS, *SECTIONS]
    head, dot, rest = key.partition(".")
    if nearest(key, ours, cutoff=0.9):
        return ours
    for section in ("producer", "consumer", "topic", "broker"):
        if name := nearest(key, table.keys(section), cutoff=0.95):
            return [f"{section}.{name}"]
    if dot and (meant := nearest(head, SECTIONS, cutoff=0.75)):
        return [f"{meant}.{rest}"]
    return ours
