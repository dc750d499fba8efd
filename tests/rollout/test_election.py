import pytest

from brokerlab.kafka.admin import Partition
from tests.rollout.real import admin_agent
from tests.support.kafka import LocalKafka
from tests.support.shell import wait_until

pytestmark = [pytest.mark.kafka, pytest.mark.slow]


def test_a_partition_is_handed_to_its_preferred_leader(tmp_path):
    with LocalKafka(tmp_path, brokers=2, heap="256m") as brokers, admin_agent(brokers.launch()) as kafka:

        def now() -> Partition:
            return kafka.admin.partitions(["t"])[0]

        kafka.admin.create_topics(["t"], 1, 2)
        first, second = now().replicas
        kafka.admin.reassign({("t", 0): (second, first)})
        wait_until(lambda: now().replicas == [second, first], 60, "the new order")
        assert now().leader == first
        kafka.elect([now()])
        wait_until(lambda: now().leader == second, 60, "the preferred leader")
