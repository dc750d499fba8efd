"""Throttling a batch, and putting back what was there. The journal hears of each change before Kafka."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from brokerlab.errors import LabError
from brokerlab.kafka.admin import Name
from brokerlab.rebalance.plan import Step
from brokerlab.rebalance.record import Record, Values, show_resource
from brokerlab.rebalance.target import Look, RebalanceTarget
from brokerlab.remote.link import CommandFailed

LEADER_RATE = "leader.replication.throttled.rate"
FOLLOWER_RATE = "follower.replication.throttled.rate"
DIRECTORY_RATE = "replica.alter.log.dirs.io.max.bytes.per.second"
LEADERS = "leader.replication.throttled.replicas"
FOLLOWERS = "follower.replication.throttled.replicas"
KEYS = {"BROKER": (LEADER_RATE, FOLLOWER_RATE, DIRECTORY_RATE), "TOPIC": (LEADERS, FOLLOWERS)}
_SPREAD_SECONDS = 60


def wanted(steps: Sequence[Step], look: Look, writes: Mapping[Name, float], rate: float) -> dict[str, Values]:
    """Kafka counts a moving partition's live traffic against the throttle, so that is allowed on top.

    Otherwise a partition that is written faster than the throttle would never arrive.
    """
    live: dict[int, Counter[str]] = defaultdict(Counter)
    replicas: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for step in steps:
        write, now = round(writes.get(step.key, 0)), look.partitions.get(step.key)
        # A replica that is new to a broker may start in the wrong directory, and have to move on.
        for place in step.copies:
            live[place.broker][DIRECTORY_RATE] += write
        if step.before and step.joining:
            followers = len(step.before) - 1 + len(step.joining)
            for broker in step.old_brokers:
                live[broker][LEADER_RATE] += write * followers if now and now.leader == broker else 0
                replicas[step.topic][LEADERS].append(f"{step.partition}:{broker}")
            for broker in step.joining:
                live[broker][FOLLOWER_RATE] += write
                replicas[step.topic][FOLLOWERS].append(f"{step.partition}:{broker}")
    found: dict[str, Values] = {}
    for broker, own in sorted(live.items()):
        found[f"BROKER {broker}"] = {key: str(round(rate) + extra) for key, extra in own.items()}
    for topic, lists in replicas.items():
        found[f"TOPIC {topic}"] = {key: ",".join(items) for key, items in lists.items()}
    return found


class Throttles:
    def __init__(self, site: RebalanceTarget, record: Record) -> None:
        self._site = site
        self._record = record

    def set(self, values: Mapping[str, Values]) -> None:
        record = self._record
        # Read once only: later, a broker that lags could show our own value as the user's.
        for resource in values:
            if resource not in record.earlier:
                record.earlier[resource] = self._read(resource) or {}
        record.throttled = list(dict.fromkeys([*record.throttled, *values]))
        self._site.save(record)
        for resource, own in values.items():
            if resource.startswith("TOPIC"):
                own = {key: _joined(record.earlier[resource].get(key), items) for key, items in own.items()}
            self._write(resource, own)

    def restore(self, brokers: frozenset[int]) -> None:
        """A broker's own settings can be changed only while it is up. The others stay in the record."""
        record = self._record
        for resource in list(record.throttled):
            kind, name = resource.split(" ", 1)
            if kind == "TOPIC" or int(name) in brokers:
                self._write(resource, {key: record.earlier[resource].get(key) for key in KEYS[kind]})
                record.throttled.remove(resource)

    def _read(self, resource: str) -> Values | None:
        """None for a topic that has been deleted."""
        kind, name = resource.split(" ", 1)
        settings = self._site.admin.some_configs(kind, [name], KEYS[kind]).get(name)
        if settings is None:
            return None
        own = {key: each.value for key, each in settings.items() if each.source == f"DYNAMIC_{kind}_CONFIG"}
        if hidden := [key for key, value in own.items() if value is None]:
            raise LabError(
                f"Kafka hides the value of {hidden[0]} on {show_resource(resource)}, so it could not be put "
                "back. Remove it with kafka-configs, and set it again afterwards."
            )
        return own

    def _write(self, resource: str, values: Values) -> None:
        """Returns once it reads back."""
        cluster, (kind, name) = self._site.cluster, resource.split(" ", 1)
        try:
            self._site.admin.alter_configs(kind, name, values)
        except CommandFailed as error:
            if error.kind != "UnknownTopicOrPartitionException":
                raise
        deadline = cluster.now() + _SPREAD_SECONDS
        while (now := self._read(resource)) is not None:
            if all(_items(now.get(key)) == _items(value) for key, value in values.items()):
                return
            if cluster.now() > deadline:
                raise LabError(
                    f"The throttles of {show_resource(resource)} do not read back as they were set."
                )
            cluster.sleep(0.2)


def _items(value: str | None) -> list[str]:
    return [item.strip() for item in (value or "").split(",") if item.strip()]


def _joined(theirs: str | None, ours: str | None) -> str:
    return "*" if "*" in _items(theirs) else ",".join(dict.fromkeys(_items(theirs) + _items(ours)))
