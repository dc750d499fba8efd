"""From two snapshots to a cluster's status. What could not be read is None, never zero."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from pydantic import BaseModel

from brokerlab.status.snapshot import Group, Log, Snapshot

Key = tuple[str, int]  # topic, partition

COMMIT_INTERVAL = 5.0  # Kafka's auto.commit.interval.ms, in seconds
# A group's offsets move in steps, so its rates are taken over at least this many commits.
FEWEST_COMMITS = 3
_LATE = 1.2  # a consumer commits at its first poll after the interval


class BrokerStatus(BaseModel):
    id: int
    host: str | None  # its name in the inventory
    address: str | None
    rack: str | None
    up: bool
    leaders: int
    preferred_leaders: int  # how many it would lead in a balanced cluster
    replicas: int
    out_of_sync: int
    records_per_s: float | None


class TopicStatus(BaseModel):
    name: str
    partitions: int
    replication_factor: int
    under_replicated: int
    offline: int
    records_per_s: float | None


class GroupStatus(BaseModel):
    name: str
    state: str | None
    members: int | None
    topics: list[str]
    lag: int | None  # records after its commits, in the partitions whose ends are known
    unknown_partitions: int
    records_per_s: float | None
    lag_per_s: float | None  # None also if the timing of commits could explain the change
    margin_per_s: float | None = None  # how far that timing may put either rate out


class Status(BaseModel):
    cluster_id: str | None
    controller: int | None
    healthy: bool
    problems: list[str]
    records_per_s: float | None
    # Partitions, as topic-number.
    under_replicated: list[str]
    offline: list[str]
    not_on_preferred_leader: int
    brokers: list[BrokerStatus]
    topics: list[TopicStatus]
    groups: list[GroupStatus]
    # The time over which the groups' rates were taken, and the least that gives any.
    group_seconds: float = 0.0
    group_seconds_needed: float = 0.0


def summarise(
    before: Snapshot,
    now: Snapshot,
    expected: Mapping[int, str],
    earliest: Snapshot | None = None,
    commit_interval: float = COMMIT_INTERVAL,
) -> Status:
    """`expected` names the inventory's brokers by node id. One that holds a replica is expected too.

    The groups' rates are taken since `earliest`, if it is given.
    """
    earliest = earliest or before
    rates = _rates(_ends(before), _ends(now), now.offsets_at - before.offsets_at)
    logs = sorted(now.partitions, key=_key)
    brokers = _brokers(now, rates, expected)
    under_replicated = [_name(log) for log in logs if _is_under_replicated(log)]
    offline = [_name(log) for log in logs if log.leader is None]

    problems = [f"Broker {_label(broker)} is down." for broker in brokers if not broker.up]
    if now.controller is None and "the controller" not in now.unread:
        problems.append("There is no controller.")
    problems += _listed("Offline", offline) + _listed("Under-replicated", under_replicated)
    problems += [f"Could not read {part}: {why}" for part, why in sorted(now.unread.items())]

    by_topic = defaultdict(list)
    for log in logs:
        by_topic[log.topic].append(log)
    groups = _groups(earliest, now, commit_interval)
    return Status(
        cluster_id=now.cluster_id,
        controller=now.controller,
        healthy=not problems,
        problems=problems,
        records_per_s=_total(rates, map(_key, logs)),
        under_replicated=under_replicated,
        offline=offline,
        not_on_preferred_leader=sum(log.leader not in (None, log.replicas[0]) for log in logs),
        brokers=brokers,
        topics=[_topic(name, own, rates) for name, own in by_topic.items()],
        groups=sorted(groups, key=lambda group: (-(group.lag or 0), group.name)),
        group_seconds=round(now.groups_at - earliest.groups_at, 1),
        group_seconds_needed=FEWEST_COMMITS * commit_interval,
    )


def _key(log: Log) -> Key:
    return log.topic, log.partition


def _name(log: Log) -> str:
    return f"{log.topic}-{log.partition}"


def _label(broker: BrokerStatus) -> str:
    return f"{broker.id} ({broker.host})" if broker.host else str(broker.id)


def _is_under_replicated(log: Log) -> bool:
    return log.leader is not None and len(log.isr) < len(log.replicas)


def _listed(kind: str, names: list[str]) -> list[str]:
    more = f" and {len(names) - 8:,} more" if len(names) > 8 else ""
    return [f"{kind} partitions: {', '.join(names[:8])}{more}."] if names else []


def _ends(snapshot: Snapshot) -> dict[Key, int]:
    return {_key(log): log.end_offset for log in snapshot.partitions if log.end_offset is not None}


def _commits(group: Group) -> dict[Key, int]:
    return {(commit.topic, commit.partition): commit.offset for commit in group.commits}


def _rates(before: Mapping[Key, int], now: Mapping[Key, int], seconds: float) -> dict[Key, float]:
    """An offset that went back, as in a topic made again or a group that was reset, gives no rate."""
    risen = {key: offset - before[key] for key, offset in now.items() if key in before}
    return {key: count / seconds for key, count in risen.items() if count >= 0 and seconds > 0}


def _total(rates: Mapping[Key, float], keys: Iterable[Key]) -> float | None:
    found = [rates.get(key) for key in keys]
    known = [rate for rate in found if rate is not None]
    return round(sum(known), 1) if known or not found else None


def _brokers(now: Snapshot, rates: Mapping[Key, float], expected: Mapping[int, str]) -> list[BrokerStatus]:
    live = {broker.id: broker for broker in now.brokers}
    replicas = Counter(node for log in now.partitions for node in log.replicas)
    in_sync = Counter(node for log in now.partitions if log.leader is not None for node in log.isr)
    preferred = Counter(log.replicas[0] for log in now.partitions)
    led = defaultdict(list)
    for log in now.partitions:
        led[log.leader].append(_key(log))
    return [
        BrokerStatus(
            id=node,
            host=expected.get(node),
            address=live[node].address if node in live else None,
            rack=live[node].rack if node in live else None,
            up=node in live,
            leaders=len(led[node]),
            preferred_leaders=preferred[node],
            replicas=replicas[node],
            out_of_sync=replicas[node] - in_sync[node],
            records_per_s=_total(rates, led[node]),
        )
        for node in sorted({*live, *replicas, *expected})
    ]


def _topic(name: str, logs: list[Log], rates: Mapping[Key, float]) -> TopicStatus:
    return TopicStatus(
        name=name,
        partitions=len(logs),
        replication_factor=min(len(log.replicas) for log in logs),
        under_replicated=sum(map(_is_under_replicated, logs)),
        offline=sum(log.leader is None for log in logs),
        records_per_s=_total(rates, map(_key, logs)),
    )


def _groups(before: Snapshot, now: Snapshot, commit_interval: float) -> list[GroupStatus]:
    ends, earlier = _ends(now), {group.name: _commits(group) for group in before.groups}
    written = _rates(_ends(before), ends, now.offsets_at - before.offsets_at)
    seconds = now.groups_at - before.groups_at
    # The first snapshot is the slowest to take, which shortens the time between the two.
    long_enough = seconds >= (FEWEST_COMMITS - 0.5) * commit_interval
    found = []
    for group in now.groups:
        commits = _commits(group)
        lags = [max(ends[key] - offset, 0) for key, offset in commits.items() if key in ends]
        read = _rates(earlier.get(group.name, {}), commits, seconds)
        rate = growth = margin = None
        if long_enough and read:
            rate = _total(read, commits)
            growth = _total({key: written[key] - read[key] for key in read if key in written}, commits)
            fastest = sum(max(each, written.get(key, 0)) for key, each in read.items())
            margin = round(fastest * commit_interval * _LATE / seconds, 1)
            if growth and abs(growth) <= margin:
                growth = None
        found.append(
            GroupStatus(
                name=group.name,
                state=group.state,
                members=group.members,
                topics=sorted({topic for topic, _ in commits}),
                lag=sum(lags) if lags else None,
                unknown_partitions=len(commits) - len(lags),
                records_per_s=rate,
                lag_per_s=growth,
                margin_per_s=margin,
            )
        )
    return found
