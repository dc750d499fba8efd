"""Settings that buy speed with the risk of losing records."""

from brokerlab.suite.model import Point

KEYS = frozenset(
    {
        "replication_factor",
        "producer.acks",
        "producer.request.required.acks",
        "producer.enable.idempotence",
        "producer.retries",
        "topic.min.insync.replicas",
        "topic.flush.messages",
        "topic.flush.ms",
        "topic.unclean.leader.election.enable",
        "broker.min.insync.replicas",
        "broker.default.replication.factor",
        "broker.log.flush.interval.messages",
        "broker.log.flush.interval.ms",
        "broker.log.flush.scheduler.interval.ms",
        "broker.unclean.leader.election.enable",
        "consumer.check.crcs",
        "disk.mount_options",
        "zookeeper.forceSync",
    }
)


def at_stake(first: Point, second: Point) -> list[str]:
    """The varied keys in which two points differ, and which bear on durability."""
    keys = dict.fromkeys([*first.varied, *second.varied])
    return [key for key in keys if key in KEYS and first.varied.get(key) != second.varied.get(key)]
