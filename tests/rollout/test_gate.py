import random

import pytest

from brokerlab.rollout import gate

BOUNDS = gate.Bounds(tolerance=1.5, latency_floor_ms=3, min_requests=100)
USUAL = {
    "produce_requests_per_s": 200,
    "produce_local_ms": 4,
    "produce_total_ms": 12,
    "fetch_requests_per_s": 100,
    "fetch_local_ms": 2,
    "failed_requests_per_s": 0,
    "isr_shrinks_per_s": 0,
    "gc_pause_share": 0.01,
    "disk_wait_ms": 2,
    "disk_write_iops": 50,
}


def window(rng, **by_broker):
    """A minute of four brokers. Each second varies by a factor of two or so, and one in fifty is a spike."""

    def series(levels):
        records = levels.pop("records_in_per_s", 2000)
        return {"records_in_per_s": [records] * 60} | {
            name: [level * rng.lognormvariate(0, 0.5) * (10 if rng.random() < 0.02 else 1) for _ in range(60)]
            for name, level in levels.items()
        }

    levels = USUAL | by_broker.get("all", {})
    return {name: gate.reading(series(levels | by_broker.get(name, {})), 60) for name in "abcd"}


def verdict(seed, changed="a", newest="a", **after):
    rng = random.Random(seed)
    return gate.judge(window(rng), window(rng, **after), changed, newest, BOUNDS)


def test_noise_alone_passes():
    assert {verdict(seed).outcome for seed in range(100)} == {"passed"}


@pytest.mark.parametrize(
    ("worse", "words"),
    [
        ({"a": {"produce_local_ms": 20}}, "a: produce time in the broker rose"),
        (
            {"a": {"produce_local_ms": 200, "produce_requests_per_s": 0.5}},
            "a: produce time in the broker rose",
        ),
        ({"a": {"fetch_local_ms": 15}}, "a: fetch time"),
        ({"a": {"failed_requests_per_s": 9}}, "a: failed requests"),
        ({"a": {"refused_produces_per_s": 9}}, "a: failed requests"),
        ({"a": {"produce_requests_per_s": 0, "records_in_per_s": 0}}, "a: the records that it takes fell"),
        ({"a": {"gc_pause_share": 0.1}}, "a: time in GC pauses"),
        ({"a": {"disk_wait_ms": 25}}, "a: disk wait"),
        ({"b": {"isr_shrinks_per_s": 0.1}}, "In-sync sets shrank"),
        (
            {"all": {"produce_total_ms": 90}, "a": {"produce_total_ms": 12}},
            "b: produce time with replication",
        ),
    ],
)
def test_each_kind_of_harm_fails(worse, words):
    for seed in range(10):
        found = verdict(seed, **worse)
        assert found.outcome == "failed"
        assert words in " ".join(found.reasons)


def test_a_load_that_slows_the_unchanged_brokers_as_much_is_not_blamed_on_the_profile():
    rush = {name: 4 * level for name, level in USUAL.items()}
    assert {verdict(seed, all=rush).outcome for seed in range(10)} == {"passed"}
    assert verdict(0, all=rush, a={"produce_local_ms": 90}).outcome == "failed"
    assert verdict(0, changed="abcd", newest="cd", all=rush).outcome == "passed"
    assert verdict(0, changed="abcd", newest="abcd", all=rush).outcome == "failed"


def test_too_little_traffic_is_said_and_is_not_a_pass():
    found = verdict(0, a={"produce_requests_per_s": 0.5})
    assert found.outcome == "unjudged"
    assert "a had too little traffic to judge" in found.reasons[0]
    with_another = verdict(0, changed="ab", newest="ab", a={"produce_requests_per_s": 0.5})
    assert (with_another.outcome, with_another.reasons) == ("passed", found.reasons)


def test_writes_that_end_everywhere_are_not_blamed_on_the_profile():
    assert verdict(0, all={"produce_requests_per_s": 0, "records_in_per_s": 0}).outcome == "unjudged"
    assert verdict(0, all={"produce_requests_per_s": 10, "records_in_per_s": 100}).outcome == "passed"


def test_metrics_that_cannot_be_read_are_not_a_pass():
    before = window(random.Random(0))
    assert gate.judge(before, before | {"a": gate.reading({}, 60)}, "a", "a", BOUNDS).outcome == "unjudged"
