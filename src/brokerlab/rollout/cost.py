"""What a change that can lose data would cost: the topics, the bytes, and the records that are unread."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from brokerlab import formatting as fmt
from brokerlab.errors import LabError
from brokerlab.kafka.admin import EARLIEST, LATEST, Admin, Name
from brokerlab.kafka.safety import listed
from brokerlab.kafka_keys import synonyms
from brokerlab.production.kafka import Kafka

T = TypeVar("T")
Values = Mapping[str, str]

# To a request.
_TOPICS, _PARTITIONS, _GROUPS = 500, 5000, 100
_CLEANER = "log.cleaner.enable"
# By a topic's key that removes records, the cleanup policy under which it does.
_REMOVES = {
    "retention.ms": "delete",
    "retention.bytes": "delete",
    "min.compaction.lag.ms": "compact",
    "max.compaction.lag.ms": "compact",
    "delete.retention.ms": "compact",
    _CLEANER: "compact",
    "cleanup.policy": "",
}
_TIERED = "remote.storage.enable"
_CONTEXT = ("cleanup.policy", "retention.ms", "retention.bytes", "min.compaction.lag.ms", _TIERED)


@dataclass(frozen=True)
class Cost:
    topics: list[str]
    size: int  # bytes on the brokers' disks, of one replica of each partition
    unread: dict[str, int]  # records, by group
    # What the new value would let Kafka remove now. None for a setting that removes nothing by itself.
    removed_size: int | None = None
    removed_unread: dict[str, int] = field(default_factory=dict)
    tiered: bool = False


@dataclass(frozen=True)
class Keeps:
    """How much of each partition is safe from removal. None is no limit."""

    age_ms: int | None = None
    size: int | None = None


def removes_records(key: str) -> bool:
    return synonyms.TOPIC_KEYS.get(key, key) in _REMOVES


def keeps(key: str, value: str, topic: Values) -> Keeps:
    """For a topic with these settings, once its `key` has `value`."""
    if key == "retention.bytes":
        return Keeps(size=_limit(value))
    if key == _CLEANER:
        return Keeps(age_ms=_limit(topic["min.compaction.lag.ms"]))
    if key != "cleanup.policy":
        return Keeps(age_ms=_limit(value))
    added = [policy for policy in ("delete", "compact") if policy in value and policy not in topic[key]]
    ages = [_limit(topic["retention.ms" if each == "delete" else "min.compaction.lag.ms"]) for each in added]
    size = _limit(topic["retention.bytes"]) if "delete" in added else None
    return Keeps(min((age for age in ages if age is not None), default=None), size)


def describe(cost: Cost) -> str:
    if not cost.topics:
        return "No topic takes this value from the brokers now."
    sentences = [
        f"It affects {fmt.count(len(cost.topics), 'topic')} ({listed(cost.topics)}), with "
        f"{fmt.size(cost.size)} on disk before replication."
    ]
    if cost.removed_size is None:
        return " ".join([*sentences, f"Unread records there, by group: {_by_group(cost.unread)}."])
    share = f"About {fmt.size(cost.removed_size)} (an estimate)" if cost.removed_size else "None"
    sentences.append(f"{share} of that could be deleted at once.")
    if cost.tiered:
        sentences.append("What tiered topics hold in remote storage is not in those sizes.")
    if cost.removed_size or cost.removed_unread:
        sentences.append(f"Unread records that could be deleted, by group: {_by_group(cost.removed_unread)}.")
    if cost.unread != cost.removed_unread:
        sentences.append(f"All unread records there, by group: {_by_group(cost.unread)}.")
    return " ".join(sentences)


class Costs:
    """Asks Kafka in batches, and only once for each value. Methods raise LabError if it cannot say."""

    def __init__(self, kafka: Callable[[], Kafka]) -> None:
        self._kafka = kafka
        self._sentences: dict[tuple[str, str | None], str] = {}

    def sentence(self, key: str, value: str | None) -> str:
        """Raises nothing: it says so if the cost cannot be found out."""
        if (key, value) not in self._sentences:
            try:
                self._sentences[key, value] = self._sentence(key, value)
            except LabError as error:
                self._sentences[key, value] = fmt.sentence(f"Its cost could not be found out: {error}")
        return self._sentences[key, value]

    def of(self, key: str, value: str | None) -> Cost:
        """If the brokers' `key` had `value`."""
        topic_key = synonyms.TOPIC_KEYS.get(key, key)
        topics = self._affected(key)
        names = [(topic, number) for topic in topics for number in self._sizes[topic]]
        spans = zip(self._offsets(names, EARLIEST), self._offsets(names, LATEST), strict=True)
        held = dict(zip(names, spans, strict=True))
        size = sum(self._sizes[topic][number] for topic, number in names)
        if not removes_records(key):
            return Cost(sorted(topics), size, self._unread(held))
        if value is None:
            raise LabError(f"the value that {key} would have is not known")
        limit = synonyms.milliseconds(key, value)
        removed = self._removed(held, {name: keeps(topic_key, limit, own) for name, own in topics.items()})
        tiered = {name for name, own in topics.items() if own.get(_TIERED) == "true"}
        removed_size = sum(
            self._sizes[topic][number] * (cut - first) // (held[topic, number][1] - first)
            for (topic, number), (first, cut) in removed.items()
        )
        if topic_key == "retention.bytes":
            # The limit counts remote bytes too, which no admin call gives.
            removed |= {name: span for name, span in held.items() if name[0] in tiered}
        unread = self._unread(held)
        return Cost(sorted(topics), size, unread, removed_size, self._unread(removed), bool(tiered))

    def inheriting(self, key: str, topics: Sequence[str], also: Sequence[str] = ()) -> dict[str, Values]:
        """Those of `topics` that take the brokers' `key`, each with its values of the topic keys `also`."""
        topic_key = synonyms.TOPIC_KEYS.get(key, key)
        found: dict[str, Values] = {}
        for batch in _batches(topics, _TOPICS):
            for name, own in self._admin.some_configs(
                "TOPIC", batch, [topic_key, *also], self._timeout
            ).items():
                if topic_key not in own or own[topic_key].source != "DYNAMIC_TOPIC_CONFIG":
                    found[name] = {each: setting.value or "" for each, setting in own.items()}
        return found

    def _sentence(self, key: str, value: str | None) -> str:
        if key == "default.replication.factor":
            return "It affects only the topics that are made from then on."
        if key == "offsets.retention.minutes":
            idle = [group for group, has_members in self._groups.items() if not has_members]
            unread = self.of(key, value).unread
            counts = _by_group({group: unread.get(group, 0) for group in idle})
            return f"Groups that have no members now, with their unread records: {counts}."
        return describe(self.of(key, value))

    def _affected(self, key: str) -> dict[str, Values]:
        topic_key = synonyms.TOPIC_KEYS.get(key, key)
        if topic_key.startswith(("local.", "remote.")):
            topics = self.inheriting(key, sorted(self._sizes), [_TIERED])
            return {name: own for name, own in topics.items() if own.get(_TIERED) == "true"}
        if topic_key in _REMOVES:
            topics = self.inheriting(key, sorted(self._sizes), _CONTEXT)
            return {name: own for name, own in topics.items() if _REMOVES[topic_key] in own["cleanup.policy"]}
        if key in synonyms.TOPIC_KEYS:
            return self.inheriting(key, sorted(self._sizes))
        return {name: {} for name in self._sizes}

    def _removed(
        self, held: Mapping[Name, tuple[int, int]], limits: Mapping[str, Keeps]
    ) -> dict[Name, tuple[int, int]]:
        """The offsets that lie beyond the limits, from and up to, in each partition that has any."""
        now_ms = int(time.time() * 1000)
        ages = {name: age for name in held if (age := limits[name[0]].age_ms) is not None}
        oldest_kept = self._offsets_at({name: max(0, now_ms - age) for name, age in ages.items()})
        by_age = dict(zip(ages, oldest_kept, strict=True))
        removed = {}
        for (topic, number), (first, end) in held.items():
            cut, size, most = (
                by_age.get((topic, number), first),
                self._sizes[topic][number],
                limits[topic].size,
            )
            # Kafka answers -1 where every record is older.
            cut = end if cut < 0 else min(cut, end)
            if most is not None and size > most:
                cut = max(cut, end - (end - first) * most // size)
            if cut > first:
                removed[topic, number] = (first, cut)
        return removed

    def _unread(self, spans: Mapping[Name, tuple[int, int]]) -> dict[str, int]:
        unread: Counter[str] = Counter()
        for group, commits in self._commits.items() if spans else ():
            for name in commits.keys() & spans.keys():
                unread[group] += max(0, spans[name][1] - max(commits[name], spans[name][0]))
        return dict(+unread)

    def _offsets(self, names: Sequence[Name], timestamp: int) -> list[int]:
        return self._offsets_at(dict.fromkeys(names, timestamp))

    def _offsets_at(self, moments: Mapping[Name, int]) -> list[int]:
        batches = _batches(list(moments.items()), _PARTITIONS)
        return [offset for batch in batches for offset in self._admin.offsets_at(dict(batch), self._timeout)]

    @cached_property
    def _sizes(self) -> dict[str, dict[int, int]]:
        """By topic and partition, the bytes of its largest replica."""
        sizes: dict[str, dict[int, int]] = {}
        for replica in (each for folder in self._admin.log_dirs(self._timeout) for each in folder.replicas):
            own = sizes.setdefault(replica.topic, {})
            own[replica.partition] = max(own.get(replica.partition, 0), replica.bytes)
        return sizes

    @cached_property
    def _groups(self) -> dict[str, bool]:
        return self._admin.committing_groups(self._timeout)

    @cached_property
    def _commits(self) -> dict[str, dict[Name, int]]:
        commits: dict[str, dict[Name, int]] = {}
        for batch in _batches(list(self._groups), _GROUPS):
            commits |= self._admin.group_commits(batch, self._timeout)
        return commits

    @property
    def _admin(self) -> Admin:
        return self._kafka().admin

    @property
    def _timeout(self) -> float:
        return self._kafka().timeout


def _batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _limit(value: str) -> int | None:
    return int(value) if value.isdigit() else None


def _by_group(counts: Mapping[str, int]) -> str:
    most_first = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    return listed(f"{group} ({records:,})" for group, records in most_first) or "none"
