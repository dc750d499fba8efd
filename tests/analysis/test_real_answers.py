"""compare and recommend, on runs of real brokers."""

import json

import pytest

from brokerlab.analysis import results, sweeps
from tests.support import job

pytestmark = [pytest.mark.kafka, pytest.mark.slow]


def waiting(milliseconds):
    """One batch at a time, each acknowledged only when the follower's fetch has timed out.

    The rate is then set by a timer and not by this machine's speed, so a change of known size can be planted.
    """
    return {
        "rate": "max",
        "partitions": 1,
        "replication_factor": 2,
        "record_size": 200,
        "duration": "3s",
        "repeats": 4,
        "producer.acks": "all",
        "producer.batch.size": 4096,
        "producer.buffer.memory": 131072,
        "producer.max.in.flight.requests.per.connection": 1,
        "broker.replica.fetch.min.bytes": 1_000_000,
        "broker.replica.fetch.wait.max.ms": milliseconds,
    }


@pytest.fixture
def measure(tmp_path):
    inventory = job.local_inventory(tmp_path, brokers=2)
    yield lambda suite: job.Job(tmp_path, "full_benchmark", inventory, lab_suite=suite).finish().run
    job.kill_all(tmp_path)


def test_compare_passes_a_second_run_and_fails_one_a_fifth_slower(measure, brokerlab, tmp_path):
    first, again, slower = (measure(job.write_suite(tmp_path, **waiting(ms))).path for ms in (60, 60, 75))
    status, out, _ = brokerlab("compare", first, again, "--fail-below", "5%", "--json")
    assert (status, json.loads(out)["differences"]) == (0, {})
    status, out, _ = brokerlab("compare", first, slower, "--fail-below", "5%", "--json")
    found = json.loads(out)
    assert status == 1
    assert found["points"][0]["results"][1]["change"]["share"] == pytest.approx(-0.2, abs=0.05)
    assert found["differences"] == {"broker.replica.fetch.wait.max.ms": ["60", "75"]}


def test_recommend_corrects_bad_settings_and_its_suite_confirms_the_gain(measure, brokerlab, tmp_path):
    varied = [{"producer.batch.size": [4096, 16384]}, {"broker.replica.fetch.wait.max.ms": [60, 20]}]
    run = measure(job.write_suite(tmp_path, *({"vary": each} for each in varied), **waiting(60)))
    found = json.loads(brokerlab("recommend", run.path, "--json")[1])
    assert {each["key"]: each["after"] for each in found["changes"]} == {
        "producer.batch.size": "16384",
        "broker.replica.fetch.wait.max.ms": "20",
    }
    (sweep,) = sweeps.group(results.read(measure(found["files"]["confirm.yml"])).results)
    (contest,) = sweep.contests
    start, combined = contest.entrants
    assert contest.ranking.winner
    assert combined.rate.mean / start.rate.mean - 1 > max(each["gain"]["share"] for each in found["changes"])
