import pytest

from brokerlab.kafka_keys import risk, synonyms, table
from brokerlab.kafka_keys.risk import Risk
from brokerlab.profile import host

SAFE, REFUSES, LOSES = Risk


@pytest.mark.parametrize(
    ("section", "keys"),
    [
        ("broker", table.keys("broker")),
        ("topic", table.keys("topic")),
        ("zookeeper", (*host._ZOOKEEPER_SWITCHES, *host._ZOOKEEPER_TIMES, *host._ZOOKEEPER_COUNTS)),
        ("disk", set(host._DISK_KEYS) - {"mount_options"}),
    ],
)
def test_every_key_has_a_class_and_only_keys_have(section, keys):
    assert sorted(risk.keys(section)) == sorted(keys)


def test_the_common_sysctls_have_a_class():
    assert set(host._COMMON_SYSCTLS) <= set(risk.keys("kernel"))


def test_whatever_is_not_safe_has_a_reason():
    for section, key in risk.table():
        assert bool(risk.reason(section, key)) == (risk.of_key(section, key) is not SAFE), key


def test_a_topics_key_is_classed_as_the_brokers_key_that_it_inherits():
    for broker, topic in synonyms.TOPIC_KEYS.items():
        assert risk.table()["broker", broker] == risk.table()["topic", topic]


@pytest.mark.parametrize(
    ("section", "key", "old", "new", "there", "back"),
    [
        ("broker", "log.retention.ms", "604800000", "60000", LOSES, SAFE),
        ("broker", "log.retention.bytes", "-1", "1000000000000", LOSES, SAFE),
        ("topic", "local.retention.ms", "-2", "1000", LOSES, SAFE),
        ("topic", "retention.ms", "5", "5", SAFE, SAFE),
        ("broker", "log.cleanup.policy", "delete", "compact", LOSES, LOSES),
        ("broker", "log.cleanup.policy", "compact", "delete,compact", LOSES, SAFE),
        ("topic", "cleanup.policy", "compact, delete", "delete,compact", SAFE, SAFE),
        ("broker", "unclean.leader.election.enable", "false", "true", LOSES, SAFE),
        ("broker", "min.insync.replicas", "2", "1", LOSES, REFUSES),
        ("broker", "offsets.commit.required.acks", "-1", "1", LOSES, REFUSES),
        ("broker", "offsets.retention.minutes", "10080", "60", LOSES, SAFE),
        ("broker", "log.flush.interval.messages", "1", "9223372036854775807", LOSES, SAFE),
        ("broker", "inter.broker.protocol.version", "3.8", "3.9", LOSES, LOSES),
        ("broker", "message.max.bytes", "1048588", "1000", REFUSES, SAFE),
        ("broker", "log.index.interval.bytes", "4096", "512", REFUSES, SAFE),
        ("broker", "log.index.size.max.bytes", "10485760", "65536", REFUSES, SAFE),
        ("broker", "group.min.session.timeout.ms", "6000", "60000", REFUSES, SAFE),
        ("broker", "listener.name.out.max.connections", "10", "5", REFUSES, SAFE),
        ("broker", "listener.name.out.plain.connections.max.reauth.ms", "0", "5", REFUSES, SAFE),
        ("broker", "listener.name.out.num.network.threads", "3", "1", SAFE, SAFE),
        ("broker", "acme.plugin.mode", "a", "b", REFUSES, REFUSES),
        ("zookeeper", "forceSync", "yes", "no", LOSES, SAFE),
        ("zookeeper", "autopurge.purgeInterval", "0", "24", LOSES, SAFE),
        ("zookeeper", "autopurge.purgeInterval", "1", "24", SAFE, SAFE),
        ("zookeeper", "maxClientCnxns", "0", "60", REFUSES, SAFE),
        ("disk", "mount_options", "relatime", "noatime,nobarrier", LOSES, SAFE),
        ("disk", "mount_options", "nobarrier", "nobarrier,logbsize=256k", SAFE, SAFE),
        ("disk", "mount_options", "barrier=1", "barrier=0", LOSES, SAFE),
        ("disk", "mount_options", "noatime", "noatime,acme", REFUSES, SAFE),
        ("kernel", "vm.max_map_count", "1048576", "262144", REFUSES, SAFE),
        ("jvm", "MaxHeapSize", "24g", "6144m", REFUSES, SAFE),
    ],
)
def test_a_change_is_classed_by_its_direction(section, key, old, new, there, back):
    assert (risk.of_change(section, key, old, new), risk.of_change(section, key, new, old)) == (there, back)


@pytest.mark.parametrize(
    ("key", "old", "new", "expected"),
    [
        ("log.retention.ms", None, "999999999999", LOSES),
        ("log.retention.ms", None, "-1", SAFE),
        ("log.retention.ms", "5", None, LOSES),
        ("log.retention.ms", "${env:KEEP}", "5", LOSES),
        ("unclean.leader.election.enable", None, "true", LOSES),
        ("unclean.leader.election.enable", None, "false", SAFE),
    ],
)
def test_a_value_that_is_not_known_is_taken_for_the_worst(key, old, new, expected):
    assert risk.of_change("broker", key, old, new) is expected


def test_what_has_no_class_is_told_apart():
    assert not risk.is_known("broker", "listener.name.out.acme.x")
    assert not risk.is_known("disk", "mount_options", "noatime,acme")
    assert risk.is_known("disk", "mount_options", "noatime,commit=60")


@pytest.mark.parametrize(
    ("key", "values", "expected"),
    [
        ("log.retention.ms", {"log.retention.hours": "720"}, ("2592000000", "log.retention.hours")),
        ("log.retention.minutes", {"log.retention.hours": "2"}, ("120", "log.retention.hours")),
        ("log.retention.ms", {"log.retention.minutes": "-1"}, ("-1", "log.retention.minutes")),
        (
            "log.retention.ms",
            {"log.retention.ms": "5", "log.retention.hours": "2"},
            ("5", "log.retention.ms"),
        ),
        ("log.roll.ms", {}, ("604800000", "log.roll.hours")),
        ("log.roll.jitter.ms", {"log.roll.jitter.hours": "1"}, ("3600000", "log.roll.jitter.hours")),
        (
            "log.flush.interval.ms",
            {"log.flush.scheduler.interval.ms": "9"},
            ("9", "log.flush.scheduler.interval.ms"),
        ),
        ("listener.name.out.max.connections", {"max.connections": "7"}, ("7", "max.connections")),
        ("forceSync", {}, ("yes", "forceSync")),
        ("acme.x", {}, (None, "acme.x")),
    ],
)
def test_the_value_in_force_comes_through_synonyms(key, values, expected):
    assert synonyms.in_force(key, values) == expected
