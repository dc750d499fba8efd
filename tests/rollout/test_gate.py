import random

import pytest

from brokerlab.kafka.view import Node
from brokerlab.rollout import gate, order, signals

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
        ({"a": {"produce_requests_per_s": 0, "records_in_per_s": 0}}, "a: records in fell"),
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


def test_writes_that_thin_out_everywhere_are_not_blamed_on_the_profile_but_their_end_is():
    assert verdict(0, all={"produce_requests_per_s": 0, "records_in_per_s": 0}).outcome == "failed"
    assert verdict(0, all={"produce_requests_per_s": 10, "records_in_per_s": 100}).outcome == "passed"


def test_metrics_that_cannot_be_read_are_not_a_pass():
    before = window(random.Random(0))
    blind = before | {"a": gate.reading({}, 60)}
    assert "can no longer be measured" in gate.judge(before, blind, "a", "a", BOUNDS).reasons[0]
    assert gate.judge(blind, blind, "a", "a", BOUNDS).outcome == "unjudged"


@pytest.mark.parametrize(
    ("worse", "words"),
    [
        ({"a": {"records_in_per_s": 300}}, "a: records in fell from 2,000 to 300"),
        ({"a": {"bytes_in_per_s": 1e5}}, "a: bytes in fell"),
        ({"a": {"bytes_out_per_s": 0}}, "a: bytes out to consumers fell"),
        ({"all": {"bytes_out_per_s": 0}}, "a: bytes out to consumers fell"),
        ({"all": {"fetch_requests_per_s": 0}}, "a: fetch time in the broker was"),
        # 2% of the writes, among fifty times as many fetches.
        ({"a": {"refused_produces_per_s": 4, "fetch_requests_per_s": 10_000}}, "a: failed requests"),
        ({"b": {"produce_p99_ms": 300}}, "b: p99 of produce time rose"),
        ({"a": {"fetch_local_p99_ms": 200}}, "a: p99 of fetch time"),
        ({"a": {"handler_idle": 0.03}}, "a: use of the handler threads"),
        ({"a": {"network_thread_idle": 0.03}}, "a: use of the network threads"),
        ({"a": {"heap_share": 0.93}}, "a: heap in use after collections rose from 40 to 93 %"),
    ],
)
def test_harm_to_clients_or_a_resource_running_out_fails(worse, words):
    def steady(**by_broker):
        usual = USUAL | {"records_in_per_s": 2000, "bytes_in_per_s": 1e6, "bytes_out_per_s": 2e6}
        usual |= {"produce_p99_ms": 40, "fetch_local_p99_ms": 9, "heap_share": 0.4}
        usual |= {"handler_idle": 0.7, "network_thread_idle": 0.6} | by_broker.get("all", {})
        levels = {name: usual | by_broker.get(name, {}) for name in "abcd"}
        return {name: gate.reading({k: [v] * 60 for k, v in levels[name].items()}, 60) for name in levels}

    assert gate.judge(steady(), steady(), "a", "a", BOUNDS).outcome == "passed"
    found = gate.judge(steady(), steady(**worse), "a", "a", BOUNDS)
    assert found.outcome == "failed"
    assert words in " ".join(found.reasons)
    assert any(figure.failed for figure in found.figures)


@pytest.mark.parametrize("changed", ["a", "abcd"])
def test_other_brokers_do_not_excuse_what_the_load_cannot_explain(changed):
    slower = {name: 100 * USUAL[name] for name in ("produce_local_ms", "produce_total_ms", "fetch_local_ms")}
    assert verdict(0, changed, changed[-1], all=slower).outcome == "failed"


def test_a_falling_load_does_not_hide_a_slower_broker():
    night = {name: level / 4 for name, level in USUAL.items()} | {"records_in_per_s": 500}
    assert verdict(0, all=night).outcome == "passed"
    assert verdict(0, all=night, a={"produce_local_ms": 6}).outcome == "failed"


def test_a_stall_counts_for_every_request_that_it_held_back():
    """One pause of 200 ms in every 6 s: under 1% of the answers, and 3% of the time."""
    timings = [(n / 20, 200 if n % 120 == 0 else 1) for n in range(600)]
    assert max(signals.tails(timings, 30)) < 2
    assert min(signals.tails(timings, 30, interval_ms=50)) > 100


def test_a_soak_does_not_end_early_for_traffic_that_comes_once_a_minute():
    def seen(seconds, every):
        fetches = [100 * (second % every == every - 1) for second in range(seconds)]
        series = {name: [level] * seconds for name, level in USUAL.items()}
        return {"a": gate.reading(series | {"fetch_requests_per_s": fetches}, seconds)}

    before = seen(300, 60)
    assert gate.judge(before, seen(30, 60), "a", "a", BOUNDS.doubled()).outcome == "passed"
    assert gate.judge(before, seen(120, 60), "a", "a", BOUNDS.doubled()).outcome == "passed"
    assert gate.judge(before, seen(120, 999), "a", "a", BOUNDS.doubled()).outcome == "failed"


@pytest.mark.parametrize(
    ("brokers", "names"),
    [(3, ["67%", "100%"]), (4, ["50%", "75%", "100%"]), (20, ["10%", "30%", "50%", "70%", "85%", "100%"])],
)
def test_a_wave_is_named_for_the_share_that_it_reaches(brokers, names):
    nodes = [Node(name=f"b{n}", host=f"b{n}", unit="k", roles=["broker"]) for n in range(brokers)]
    assert [wave.name for wave in order.waves(nodes, [10, 30, 50, 70, 85, 100], False)] == ["canary", *names]
