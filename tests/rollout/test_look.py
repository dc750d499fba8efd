"""Looks, and the way in to a broker that closes connections: the real agent, on made-up brokers."""

import contextlib
import time

import pytest

from brokerlab.errors import InputError
from brokerlab.production.inventory import Client, parse
from brokerlab.production.lockout import LIMIT, LockedOut
from brokerlab.remote.link import AgentOutOfMemory, CommandFailed
from tests.support import made_up

pytestmark = pytest.mark.kafka

TOPICS = 3_201  # more chunks than are in flight at once, and a short last one
FIRST = "team-000.service.events.00000"


@pytest.fixture(scope="module")
def brokers():
    with made_up.brokers(8, TOPICS, partitions=5) as started:
        yield started


@pytest.fixture(scope="module")
def live(brokers, tmp_path_factory):
    with brokers.cluster(tmp_path_factory.mktemp("logs")) as cluster:
        yield cluster


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    for module in ("lockout", "cluster"):
        monkeypatch.setattr(f"brokerlab.production.{module}.BRIEFLY", 1.0)


@contextlib.contextmanager
def told(brokers, *orders):
    brokers.tell(*orders)
    try:
        yield
    finally:
        brokers.tell(*(f"no {order}" for order in orders))


def test_a_look_in_chunks_has_every_partition_once(live):
    view = live.view()
    assert view.brokers == set(range(1, 9))
    assert len({each.name for each in view.partitions}) == len(view.partitions) == 5 * TOPICS
    for each in view.partitions:
        number = int(each.topic[-5:])
        assert each.replicas == each.isr == tuple((number + 7 * each.partition + n) % 8 + 1 for n in range(3))
        assert (each.min_isr, each.own_min_isr) == ((1, True) if number % 10 == 0 else (2, False))
    names = [each.topic for each in view.partitions]
    found = live.kafka.admin.some_configs("TOPIC", [*names, "gone"], ["min.insync.replicas", "no.such.key"])
    assert {name: {key: each.value for key, each in own.items()} for name, own in found.items()} == {
        each.topic: {"min.insync.replicas": str(each.min_isr)} for each in view.partitions
    }
    assert sum(len(each.replicas) for each in live.kafka.admin.log_dirs()) == 15 * TOPICS


def test_topics_that_the_login_cannot_see_are_named_and_refused(brokers, live):
    second = "team-001.service.events.00001"
    with told(brokers, f"hidden {FIRST}", f"unreadable {second}"), pytest.raises(CommandFailed) as refusal:
        live.view()
    assert f"may not describe: {FIRST}. " in str(refusal.value)
    assert f"settings of these topics: {second}. " in str(refusal.value)
    assert "Describe and DescribeConfigs on every topic" in str(refusal.value)


def test_a_login_that_cannot_see_the_log_directories_is_refused(brokers, live):
    with (
        told(brokers, "forbids-log-dirs *"),
        pytest.raises(CommandFailed, match=r"Describe and .* the cluster"),
    ):
        live.view()


def test_only_topics_that_are_gone_drop_out_of_a_look(brokers, live):
    def topics():
        return {each.topic for each in live.view().partitions}

    with told(brokers, f"unlisted {FIRST}", f"future {FIRST}"):
        view = live.view()
        assert FIRST in {each.topic for each in view.partitions}, "one that is too new to be listed"
        assert view.moving == tuple(f"{FIRST}-{n}" for n in range(5))
    with told(brokers, f"unlisted {FIRST}", f"unknown {FIRST}"):
        assert len(topics()) == TOPICS - 1, "a stray one, or one that is being deleted"
    with told(brokers, f"unknown {FIRST}"), pytest.raises(CommandFailed, match=f"agree on the topic {FIRST}"):
        live.view()


def test_the_metadata_log_is_no_hidden_topic_and_silent_brokers_cost_one_wait(tmp_path):
    with made_up.brokers(9, 1) as few, few.cluster(tmp_path) as cluster:
        few.tell("topic __cluster_metadata", "hidden __cluster_metadata")
        assert {each.topic for each in cluster.view().partitions} == {FIRST}
        cluster.kafka.timeout = 4
        few.tell(*(f"stalls {broker}" for broker in range(2, 10)))
        assert cluster.view().brokers == {1}


def test_running_out_of_time_names_the_variable(brokers, tmp_path):
    with brokers.cluster(tmp_path, admin_timeout_seconds=0.01) as cluster:
        cluster.checked_agent(30)
        with pytest.raises(CommandFailed, match=r"raise production_admin_timeout_seconds, which is 0\.01"):
            cluster.view()


def test_running_out_of_heap_names_the_variable(tmp_path):
    with (
        made_up.brokers(3, 200, partitions=1500) as many,
        many.cluster(tmp_path, admin_heap_mb=32) as cluster,
        pytest.raises(AgentOutOfMemory, match="Raise production_admin_heap_mb, which is 32"),
    ):
        cluster.view()


def test_bad_limits_are_refused_together():
    variables = {"production_admin_heap_mb": "1GiB", "production_admin_timeout_seconds": 0}
    with pytest.raises(
        InputError, match=r"production_admin_heap_mb is .* production_admin_timeout_seconds is 0"
    ):
        parse(Client, "production", variables)


def test_a_broker_that_closes_connections_is_reached_from_a_spare_address(brokers, tmp_path):
    with told(brokers, "closes 127.0.0.1"), brokers.cluster(tmp_path) as cluster:
        node = cluster.nodes[0]
        cluster.alter_broker_configs(node, {LIMIT: "2"})
        began = time.monotonic()
        assert cluster.broker_configs(node)[LIMIT].source == "DYNAMIC_BROKER_CONFIG"
        assert time.monotonic() - began < 1, "the way in is remembered"
        cluster.alter_broker_configs(None, {LIMIT: None})
        assert LIMIT not in cluster.broker_configs(node)
        assert cluster.kafka is cluster.agent()


def test_a_locked_out_start_still_tells_one_cluster_from_another(brokers, tmp_path):
    with (
        told(brokers, "closes 127.0.0.1"),
        brokers.cluster(tmp_path, cluster_id="another") as cluster,
        pytest.raises(InputError, match="not in the cluster"),
    ):
        _ = cluster.kafka


def test_with_no_way_in_the_error_names_the_limit_and_the_way_out(brokers, tmp_path):
    with (
        told(brokers, "closes *"),
        brokers.cluster(tmp_path, admin_timeout_seconds=1) as cluster,
        pytest.raises(LockedOut) as failure,
    ):
        cluster.broker_configs(cluster.nodes[1])
    message = str(failure.value)
    assert "kafka2 accepts connections and then closes them" in message
    assert f"127.0.0.1:{brokers.ports[1]} --alter --entity-type brokers --entity-name 2" in message
    assert f"--delete-config {LIMIT}" in message
    assert "their addresses" not in message
