"""Where a setting's value comes from when its own key is not set, and which topic key inherits it."""

from collections.abc import Mapping

from brokerlab.kafka_keys.risk import plain_key

# Of each group, the first that is set hides the others.
GROUPS = (
    ("log.retention.ms", "log.retention.minutes", "log.retention.hours"),
    ("log.roll.ms", "log.roll.hours"),
    ("log.roll.jitter.ms", "log.roll.jitter.hours"),
)
# By a broker's key, the topic's key that takes its value unless the topic has its own.
TOPIC_KEYS = {
    **dict.fromkeys(GROUPS[0], "retention.ms"),
    "log.retention.bytes": "retention.bytes",
    "log.local.retention.ms": "local.retention.ms",
    "log.local.retention.bytes": "local.retention.bytes",
    "log.cleanup.policy": "cleanup.policy",
    "log.cleaner.delete.retention.ms": "delete.retention.ms",
    "log.cleaner.min.compaction.lag.ms": "min.compaction.lag.ms",
    "log.cleaner.max.compaction.lag.ms": "max.compaction.lag.ms",
    "log.flush.interval.messages": "flush.messages",
    "log.flush.interval.ms": "flush.ms",
    "log.flush.scheduler.interval.ms": "flush.ms",
    "log.message.format.version": "message.format.version",
    "log.message.timestamp.type": "message.timestamp.type",
    "log.segment.bytes": "segment.bytes",
    "message.max.bytes": "max.message.bytes",
    "min.insync.replicas": "min.insync.replicas",
    "unclean.leader.election.enable": "unclean.leader.election.enable",
}

_NO_LIMIT = str(2**63 - 1)
_MILLISECONDS = {"minutes": 60_000, "hours": 3_600_000}
# By key, the value at which it counts as not set, and the key that then stands in for it.
_FALLBACKS = {
    "log.flush.interval.ms": (None, "log.flush.scheduler.interval.ms"),
    "zookeeper.connection.timeout.ms": (None, "zookeeper.session.timeout.ms"),
    "log.message.timestamp.before.max.ms": (_NO_LIMIT, "log.message.timestamp.difference.max.ms"),
    "log.message.timestamp.after.max.ms": (_NO_LIMIT, "log.message.timestamp.difference.max.ms"),
    "remote.log.manager.copier.thread.pool.size": ("-1", "remote.log.manager.thread.pool.size"),
    "remote.log.manager.expiration.thread.pool.size": ("-1", "remote.log.manager.thread.pool.size"),
}
# For where no broker can say: a controller, ZooKeeper, or a journal. Only keys whose class depends on it.
_DEFAULTS = {
    "log.retention.hours": "168",
    "log.roll.hours": "168",
    "log.roll.jitter.hours": "0",
    "log.flush.scheduler.interval.ms": _NO_LIMIT,
    "unclean.leader.election.enable": "false",
    "delete.topic.enable": "true",
    "default.replication.factor": "1",
    "metadata.max.retention.bytes": "104857600",
    "metadata.max.retention.ms": "604800000",
    "forceSync": "yes",
    "leaderServes": "yes",
    "maxClientCnxns": "60",
    "autopurge.snapRetainCount": "3",
    "autopurge.purgeInterval": "0",
}


def group_of(key: str) -> tuple[str, ...]:
    return next((group for group in GROUPS if key in group), (key,))


def in_force(key: str, values: Mapping[str, str | None]) -> tuple[str | None, str]:
    """The value that holds for `key`, in its own unit, and the key that gives it. None if it is not known."""
    own = values.get(key)
    unset, stand_in = _FALLBACKS.get(key, (None, plain_key(key)))
    if own not in (None, unset):
        return own, key
    group = group_of(key)
    for other in (*group[group.index(key) + 1 :], stand_in):
        value = values.get(other) or _DEFAULTS.get(other)
        if value is not None and value != own:
            return _in_unit_of(key, other, value), other
    return own, key


def milliseconds(key: str, value: str) -> str:
    """The value of a key in minutes or hours, in milliseconds. That of any other key stays as it is."""
    return _in_unit_of(group_of(key)[0], key, value)


def _in_unit_of(key: str, other: str, value: str) -> str:
    mine, its = (_MILLISECONDS.get(name.rpartition(".")[2], 1) for name in (key, other))
    return str(int(value) * its // mine) if value.isdigit() else value
