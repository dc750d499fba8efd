"""Bottlenecks planted on the test hosts are named rightly. It wants a machine with nothing else to do."""

import json
from collections import Counter
from contextlib import contextmanager

import pytest

from brokerlab.analysis import results
from tests.metrics.lab import HostLab
from tests.support.containers import Spec, start

pytestmark = [pytest.mark.hosts, pytest.mark.kafka, pytest.mark.slow]

SPECS = [Spec("broker1", ["kafka_broker", "kafka_controller"], disks=1), Spec("load1", ["load"])]
BASE = {"partitions": 2, "replication_factor": 1, "warmup": "2s", "duration": "3s", "repeats": 10}
SLOW = 10_000_000  # bytes a second


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with start(SPECS) as hosts:
        lab = HostLab(hosts, tmp_path_factory.mktemp("planted"))
        lab.play("deploy")
        yield lab


@contextmanager
def limited(limit, value):
    limit(value)
    try:
        yield
    finally:
        limit(None)


def take_baselines(lab):
    lab.run(
        "baseline", "baselines", baseline_tools=["dd", "iperf3"], baseline_size="64MiB", baseline_test_time=3
    )


def measure(lab, name, **keys):
    suite = lab.workspace / f"{name}.yml"
    suite.write_text(json.dumps({"name": name, "base": BASE | keys}))
    folder = lab.run("benchmark", name, lab_suite=str(suite), benchmark_warmup_limit="20s")
    [measured] = results.read(folder).measured
    return folder, measured


def expect(lab, cause, **keys):
    _, measured = measure(lab, cause, **keys)
    limits = [repeat.limit for repeat in measured.repeats]
    named = Counter(limit.name for limit in limits)
    print(cause, dict(named), limits[-1].evidence)
    assert set(named) <= {cause, "unknown"}, limits
    assert named[cause] >= 9, limits
    return measured


def test_a_low_offered_rate(lab):
    take_baselines(lab)
    expect(lab, "offered_rate", rate=2000)


def test_capped_broker_cpu(lab):
    with limited(lab.hosts["broker1"].limit_cpu, 0.25):
        expect(lab, "broker_cpu")


def test_a_capped_generator(lab):
    with limited(lab.hosts["load1"].limit_cpu, 0.25):
        expect(lab, "load_generator")


def test_a_client_quota(lab):
    alter = ["load1", "org.apache.kafka.tools.ConfigCommand", "--alter", "--client-defaults"]
    lab.kafka_tool(*alter, f"--add-config=producer_byte_rate={SLOW // 5}")
    try:
        expect(lab, "quota")
    finally:
        lab.kafka_tool(*alter, "--delete-config=producer_byte_rate")


def test_a_limited_link(lab):
    with limited(lab.hosts["broker1"].limit_network, SLOW):
        take_baselines(lab)
        expect(lab, "network")


def test_a_throttled_disk_and_the_headroom_predicted_for_it(lab):
    with limited(lab.hosts["broker1"].limit_disks, SLOW):
        take_baselines(lab)
        today, _ = measure(lab, "today", rate=3000, repeats=1)
        saturated = expect(lab, "disk")
    plan = json.loads(lab.command("capacity", today.path, "--json").stdout)
    predicted, measured = plan["scenarios"][0]["headroom"], saturated.rate.mean / 3000 - 1
    print(f"headroom: {predicted:.1%} predicted, {measured:.1%} measured")
    assert plan["bounds"][0]["resource"] == "disk"
    assert measured == pytest.approx(predicted, rel=0.15)
