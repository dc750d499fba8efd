"""Brokers whose max.connections.per.ip shuts the admin client out, under a producer and a consumer."""

import time
from functools import partial

import pytest

from brokerlab.production.cluster import opened
from brokerlab.production.lockout import LIMIT, LockedOut
from brokerlab.remote.link import CommandFailed
from tests.rollout import real
from tests.support import foreign
from tests.support.foreign import install, verifiable
from tests.support.shell import wait_until

pytestmark = [pytest.mark.hosts, pytest.mark.kafka, pytest.mark.slow]

# By the time of a later rollback, a KRaft broker's idle connection for passing changes on has been closed.
IDLE_SECONDS = 8


@pytest.fixture(scope="module", params=["zookeeper", "kraft"])
def loaded(request):
    extra = f"connections.max.idle.ms={IDLE_SECONDS * 1000}\n" if request.param == "kraft" else ""
    with foreign.start(request.param, set_up=partial(install.install, extra=extra)) as cluster:
        with verifiable.load(cluster, rate=200) as load:
            yield cluster
        assert (load.result["failed"], load.result["lost"]) == (0, 0)


def operation(cluster, folder):
    job = real.job(cluster, folder)
    return opened(job.hosts, job.client, job.log_dir, None)


def brokers(live):
    return [node for node in live.nodes if node.is_broker]


def set_own(live, node, key, value):
    def taken():
        now = live.broker_configs(node)[key]
        return now.value == value if value else now.source != "DYNAMIC_BROKER_CONFIG"

    began = time.monotonic()
    live.alter_broker_configs(node, {key: value})
    wait_until(taken, 60, f"{node.name} to take {key}={value}")
    print(f"{node.name}: {key}={value} in {time.monotonic() - began:.1f} s")


@pytest.mark.parametrize("limit", ["2", "1"])
def test_the_limit_is_taken_off_by_the_same_run_and_by_a_later_one(loaded, tmp_path, limit):
    with operation(loaded, tmp_path) as live:
        before = [live.broker_configs(node) for node in brokers(live)]
        set_own(live, brokers(live)[1], LIMIT, limit)
        set_own(live, brokers(live)[1], LIMIT, None)
        for node in brokers(live):
            set_own(live, node, LIMIT, limit)
    time.sleep(IDLE_SECONDS + 2)

    with operation(loaded, tmp_path) as live:
        first, second, _ = brokers(live)
        if limit == "1":
            # Replication has used it up. With 2, who gets in depends on where the controller is.
            with pytest.raises(CommandFailed, match=r"did not answer|Timed out"):
                live.kafka.admin.broker_configs(second.id, timeout=2)
        # A broker still judges a change that it cannot pass on.
        with pytest.raises(CommandFailed, match=r"num\.io\.threads") as refusal:
            live.alter_broker_configs(first, {"num.io.threads": "many"})
        assert not isinstance(refusal.value, LockedOut)
        live.alter_broker_configs(None, {"log.flush.interval.ms": None})
        for node in brokers(live):
            assert live.broker_configs(node)[LIMIT].value == limit
        for node in brokers(live):
            set_own(live, node, LIMIT, None)
        assert [live.broker_configs(node) for node in brokers(live)] == before
        assert live.view().brokers == {1, 2, 3}
    print(sorted(str(log.relative_to(tmp_path)) for log in tmp_path.glob("logs/*/agent.log")))
