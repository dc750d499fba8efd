"""The cluster as a client sees it, through the admin agent. The Java side is WatchCommands.java."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

from pydantic import BaseModel

from brokerlab.errors import InputError, LabError
from brokerlab.inputs.nearest import suggestion
from brokerlab.kafka.view import Node
from brokerlab.kafka_keys import is_allowed
from brokerlab.production.kafka import Kafka
from brokerlab.remote.link import CommandFailed
from brokerlab.rollout import signals
from brokerlab.rollout.model import GroupReading, Options, Reading

_PINGS_PER_S, _WRITES_PER_S = 20, 5  # to each broker
_FULL_PACE_BROKERS = 25  # a larger cluster gets as many requests in all
# A consumer's: to bootstrap, to its coordinator, and to fetch.
_CONNECTIONS = 3
_CONNECT_SECONDS = 10
_GROUP_STEPS = 3  # each of which may take the whole timeout


class Progress(BaseModel):
    """A group with members, at one moment. The offsets are sums over its partitions."""

    name: str
    members: int
    coordinator: int | None
    partitions: int
    committed: int
    end: int


class Watch:
    """A context manager. It writes to Kafka only if `options` names a topic for that."""

    def __init__(
        self, kafka: Kafka, brokers: Sequence[Node], options: Options, say: Callable[[str], None]
    ) -> None:
        self._kafka = kafka
        self._names = {node.id: node.name for node in brokers}
        self._options = options
        self._say = say
        self._slower = max(1.0, len(brokers) / _FULL_PACE_BROKERS)
        self._ping_ms = round(1000 / _PINGS_PER_S * self._slower)
        self._brokers: list[dict[str, Any]] = []
        # By signal and broker, when each request was sent on our clock, and its milliseconds.
        self._timings: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
        self._looks: list[tuple[float, dict[str, Progress]]] = []
        self._unread: set[str] = set()

    def __enter__(self) -> Self:
        admin, topic = self._kafka.admin, self._options.probe_topic
        # Checked each time, or the first write could create it.
        if missing := missing_topic(self._kafka, topic):
            raise InputError(*missing)
        live = admin.describe_cluster(self._kafka.timeout).nodes
        self._brokers = [node.model_dump() for node in live if node.id in self._names]
        self._call(
            "watch_start",
            brokers=self._brokers,
            ping_interval_ms=self._ping_ms,
            topic=topic or None,
            write_interval_ms=round(1000 / _WRITES_PER_S * self._slower),
        )
        self._look_at_groups()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(LabError):
            self._call("watch_stop")

    def add_to(self, readings: Mapping[str, Reading], start: float, seconds: float) -> None:
        """For a window that has just ended, and began at `start` on the monotonic clock."""
        self._take_timings()
        _, first = min(self._looks, key=lambda look: abs(look[0] - start))
        last = self._look_at_groups()
        refusing = self._call(
            "refusing_brokers",
            brokers=self._brokers,
            connections=_CONNECTIONS,
            timeout_ms=1000 * _CONNECT_SECONDS,
        )
        connected = {self._names[each["id"]] for each in self._brokers if each["id"] not in refusing}
        for name, reading in readings.items():
            reading.connects, reading.groups = name in connected, {}
            for signal, interval in (("round_trip", self._ping_ms), ("probe", 0)):
                timings = [(at - start, took) for at, took in self._timings[signal, name]]
                reading.signals[signal] = signals.tails(timings, seconds, interval)
        for name, group in (first | last).items():
            # One whose coordinator is not in the inventory counts all the same.
            own = readings[self._names.get(group.coordinator, next(iter(readings)))].groups
            assert own is not None
            own[name] = between(first.get(name), last.get(name))

    def _take_timings(self) -> None:
        taken = self._call("watch_take")
        began = time.monotonic() - taken["now"] / 1e6
        for signal, kind in (("round_trip", "pings"), ("probe", "writes")):
            for broker, rows in taken[kind].items():
                if name := self._names.get(int(broker)):
                    self._timings[signal, name] += [(began + at / 1e6, took / 1e3) for at, took in rows]

    def _look_at_groups(self) -> dict[str, Progress]:
        """A group that cannot be read is left out, and so counts as gone if it could be read before."""
        try:
            found = self._call("group_progress", timeout_ms=round(1000 * self._kafka.timeout))
        except CommandFailed as error:
            found = {"groups": [], "unread": {"the groups": str(error)}}
        for part in found["unread"].keys() - self._unread:
            self._unread.add(part)
            self._say(f"The gate cannot read {part}: {found['unread'][part]}")
        groups = map(Progress.model_validate, found["groups"])
        look = {each.name: each for each in groups if not is_allowed(each.name, self._options.ignore_groups)}
        self._looks.append((time.monotonic(), look))
        return look

    def _call(self, command: str, **args: Any) -> Any:
        return self._kafka.link.call(command, _GROUP_STEPS * self._kafka.timeout + 30, **args)


def missing_topic(kafka: Kafka, topic: str) -> list[str]:
    """A sentence, if the probe is given a topic that does not exist."""
    if not topic or topic in (topics := kafka.admin.list_topics(kafka.timeout)):
        return []
    return [
        f"rollout_probe_topic: the cluster has no topic {topic}. {suggestion(topic, topics)} "
        "Create one with a partition led by each broker, or leave the variable empty."
    ]


def between(first: Progress | None, last: Progress | None) -> GroupReading:
    """None is a moment at which the group had no members."""
    members = (first.members if first else 0, last.members if last else 0)
    if first and last and first.partitions == last.partitions:
        return GroupReading(
            members=members, written=last.end - first.end, read=last.committed - first.committed
        )
    return GroupReading(members=members, written=0, read=0)
