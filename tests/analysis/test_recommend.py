import json

import pytest

from brokerlab.analysis.settings import differing, flat
from brokerlab.profile.load import load_profile
from brokerlab.profile.resolve import HostShape, resolve
from brokerlab.suite.load import load_suite
from tests.support import runs

SUITE = """
base:
  record_size: 500
  producer: {batch.size: 100, acks: all}
  broker: {num.io.threads: 1, num.replica.fetchers: 2}
sweeps:
  - vary: {producer.batch.size: [262144, 16384, 100]}
  - vary: {producer.acks: [0, all]}
  - vary: {producer.linger.ms: [0, 5, 20]}
  - vary: {broker.num.io.threads: [1, 8], broker.num.network.threads: [3, 6]}
  - vary: {producers: [1, 2]}
"""
EFFECTS = {
    ("producer.batch.size", "16384"): 2,
    ("producer.batch.size", "262144"): 3,
    ("producer.acks", "0"): 1.5,
    ("producer.linger.ms", "20"): 1.005,
    ("broker.num.io.threads", "8"): 1.25,
    ("broker.num.network.threads", "6"): 1.005,
    ("producers", "2"): 2,
}


@pytest.fixture
def recommend(brokerlab, tmp_path):
    def ask(text, *options, effects=EFFECTS, **trial):
        (tmp_path / "suite.yml").write_text(text)
        suite, trials = load_suite(tmp_path / "suite.yml"), []
        for point in suite.points:
            factor = 1
            for pair in flat(point).items():
                factor *= effects.get(pair, 1)
            rate = 1000 * factor if point.rate == "max" else point.rate
            trials += runs.trials(point, rate, p50_ms=10 / factor, **trial)
        folder = runs.write(tmp_path / "r", suite.points, trials, profile="throughput")
        with folder.editing() as run:
            run.suite = suite
        assert brokerlab("recommend", "r", *options)[0] == 0
        return json.loads(brokerlab("recommend", "r", *options, "--json")[1])

    return ask


def changes(found):
    return {
        each["key"]: (each["before"], each["after"], round(each["gain"]["share"], 2))
        for each in found["changes"]
    }


def test_it_changes_what_won_and_nothing_else(recommend):
    found = recommend(SUITE)
    assert changes(found) == {
        "producer.batch.size": ("100", "262144", 2),
        "broker.num.io.threads": ("1", "8", 0.25),
    }
    assert "durability" in found["left_alone"]["producer.acks"]
    assert "noise" in found["left_alone"]["producer.linger.ms"]
    assert "noise" in found["left_alone"]["broker.num.network.threads"]
    assert "load" in found["left_alone"]["producers"]


def test_durability_is_traded_only_when_asked(recommend):
    assert changes(recommend(SUITE, "--trade-durability"))["producer.acks"] == ("all", "0", 0.5)


def test_a_gain_that_brings_weaker_acks_with_it_is_refused(recommend):
    text = "sweeps: [{vary: {producer.batch.size: [100, {value: 16384, with: {producer.acks: 0}}]}}]"
    assert changes(recommend(text)) == {}


def test_its_files_are_a_profile_client_settings_and_a_suite(recommend, tmp_path):
    files = recommend(SUITE)["files"]
    tuning = resolve(load_profile(files["profile.yml"]), HostShape(4, 2**34, 3, "4.4.0", "kraft"))
    assert tuning.broker["num.io.threads"] == "8"
    assert tuning.broker["num.replica.fetchers"] == "2"
    assert tuning.kernel["vm.dirty_ratio"] == "35"
    assert "+25%" in (tmp_path / "r/recommend/profile.yml").read_text()
    _, setting = (tmp_path / "r/recommend/producer.properties").read_text().splitlines()
    assert setting == "batch.size=262144"
    start, combined = load_suite(files["confirm.yml"]).points
    assert differing(flat(start), flat(load_suite(tmp_path / "suite.yml").base)) == []
    assert sorted(differing(flat(start), flat(combined))) == ["broker.num.io.threads", "producer.batch.size"]
    assert combined.repeats == 5


def test_one_repeat_recommends_nothing_and_leaves_no_stale_files(recommend, tmp_path):
    recommend(SUITE)
    assert recommend(SUITE, repeats=1)["changes"] == []
    assert [file.name for file in (tmp_path / "r/recommend").iterdir()] == ["profile.yml"]


def test_at_a_set_rate_it_recommends_for_latency(recommend):
    found = recommend(
        "base: {rate: 500, slo: {p99: 1s}}\nsweeps: [{vary: {producer.batch.size: [16384, 262144]}}]"
    )
    assert found["goal"] == "latency"
    assert changes(found) == {"producer.batch.size": ("16384", "262144", -0.33)}
    assert load_suite(found["files"]["confirm.yml"]).points[0].slo == {"p99": 1}


def test_a_start_that_was_not_measured_is_said(recommend):
    found = recommend("sweeps: [{vary: {producer.batch.size: [262144, 10000]}}]")
    (advice,) = found["changes"]
    assert load_suite(found["files"]["confirm.yml"]).points[0].producer["batch.size"] == "16384"
    assert advice["before"] == "10000"
    assert "(16384) was not measured" in advice["note"]


def test_the_wire_driver_recommends_no_client_setting(recommend):
    found = recommend("base: {driver: wire}\nsweeps: [{vary: {producer.batch.size: [16384, 262144]}}]")
    assert "real client" in found["left_alone"]["producer.batch.size"]


def test_it_does_not_write_over_the_users_files(recommend, brokerlab, tmp_path):
    recommend(SUITE)
    (tmp_path / "producer.properties").write_text("mine")
    assert brokerlab("recommend", "r", "--output", ".")[0] == 2
    assert (tmp_path / "producer.properties").read_text() == "mine"
