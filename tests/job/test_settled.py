"""Figures from new clusters with the stock JVM settings. They need an otherwise idle machine."""

from statistics import fmean

import pytest

from brokerlab.analysis import results, sweeps
from brokerlab.analysis.figures import records_per_s
from tests.support.job import Job, local_inventory, write_suite

pytestmark = [pytest.mark.kafka, pytest.mark.slow]

STOCK = {"kafka_jvm_flags": [], "benchmark_warmup_limit": "5min", "baseline_tools": ["dd"]}
REPLICATED = {"replication_factor": 3, "partitions": 6}


def run(workspace, suite, **variables):
    inventory = local_inventory(workspace, brokers=3, **STOCK | variables)
    job = Job(workspace, "full_benchmark", inventory, lab_suite=suite).finish(seconds=2400)
    print(job.run.path, [stage.settling for stage in job.run.read().stages])
    trials = list(job.run.trials())
    assert [trial.measurement.unsettled for trial in trials] == [None] * len(trials)
    return job.run, trials


def test_a_restart_that_changes_nothing_has_no_winner(workspace):
    sweep = {"name": "restart", "vary": {"broker.delete.records.purgatory.purge.interval.requests": [1, 2]}}
    load = {"rate": "max", "warmup": "1s", "duration": "4s", "repeats": 6, "producer": {"acks": 1}}
    folder, trials = run(workspace, write_suite(workspace, sweep, **REPLICATED | load))
    means = [
        fmean(records_per_s(trial.measurement.produced) for trial in trials if trial.stage == stage)
        for stage in range(3)
    ]
    print("records/s by stage:", means)
    [contest] = sweeps.group(results.read(folder).results)[0].contests
    assert not contest.ranking.beaten
    assert max(means) / min(means) <= 1.15


def test_a_new_zookeeper_cluster_holds_its_rate_in_the_first_trial(workspace):
    load = {"rate": 5000, "consumers": 1, "warmup": "1s", "duration": "3s", "producer": {"acks": "all"}}
    suite = write_suite(workspace, **REPLICATED | load)
    _, [trial] = run(workspace, suite, kafka_version="3.9.2", kafka_metadata_mode="zookeeper")
    print(trial.measurement.produced)
    assert records_per_s(trial.measurement.produced) == pytest.approx(5000, rel=0.01)
    assert fmean(trial.measurement.produced.per_second) == pytest.approx(5000, rel=0.01)


def test_a_search_on_a_new_cluster_agrees_with_its_repeat(workspace):
    load = {
        "rate": "search",
        "consumers": 1,
        "slo": {"p99": "100ms"},
        "repeats": 2,
        "producer": {"acks": "all"},
    }
    _, trials = run(workspace, write_suite(workspace, **REPLICATED | load))
    for trial in trials:
        print(*trial.search, "", sep="\n")
    first, again = (trial.measurement.offered_rate for trial in trials)
    assert first == pytest.approx(again, rel=0.2)
