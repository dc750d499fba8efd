"""recommend, where a set rate or an slo is missed."""

import json

import pytest

from brokerlab.suite.load import load_suite
from tests.support import runs
from tests.support.suites import suite_of

LINGER = "vary: {producer.linger.ms: [0, 5, 50]}"
BOUNDED = f"base: {{rate: 1000, slo: {{p99: 50ms}}}}\nsweeps: [{{{LINGER}}}]"
SEARCHED = BOUNDED.replace("rate: 1000", "rate: search")
# The made-up p99 is about four times the median.
MET, UNSURE, MISSED = {"p50_ms": 5}, {"p50_ms": 12, "noise": 0.1}, {"p50_ms": 40}


@pytest.fixture
def ask(brokerlab, tmp_path):
    """`outcomes` is by linger, or by sweep and linger. The start, 5, is the client's default."""

    def one(text, outcomes, *options):
        suite, trials = suite_of(text), []
        for point in suite.points:
            linger = int(point.producer.get("linger.ms", 5))
            fields = {"rate": 1000} | outcomes.get((point.sweep, linger), outcomes.get(linger, {}))
            if "each" in fields:
                trials += [runs.trial(point, n, rate) for n, rate in enumerate(fields["each"])]
            else:
                trials += runs.trials(point, **fields)
        runs.write(tmp_path / "r", suite.points, trials, suite=suite)
        found = json.loads(brokerlab("recommend", "r", *options, "--json")[1])
        found["text"] = " ".join(brokerlab("recommend", "r", *options)[1].split())
        found["to"] = {each["key"]: each["after"] for each in found["changes"]}.get("producer.linger.ms")
        if found["changes"]:
            assert len(load_suite(found["files"]["confirm.yml"]).points) == 2
        return found

    return one


@pytest.mark.parametrize("goal", [(), ("--goal", "latency"), ("--goal", "throughput")])
@pytest.mark.parametrize(
    "outcomes",
    [
        {5: {"rate": 700}, 0: {"p50_ms": 9}},
        {5: {"rate": 700}, 0: {"rate": 600, "p50_ms": 1}},
        {5: {"rate": 700, "errors": 9}, 0: {"p50_ms": 9}},
    ],
)
def test_a_start_that_misses_its_rate_moves_to_the_best_that_holds_it(ask, outcomes, goal):
    found = ask(f"base: {{rate: 1000}}\nsweeps: [{{{LINGER}}}]", outcomes, *goal)
    (change,) = found["changes"]
    assert (change["before"], change["after"], change["metric"]) == ("5", "50", "rate")
    assert change["gain"]["share"] == pytest.approx(1000 / 700 - 1, abs=0.01)
    assert "missed its set rate in 3 of 3 repeats" in found["text"]
    assert "not measured" not in found["text"]


def test_one_short_repeat_is_named_and_moves_nothing(ask):
    found = ask(f"base: {{rate: 1000}}\nsweeps: [{{{LINGER}}}]", {5: {"each": [1000, 950, 1000]}})
    assert found["to"] is None
    assert "missed its set rate in 1 of 3 repeats" in found["text"]


def test_a_rate_that_nothing_holds_is_said(ask):
    found = ask(f"base: {{rate: 2000}}\nsweeps: [{{{LINGER}}}]", {})
    assert "no value held the set 2,000/s" in found["text"]


@pytest.mark.parametrize(
    ("outcomes", "to", "said"),
    [
        ({5: MISSED, 0: MET, 50: MISSED}, "0", "missed the slo, and this meets the slo"),
        ({5: MISSED, 0: UNSURE, 50: MISSED}, "0", "cannot tell whether this meets the slo"),
        ({5: MISSED, 0: {"p50_ms": 20}, 50: MISSED}, None, "Nothing that this sweep measured meets it"),
        ({5: UNSURE, 0: UNSURE, 50: MISSED}, None, "cannot tell whether"),
        ({5: MET, 0: {"p50_ms": 2}, 50: MISSED}, "0", "mean p99 -60%"),
    ],
)
def test_it_works_within_the_bound(ask, outcomes, to, said):
    found = ask(BOUNDED, outcomes)
    assert found["to"] == to
    assert said in found["text"]


def test_a_missed_bound_is_said_first_with_nothing_to_vary(ask):
    found = ask("base: {rate: 1000, slo: {p99: 50ms}}", {5: MISSED})
    assert found["text"].startswith("base misses its slo.")
    assert len(found["bounds"]) == 1


@pytest.mark.parametrize(("outcome", "to"), [(MET, "50"), (MISSED, "0"), (UNSURE, "0")])
def test_a_faster_value_is_not_taken_if_another_sweep_shows_it_beyond_the_bound(ask, outcome, to):
    paced = "fixed: {rate: 1000, slo: {p99: 50ms}}"
    text = f"sweeps: [{{name: fast, {LINGER}}}, {{name: paced, {paced}, {LINGER}}}]"
    found = ask(text, {("fast", 0): {"rate": 1500}, ("fast", 50): {"rate": 3000}, ("paced", 50): outcome})
    assert found["to"] == to
    assert ("linger.ms=50 did better, but was not shown to meet the slo" in found["text"]) == (to == "0")


def test_a_start_that_meets_the_bound_is_not_left_for_one_that_may_not(ask):
    found = ask(BOUNDED.replace("rate: 1000", "rate: max"), {50: {"rate": 3000} | MISSED})
    assert found["to"] is None
    assert "did better, but the run cannot tell whether it meets the slo" in found["text"]


def test_a_start_at_which_a_search_found_no_rate_is_left(ask):
    reason = "No rate held. The p99 latency was 400 ms, over the bound of 50 ms."
    found = ask(SEARCHED, {5: {"status": "failed", "reason": reason}, 0: {"rate": 2000}})
    assert (found["to"], found["changes"][0]["gain"]) == ("0", None)


def test_a_start_that_failed_is_not_called_unmeasured(ask):
    found = ask(f"sweeps: [{{{LINGER}}}]", {5: {"status": "failed", "reason": "Died."}})
    assert "(5) has no figure (failed)" in found["text"]


def test_a_bound_does_not_buy_weaker_acks(ask):
    vary = "{producer.linger.ms: [5, {value: 0, with: {producer.acks: 1}}]}"
    found = ask(f"base: {{rate: 1000, slo: {{p99: 50ms}}}}\nsweeps: [{{vary: {vary}}}]", {5: MISSED})
    assert found["to"] is None
    assert "linger.ms=0 would do" in found["text"]
    assert "--trade-durability" in found["text"]


def test_a_miss_in_another_sweep_is_said_to_be_without_the_change(ask):
    found = ask(BOUNDED.replace("sweeps: [", "sweeps: [{vary: {partitions: [6, 12]}}, "), {5: MISSED})
    (line,) = found["bounds"]
    assert line.endswith("without the change to producer.linger.ms below.")


def test_twins_leave_the_advice_as_it_is(ask):
    text = "sweeps: [{vary: {producer.linger.ms: [5, 5, 50, 50]}}, {vary: {partitions: [6, 12]}}]"
    assert ask(text, {50: {"rate": 2000}})["to"] == "50"
