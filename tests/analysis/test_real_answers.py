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
def inventory(tmp_path):
    yield job.local_inventory(tmp_path, brokers=2)
    job.kill_all(tmp_path)


@pytest.fixture
def measure(inventory, tmp_path):
    return lambda suite: job.Job(tmp_path, "full_benchmark", inventory, lab_suite=suite).finish().run


def test_compare_passes_a_second_run_and_fails_one_a_fifth_slower(inventory, brokerlab, tmp_path):
    # Waits this long leave little to the machine's own speed.
    load = {key: value for key, value in waiting(0).items() if not key.startswith("broker.")}
    suite = job.write_suite(tmp_path, **load | {"duration": "10s", "producer.buffer.memory": 16384})

    def play(playbook, milliseconds):
        broker = {"replica.fetch.min.bytes": 1_000_000, "replica.fetch.wait.max.ms": milliseconds}
        (profile := tmp_path / "timed.yml").write_text(json.dumps({"broker": broker}))
        return job.Job(tmp_path, playbook, inventory, lab_suite=suite, lab_profile=profile).finish()

    play("deploy", 200)
    first, again = (play("benchmark", 200).run.path for _ in range(2))
    play("tune", 252)
    slower = play("benchmark", 252).run.path
    status, out, _ = brokerlab("compare", first, again, "--fail-below", "5%", "--json")
    assert (status, json.loads(out)["differences"]) == (0, {})
    status, out, _ = brokerlab("compare", first, slower, "--fail-below", "5%", "--json")
    found = json.loads(out)
    assert status == 1
    assert found["points"][0]["results"][1]["change"]["share"] == pytest.approx(-0.2, abs=0.05)
    assert found["differences"] == {"broker.replica.fetch.wait.max.ms": ["200", "252"]}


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
