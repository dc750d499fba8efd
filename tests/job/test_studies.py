"""Every shipped study, shrunk as far as it goes, runs to a report."""

import json

import pytest

from brokerlab.suite import twins
from tests.support.containers import Spec, start
from tests.support.job import LIGHT, Job, kill_all, local_inventory
from tests.support.runs import summary

pytestmark = [pytest.mark.kafka, pytest.mark.slow]

SHRUNK = {"lab_scale": 0.001}
HOUR = 3600


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    workspace = tmp_path_factory.mktemp("studies")
    inventory = local_inventory(workspace, brokers=3, **SHRUNK)
    try:
        Job(workspace, "deploy", inventory).finish()
        yield lambda study: Job(workspace, "benchmark", inventory, lab_suite=study).finish(seconds=HOUR)
        Job(workspace, "destroy", inventory).finish()
    finally:
        kill_all(workspace)


def assert_all_ran(job):
    points = job.run.read().suite.points
    assert {trial.point for trial in job.run.trials()} == {point.id for point in twins.to_run(points)}
    rates = {row["point"]: row["records_per_s"] for row in summary(job.run.path) if not row["workload"]}
    # Every point has a row, and identical points share one measurement.
    assert rates == {point: rates[original] for point, original in twins.originals(points).items()}
    assert any(rates.values())


@pytest.mark.parametrize("study", ["single-node", "ramp", "consumer", "scaling", "cross-cloud", "broker"])
def test_study(lab, study):
    assert_all_ran(lab(study))


@pytest.mark.parametrize("study", ["transactions", "share-groups", "upgrade"])
def test_every_trial_of_a_study_succeeds(lab, study):
    job = lab(study)
    assert_all_ran(job)
    assert [trial.reason for trial in job.run.trials() if trial.status != "ok"] == []


def test_platform_measures_each_workload_and_finds_a_load_factor(lab):
    job = lab("platform")
    assert_all_ran(job)
    measured = {trial.point: trial.measurement for trial in job.run.trials()}
    assert all(list(each.workloads) == ["orders", "clicks", "cdc"] for each in measured.values())
    assert measured["growth/1"].load_factor > 0


def test_optimize_searches_its_default_space_to_an_answer(lab):
    run = lab("optimize").run
    found, stored = json.loads((run.path / "optimize.json").read_text()), run.read()
    assert found["status"] != "unfinished"
    tried = {key for step in stored.search.steps for key in step.changes}
    assert {key.partition(".")[0] for key in tried} == {"producer", "consumer", "broker"}
    assert (run.path / "recommend" / "profile.yml").exists()


def test_producer_labels_the_points_that_their_throttle_held_back(lab):
    job = lab("producer")
    assert_all_ran(job)
    points = job.run.read().suite.points
    throttled = [row for point, row in zip(points, summary(job.run.path), strict=True) if point.rate == 30]
    assert {row["limited_by"] for row in throttled} == {"offered_rate"}


def test_logging_has_ten_rows_of_nine_sizes(lab):
    job = lab("logging")
    assert_all_ran(job)
    assert len([row for row in summary(job.run.path) if row["records_per_s"]]) == 10 * 9


@pytest.mark.hosts
def test_host(workspace):
    specs = [Spec("broker1", ["kafka_broker"], disks=1), Spec("load1", ["load", "zookeeper"])]
    variables = LIGHT | SHRUNK | {"kafka_version": "3.9.2", "kafka_metadata_mode": "zookeeper"}
    # A container cannot change vm.* sysctls, so those points must come out as skipped, not as measured.
    variables |= {"tuning_accept_read_only": True, "baseline_tools": ["dd"], "baseline_size": "16MiB"}
    with start(specs) as hosts:
        job = Job(workspace, "full_benchmark", hosts.inventory, lab_suite="host", **variables).finish(
            seconds=HOUR
        )
    assert_all_ran(job)
    measured = {row["sweep"] for row in summary(job.run.path) if row["records_per_s"]}
    assert {"g1-pause-target", "read-ahead", "queue-depth", "profile", "zookeeper-sync"} <= measured
    assert all("did not take" in trial.reason for trial in job.run.trials() if trial.status != "ok")
