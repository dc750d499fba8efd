"""The main job over SSH."""

import json

import pytest

from tests.support.containers import Spec, start
from tests.support.job import LIGHT, Job, write_suite

pytestmark = [pytest.mark.hosts, pytest.mark.kafka]

NODE = ["kafka_broker", "kafka_controller"]
TINY_BASELINES = {"baseline_size": "16MiB", "baseline_test_time": "1s"}
SYSCTL = "net.ipv4.tcp_fin_timeout"


def test_three_brokers_and_two_load_hosts(workspace):
    specs = [Spec(f"broker{n}", NODE, disks=1) for n in (1, 2, 3)] + [
        Spec(f"load{n}", ["load"]) for n in (1, 2)
    ]
    suite = write_suite(
        workspace,
        mode="end_to_end",
        producers=3,
        consumers=2,
        partitions=6,
        replication_factor=3,
        duration="3s",
    )
    variables = LIGHT | TINY_BASELINES | {"baseline_tools": ["dd", "round_trip"]}
    with start(specs) as hosts:
        job = Job(workspace, "full_benchmark", hosts.inventory, lab_suite=suite, **variables).finish()
        for guest in hosts:
            assert "java" not in guest.sh("ps -eo comm")

    [trial] = job.run.trials()
    seen = trial.measurement
    assert [generator.host for generator in seen.generators] == ["load1", "load2"]
    assert seen.produced.total_records == seen.consumed.total_records == seen.log_records == 500 * 3.5
    assert seen.end_to_end_latency.clock_error_us > 0
    assert set(trial.metrics) == {spec.name for spec in specs}
    assert {path.name for path in job.run.logs.iterdir() if path.is_dir()} == set(trial.metrics)


@pytest.mark.slow
def test_a_sweep_of_host_settings_puts_the_originals_back(workspace):
    suite = write_suite(
        workspace,
        # Neither thread count can be reached from 8, or left, in one step.
        {"name": "live", "vary": {"broker.num.io.threads": [2, 20]}},
        {
            "name": "staged",
            "fixed": {"disk.read_ahead_kb": 4096, "jvm.heap": "600MiB", "broker.queued.max.requests": 77},
            "vary": {f"kernel.{SYSCTL}": [17]},
        },
    )
    variables = LIGHT | {"lab_suite": suite, "baseline_tools": ["dd"]} | TINY_BASELINES
    with start([Spec("broker1", [*NODE, "load"], disks=1)]) as hosts:
        swept = Job(workspace, "full_benchmark", hosts.inventory, lab_keep=True, **variables).finish()
        assert hosts["broker1"].sh(f"sysctl -n {SYSCTL}").strip() == "60"
        plain = variables | {"lab_suite": write_suite(workspace, name="plain")}
        after = Job(workspace, "benchmark", hosts.inventory, **plain).finish()

    run = swept.run.read()
    points = {point.id: point for point in run.suite.points}
    for trial in swept.run.trials():
        point, settings = points[trial.point], run.stages[trial.stage].settings["broker1"]
        if point.sweep == "live":
            assert trial.in_force == {"broker1": point.broker}
            assert settings["broker"].get("queued.max.requests", "500") == "500"
        else:
            assert settings["kernel"][SYSCTL] == "17"
            assert '"4096"' in json.dumps(settings["disk"])
            assert settings["jvm"]["heap_bytes"] == 600 * 2**20
            assert settings["broker"]["queued.max.requests"] == "77"
    assert len(list(swept.run.trials())) == 3
    assert after.run.read().cluster.hosts[0].settings == run.cluster.hosts[0].settings
