"""Settings that buy speed with the risk of losing records."""

from collections.abc import Mapping

from brokerlab.analysis.settings import differing

_KEYS = frozenset(
    {
        "replication_factor",
        "producer.acks",
        "producer.request.required.acks",
        "producer.enable.idempotence",
        "producer.retries",
        "producer.message.send.max.retries",
        "topic.min.insync.replicas",
        "topic.flush.messages",
        "topic.flush.ms",
        "topic.unclean.leader.election.enable",
        "broker.min.insync.replicas",
        "broker.default.replication.factor",
        "broker.offsets.topic.replication.factor",
        "broker.log.flush.interval.messages",
        "broker.log.flush.interval.ms",
        "broker.log.flush.scheduler.interval.ms",
        "broker.unclean.leader.election.enable",
        "consumer.check.crcs",
        "zookeeper.forceSync",
    }
)
# Keeping less is faster on a tight disk, and loses records as surely as a missing sync.
_PREFIXES = ("topic.retention.", "broker.log.retention.", "topic.cleanup.policy", "broker.log.cleanup.policy")
_RISKY_MOUNTS = ("barrier", "data=", "commit=", "sync")


def at_stake(first: Mapping[str, str], second: Mapping[str, str]) -> list[str]:
    """The keys in which two flat settings differ, and which bear on durability."""
    mounts = first.get("disk.mount_options", "") + second.get("disk.mount_options", "")
    risky = any(word in mounts for word in _RISKY_MOUNTS)
    return [
        key
        for key in differing(first, second)
        if key in _KEYS or key.startswith(_PREFIXES) or (key == "disk.mount_options" and risky)
    ]
