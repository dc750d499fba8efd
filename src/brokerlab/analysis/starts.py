"""The value that a swept key had before its sweep."""

from contextlib import suppress

from brokerlab.analysis import naming
from brokerlab.analysis.settings import UNSET, Settings
from brokerlab.errors import InputError
from brokerlab.inputs.node import Node
from brokerlab.kafka_keys import changes, synonyms
from brokerlab.profile import jvm
from brokerlab.results.model import Run
from brokerlab.suite.client_defaults import client_default
from brokerlab.suite.model import Point

AS_GOOD_AS_SAME = 1e-12  # `unset` is the default, which is most likely what was in force


def starting_value(run: Run, base: Settings, key: str, point: Point) -> str | None:
    """What the suite's base says, or else what was in force before the sweep."""
    if key in base:
        return base[key]
    if (inherited := naming.split(key)[1]) != key:
        # The base has no such setting of the workload's. If it has no mix, its own is the default.
        return starting_value(run, base, inherited, point.workloads.get(naming.split(key)[0], point))
    if key == "kafka_version":
        return run.cluster.kafka_version if run.cluster else None
    if key == "profile":
        return run.profile
    section, _, name = key.partition(".")
    for host in run.cluster.group("kafka_broker") if run.cluster else []:
        value = host.settings.get(section, {}).get("heap_bytes" if key == "jvm.heap" else name)
        if key == "jvm.heap" and isinstance(value, int):
            return str(value >> 20 << 20)  # the JVM reports a few bytes more than it was given
        if isinstance(value, str | int):
            return naming.plain(value)
    return client_default(key, point, run.cluster.kafka_version if run.cluster else None)


def implied_value(run: Run, base: Settings, key: str) -> str | None:
    """For a key that was not read back itself: what other settings, or Kafka's defaults, make of it."""
    if not (run.cluster and (brokers := run.cluster.group("kafka_broker"))):
        return None
    section, _, name = naming.split(key)[1].partition(".")
    read_back = brokers[0].settings
    if section == "jvm":
        flags = [
            each for each in str(read_back.get("jvm", {}).get("flags", "")).split() if each.startswith("-XX:")
        ]
        with suppress(InputError):
            return jvm.read("flags", Node(" ".join(flags), "the brokers' JVM"), {}, ("*",)).get(name)
    if section not in ("broker", "topic") or "broker" not in read_back:
        return None
    version = base.get("kafka_version") or run.cluster.kafka_version
    values: dict[str, str | None] = dict(changes.changing_defaults("broker", version) if version else {})
    values |= {each: naming.plain(value) for each, value in read_back["broker"].items()}
    for each, value in base.items():
        if each.startswith("broker."):
            values[each.removeprefix("broker.")] = None if value == UNSET else value
    sources = [name]
    if section == "topic":
        sources = [each for each, of_topic in synonyms.TOPIC_KEYS.items() if of_topic == name][:1]
        sources = sources or [name, f"log.{name}"]
    return next(filter(None, (synonyms.in_force(each, values)[0] for each in sources)), None)


def distance(value: str, wanted: str | None) -> float:
    """0 for the starting value itself, and up to 1 for one that is nothing like it."""
    if value == wanted or (value == UNSET and wanted is None):
        return 0
    try:
        first, second = float(value), float(wanted or "")
    except ValueError:
        return AS_GOOD_AS_SAME if value == UNSET else 1
    return abs(first - second) / ((abs(first) + abs(second)) or 1)
