"""Observing, planning and applying on two real brokers, with no hosts to log in to."""

import time
from functools import partial
from pathlib import Path

import pytest

from brokerlab.kafka.view import Partition, View
from brokerlab.production.inventory import Client
from brokerlab.rebalance import observe, plan_file, run
from brokerlab.rebalance.target import RebalanceTarget
from tests.rebalance import load
from tests.rebalance.made_up import chosen
from tests.rollout.real import LIMITS, admin_agent
from tests.support.kafka import LocalKafka

pytestmark = pytest.mark.kafka


class TwoDirectories(LocalKafka):
    def log_dir(self, node):
        return f"{self.folder}/{node}a,{self.folder}/{node} b"


class Hostless:
    """Kafka's own account of its health, without systemd's."""

    nodes, now, sleep = [], time.monotonic, time.sleep

    def __init__(self, kafka):
        self.kafka, self.elect = kafka, kafka.elect

    def view(self):
        health = self.kafka.health(kraft=True)
        partitions = [
            Partition(p["topic"], p["partition"], p["leader"], tuple(p["replicas"]), tuple(p["isr"]), 1)
            for p in health["partitions"]
        ]
        up = frozenset(broker["id"] for broker in health["brokers"])
        return View(health["cluster_id"], {}, up, partitions, {}, frozenset(), moving=tuple(health["moving"]))


def test_four_partitions_on_one_disk_end_on_four(tmp_path):
    with TwoDirectories(tmp_path, brokers=2, heap="256m") as brokers, admin_agent(brokers.launch()) as kafka:
        level(brokers, kafka, tmp_path)


def level(brokers, kafka, folder):
    admin = kafka.admin
    load.arrange(admin, "t", [[(1, f"{folder}/1a")]] * 4)
    admin.alter_broker_configs(1, {"leader.replication.throttled.rate": "7654321"})
    before = load.until(lambda: load.throttles(admin, [1, 2], ["t"]), "the user's own throttle")
    watch = partial(observe.observe, kafka, lambda: dict)
    site = RebalanceTarget(Hostless(kafka), admin, watch, lambda _: None, print)
    limits = LIMITS.model_copy(update={"wait_seconds": 120})

    def job(window):
        options = chosen(window=window, quiet_load=0, min_free=0, tolerance="40%")
        return run.Job([], Client(), limits, options, Path(), folder, print)

    (folder / "client.properties").touch()
    with load.skewed(brokers.bootstrap, folder / "client.properties", "t", [40] * 4):
        plan = plan_file.read(run.advise(job(6), site, None).folder / "plan.yml")
        assert [step.kind for step in plan.steps] == ["directory", "broker", "broker"]
        outcome = run.apply(job(2), site, None, plan)
        assert not outcome.failed, outcome.message
    places = [place for own in load.held(admin, "t").values() for place in own]
    assert sorted(places) == sorted((n, f"{folder}/{n}{disk}") for n in (1, 2) for disk in ("a", " b"))
    assert load.throttles(admin, [1, 2], ["t"]) == before
