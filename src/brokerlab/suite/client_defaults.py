"""What the Java client does where a suite does not say."""

from brokerlab.kafka_keys.changes import changing_defaults
from brokerlab.suite.model import Point

# From 4.0 on, for the keys that are commonly varied.
_DEFAULTS = {
    "producer.acks": "all",
    "producer.batch.size": "16384",
    "producer.buffer.memory": "33554432",
    "producer.compression.type": "none",
    "producer.enable.idempotence": "true",
    "producer.linger.ms": "5",
    "producer.max.in.flight.requests.per.connection": "5",
    "producer.max.request.size": "1048576",
    "producer.receive.buffer.bytes": "32768",
    "producer.send.buffer.bytes": "131072",
    "consumer.fetch.max.bytes": "52428800",
    "consumer.fetch.max.wait.ms": "500",
    "consumer.fetch.min.bytes": "1",
    "consumer.max.partition.fetch.bytes": "1048576",
    "consumer.max.poll.records": "500",
    "consumer.receive.buffer.bytes": "65536",
    "consumer.send.buffer.bytes": "131072",
}


def client_default(key: str, load: Point, kafka_version: str | None) -> str | None:
    """None if it is not known. `kafka_version` is the lab's, which the stock tools share."""
    section, _, name = key.partition(".")
    if load.driver == "librdkafka" or section not in ("producer", "consumer"):
        return None
    if load.driver == "stock" and key == "consumer.receive.buffer.bytes":
        return None  # the tool sets its own
    version = (load.kafka_version or kafka_version) if load.driver == "stock" else load.client_version
    return (version and changing_defaults(section, version).get(name)) or _DEFAULTS.get(key)
