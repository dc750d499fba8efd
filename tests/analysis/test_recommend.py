import dataclasses
import json
import math

import pytest

from brokerlab.analysis.durability import at_stake
from brokerlab.analysis.settings import differing, flat
from brokerlab.profile.load import load_profile
from brokerlab.profile.resolve import HostShape, resolve, resolve_sections
from brokerlab.suite.load import load_suite
from tests.support import runs
from tests.support.suites import suite_of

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
        suite, trials = suite_of(text), []
        for point in suite.points:
            factor = math.prod(effects.get(pair, 1) for pair in flat(point).items())
            rate = 1000 * factor if point.rate == "max" else point.rate
            trials += runs.trials(point, rate, p50_ms=10 / factor, **trial)
        runs.write(tmp_path / "r", suite.points, trials, suite=suite, profile="throughput")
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
    assert differing(flat(start), flat(suite_of(SUITE).base)) == []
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


HOST_SUITE = """
base:
  broker:
    num.replica.fetchers: 4 if cores >= 32 else 1
    log.retention.ms: 60000
    unclean.leader.election.enable: false
    message.max.bytes: 2000000
  jvm: {heap: "min(6GiB, memory / 8)"}
  disk: {mount_options: noatime}
sweeps:
  - name: threads
    fixed: {broker.num.network.threads: cores, kernel.vm.swappiness: 7, broker.log.flush.interval.ms: 9000}
    vary: {broker.num.io.threads: [8, 2 * cores]}
  - name: batches
    fixed: {kernel.vm.swappiness: 9, disk.read_ahead_kb: 512}
    vary: {producer.batch.size: [16384, 262144]}
  - name: no gain
    fixed: {broker.background.threads: 3}
    vary: {producer.linger.ms: [5, 20]}
"""
HOST_EFFECTS = EFFECTS | {("broker.num.io.threads", "16"): 2}


def on_a_large_host(tmp_path):
    profile = load_profile(tmp_path / "r/recommend/profile.yml")
    own = dataclasses.replace(profile, parent=None)
    return resolve_sections(own, HostShape(48, 256 << 30, 3, "3.9.2", "zookeeper"))


def test_expressions_and_conditions_are_worked_out_for_each_host(recommend, tmp_path):
    found = recommend(HOST_SUITE, effects=HOST_EFFECTS)
    assert {each["after"]: each["typed"] for each in found["changes"]} == {"16": "2 * cores", "262144": None}
    values = on_a_large_host(tmp_path)
    assert values["broker"]["num.io.threads"] == "96"
    assert values["broker"]["num.network.threads"] == "48"
    assert values["broker"]["num.replica.fetchers"] == "4"
    assert values["jvm"]["heap"] == str(6 << 30)
    assert "It was 16 in the lab." in (tmp_path / "r/recommend/profile.yml").read_text()


def test_the_fixed_settings_of_a_sweep_that_won_are_kept(recommend, tmp_path):
    found = recommend(HOST_SUITE, effects=HOST_EFFECTS)
    values = on_a_large_host(tmp_path)
    assert values["kernel"] == {"vm.swappiness": "7"}
    assert values["disk"] == {"mount_options": "noatime", "read_ahead_kb": "512"}
    assert "background.threads" not in values["broker"]
    assert "sweep batches was measured with kernel.vm.swappiness at 9" in " ".join(found["cautions"])
    for point in load_suite(tmp_path / "r/recommend/confirm.yml").points:
        assert (point.kernel["vm.swappiness"], point.disk["read_ahead_kb"]) == ("7", "512")


@pytest.mark.parametrize("options", [(), ("--trade-durability",)])
def test_keys_that_can_lose_data_are_left_out_and_named(recommend, brokerlab, tmp_path, options):
    found = recommend(HOST_SUITE, *options, effects=HOST_EFFECTS)
    assert list(found["left_out"]) == ["broker.log.retention.ms", "broker.log.flush.interval.ms"]
    values = on_a_large_host(tmp_path)
    assert not {"log.retention.ms", "log.flush.interval.ms"} & values["broker"].keys()
    assert values["broker"]["unclean.leader.election.enable"] == "false"
    assert values["broker"]["message.max.bytes"] == "2000000"
    assert any("message.max.bytes" in each and "refuse clients" in each for each in found["cautions"])
    assert "Left out of profile.yml:" in brokerlab("recommend", "r")[1]
    assert "# Left out: broker.log.retention.ms" in (tmp_path / "r/recommend/profile.yml").read_text()


def test_a_risky_key_in_the_extended_profile_is_named(recommend, tmp_path):
    (tmp_path / "mine.yml").write_text("broker: {log.retention.hours: 1}")
    found = recommend("base: {profile: mine.yml}")
    assert any("log.retention.hours" in each and "rollout_accept_risky" in each for each in found["cautions"])


def test_a_run_of_an_earlier_release_says_what_it_cannot_recover(recommend, brokerlab, tmp_path):
    assert "earlier release" not in " ".join(recommend(HOST_SUITE, effects=HOST_EFFECTS)["cautions"])
    run = json.loads((tmp_path / "r/run.json").read_text())
    del run["suite"]["typed"]
    (tmp_path / "r/run.json").write_text(json.dumps(run))
    found = json.loads(brokerlab("recommend", "r", "--json")[1])
    assert any("earlier release" in each and "broker.num.io.threads" in each for each in found["cautions"])
    broker = on_a_large_host(tmp_path)["broker"]
    assert (broker["num.io.threads"], broker["num.network.threads"]) == ("16", "8")
    assert "log.retention.ms" not in broker


def test_a_suite_keeps_a_scaled_heap_as_typed_unless_a_flag_replaces_it():
    text = "base: {jvm.heap: 6GiB}\nsweeps: [{name: a}, {name: b, fixed: {jvm.flags: -Xmx2g}}]"
    heap = {"jvm.heap": "6GiB"}
    assert suite_of(text, scale=0.1).typed == {"base": heap, "a/1": heap}
    assert suite_of(text).typed == {}


@pytest.mark.parametrize(
    ("key", "one", "other", "bears"),
    [
        ("broker.offsets.retention.minutes", "1", "100", True),
        ("topic.retention.ms", "1", "unset", True),
        ("zookeeper.forceSync", "yes", "no", True),
        ("disk.mount_options", "noatime", "noatime,nobarrier", True),
        ("disk.mount_options", "sync", "noatime", True),
        ("disk.mount_options", "noatime", "relatime", False),
        ("broker.message.max.bytes", "1", "2", False),
        ("producer.linger.ms", "1", "2", False),
    ],
)
def test_what_bears_on_durability_does_so_both_ways(key, one, other, bears):
    assert at_stake({key: one}, {key: other}) == at_stake({key: other}, {key: one}) == [key] * bears
