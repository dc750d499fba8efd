"""A suite's `optimize`, through the playbook, on real brokers."""

import json
import signal

import pytest

from tests.support.job import Job, assert_nothing_runs, local_inventory, process_of, write_suite

pytestmark = pytest.mark.kafka


def optimizing(workspace, optimize, **base):
    file = write_suite(workspace, **base)
    suite = json.loads(file.read_text())
    del suite["base"]["repeats"]
    file.write_text(json.dumps(suite | {"optimize": optimize}))
    return str(file)


def answer(run):
    return json.loads((run.path / "optimize.json").read_text())


def test_a_planted_wait_is_found(workspace):
    space = {"producer.linger.ms": [50, 400], "producer.send.buffer.bytes": ["128KiB", "256KiB"]}
    asked = {"goal": "latency", "budget": 14, "space": space}
    suite = optimizing(workspace, asked, record_size=20, producer={"linger.ms": 400}, slo={"p99": "300ms"})
    job = Job(
        workspace, "full_benchmark", local_inventory(workspace), "--skip-tags=baseline", lab_suite=suite
    )
    job.finish()

    found = answer(job.run)
    assert found["changes"]["producer.linger.ms"] == "50"
    assert 0.5 < found["gain"]["low"] <= found["gain"]["share"] <= found["gain"]["high"] < 1
    assert "linger.ms=50" in (job.run.path / "recommend" / "producer.properties").read_text()
    assert len(list(job.run.trials())) <= 14
    assert_nothing_runs(workspace)


@pytest.mark.slow
def test_a_search_with_restarts_outlives_a_fatal_setting_and_a_kill(workspace):
    # Followers wait for a megabyte, and acks=all waits for them. No broker starts with 16 MB for its classes.
    space = {
        "broker.replica.fetch.min.bytes": [1, "1MiB"],
        "jvm.MaxMetaspaceSize": ["16m", "256m"],
        "producer.linger.ms": [0, 5],
    }
    base = {"replication_factor": 2, "broker.replica.fetch.min.bytes": "1MiB", "jvm.MaxMetaspaceSize": "256m"}
    base["broker.replica.fetch.wait.max.ms"] = 100
    suite = optimizing(workspace, {"goal": "latency", "budget": 24, "space": space}, record_size=100, **base)
    inventory = local_inventory(workspace, brokers=2, lab_suite=suite, kafka_start_timeout=60)
    killed = Job(workspace, "full_benchmark", inventory, "--skip-tags=baseline")
    killed.wait_for(r"trial 6 of .*left")
    killed.process.kill()
    killed.finish(-signal.SIGKILL).wait_for("Report: ")
    assert_nothing_runs(workspace)
    run = killed.run
    before = list(run.trials())
    assert (answer(run)["status"], answer(run)["changes"]) == ("unfinished", {})

    Job(workspace, "full_benchmark", inventory, "--skip-tags=baseline", lab_resume=run.path).finish()
    stored, trials = run.read(), list(run.trials())
    assert stored.status == "complete"
    assert trials[: len(before)] == before
    assert [(each.point, each.repeat) for each in trials] == [
        (e.point, e.repeat) for e in stored.search.steps
    ]
    assert len(trials) <= 24
    points = {point.id: point for point in stored.suite.points}
    fatal = [trial for trial in trials if points[trial.point].jvm["MaxMetaspaceSize"] == str(16 << 20)]
    assert fatal
    assert all(trial.status == "failed" and "did not start" in trial.reason for trial in fatal)
    for trial in (trial for trial in trials if trial.status == "ok"):
        for host in ("broker1", "broker2"):
            in_force = stored.stages[trial.stage].settings[host]["broker"]["replica.fetch.min.bytes"]
            assert in_force == points[trial.point].broker["replica.fetch.min.bytes"]
    assert answer(run)["changes"]["broker.replica.fetch.min.bytes"] == "1"
    assert answer(run)["gain"]["low"] > 0.5
    assert "replica.fetch.min.bytes" in (run.path / "recommend" / "profile.yml").read_text()
    assert_nothing_runs(workspace)


@pytest.mark.slow
def test_a_broker_that_dies_in_a_trial_is_a_bad_result(workspace):
    space = {"producer.linger.ms": "0..100", "producer.batch.size": "4KiB..64KiB"}
    suite = optimizing(workspace, {"budget": 12, "space": space}, rate="max", slo={"p99": "100ms"})
    job = Job(
        workspace, "full_benchmark", local_inventory(workspace), "--skip-tags=baseline", lab_suite=suite
    )
    job.wait_for(r"(?s)searching \((?!your settings)[^\n]*\): (measure|warmup) at")
    process_of(workspace, "kafka.Kafka").kill()
    job.finish()

    stored, trials = job.run.read(), list(job.run.trials())
    assert stored.status == "complete"
    assert sum("A broker went down" in (trial.reason or "") for trial in trials) == 1
    assert trials[-1].status == "ok"
    # With a bound at full speed, each trial is a short search for the rate.
    assert all(trial.search for trial in trials if trial.status == "ok")
    assert_nothing_runs(workspace)
