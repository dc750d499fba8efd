"""Which of a suite's keys are settings that could go to production. The others describe what is measured."""

from brokerlab.profile.sections import SECTIONS as HOST_SECTIONS
from brokerlab.suite.keys import split_key

_CLIENT = ("producer", "consumer", "client_jvm")
TOPIC = ("topic", "partitions", "replication_factor")


def section_of(key: str) -> str:
    """Such as producer, also for a workload's key."""
    return split_key(key)[1].partition(".")[0]


def is_tunable(key: str, driver: str) -> bool:
    section = section_of(key)
    return section in (*HOST_SECTIONS, "profile", *TOPIC) or (section in _CLIENT and driver != "wire")


def why_not(key: str) -> str:
    """For a key that is not tunable."""
    if key in ("kafka_version", "client_version"):
        return "A version is no setting, and no profile holds one."
    client = section_of(key) in _CLIENT
    return "The wire driver says nothing of a real client." if client else "It describes the load."
