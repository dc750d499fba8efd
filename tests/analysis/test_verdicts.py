import re
from collections import Counter

import numpy as np
import pytest
from scipy.special import ndtr

from brokerlab.analysis import bounds, verdicts
from brokerlab.analysis.results import analyse
from brokerlab.results.histogram import Distribution
from brokerlab.results.model import Flow, Pause
from brokerlab.suite.model import Point
from brokerlab.trials.search import search_rate
from brokerlab.trials.watch import TrialFailed
from tests.analysis.judged import latency, point, tail, trials
from tests.support import runs

READING = {"mode": "end_to_end", "consumers": 1}


def judged(of, found):
    return verdicts.of_result(analyse(runs.run([of]), found).results[0])


def judge(p99s, of=None, **fields):
    of = of or point()
    return judged(of, trials(of, p99s, **fields))


@pytest.mark.parametrize(
    ("p99s", "bound_ms", "status"),
    [
        ([400], 50, "missed"),
        ([6], 1000, "met"),
        ([40], 50, "unsure"),
        ([60], 50, "unsure"),
        ([300, 500], 50, "missed"),
        ([8, 16], 50, "met"),
        ([40, 41, 42], 50, "met"),
        ([58, 59, 60], 50, "missed"),
        ([35, 48, 45], 50, "unsure"),
        ([100, 900, 4000], 50, "missed"),
        ([3, 30, 200], 1000, "met"),
        ([141, 11, 12], 50, "unsure"),
    ],
)
def test_a_bound_at_a_set_rate(p99s, bound_ms, status):
    assert judge(p99s, point(bound_ms=bound_ms)).status == status


def test_a_point_with_no_slo_has_no_verdict():
    assert judge([5], Point(rate=500)) is None
    assert judged(Point(), []) is None


def test_one_slow_repeat_among_many_is_not_averaged_away():
    verdict = judge([5] * 8 + [200])
    assert verdict.bounds[0].measured_ms == pytest.approx(200, rel=0.01)
    assert verdict.status == "missed"


def test_each_bound_has_a_verdict_and_the_point_the_worst():
    verdict = judge([200], point(slo={"p50": 0.01, "p95": 0.25, "p99": 0.04, "max": 0.19}))
    assert [each.status for each in verdict.bounds] == ["met", "unsure", "missed", "missed"]
    assert verdict.status == "missed"
    assert str(verdict).startswith("Acknowledgement p99 was 200 ms, against a bound of 40 ms.")
    assert "The p50 bound is met. The p95 bound is unsure." in str(verdict)


def test_the_bound_is_end_to_end_if_there_are_consumers():
    verdict = judge([400], point(**READING), produce_latency=tail(2))
    assert (verdict.status, str(verdict)[:14]) == ("missed", "End-to-end p99")
    assert judge([2], point(**READING), end_to_end_latency=None).status == "unsure"


def test_the_repeats_that_unsure_asks_for_do_tell():
    p99s = [30, 36, 43]
    needed = int(re.search(r"About (\d+) repeats should tell", str(judge(p99s)))[1])
    assert needed > 3
    assert judge((p99s * needed)[:needed]).status == "met"


@pytest.mark.parametrize(("records", "status"), [(20, "unsure"), (298, "unsure"), (299, "met")])
def test_a_p99_takes_enough_records(records, status):
    verdict = judge([2], produce_latency=latency({2: records}))
    assert verdict.status == status
    assert ("it takes at least 299" in str(verdict)) == (status == "unsure")


def test_one_slow_record_of_a_few_is_no_miss_and_all_of_them_are():
    assert judge([0.1], produce_latency=latency({2: 19, 900: 1})).status == "unsure"
    assert judge([0.1], produce_latency=latency({900: 20})).status == "missed"


def flow(total):
    return Flow(records=10_000, bytes=10_000, seconds=20, total_records=total)


@pytest.mark.parametrize(
    ("fields", "status", "said"),
    [
        ({}, "met", ""),
        ({"errors": 3}, "unsure", "3 records failed"),
        ({"errors": 900}, "missed", "2,700 of 32,700 records failed"),
        ({"unsent": 1}, "unsure", "1 record unsent"),
        ({"produced": flow(12_000), "consumed": flow(11_990)}, "unsure", "unread"),
        ({"produced": flow(12_000), "consumed": flow(12_000)}, "met", ""),
        ({"lag": list(range(0, 4000, 200))}, "unsure", "lag grew"),
        ({"rate": 480}, "unsure", "Lower `rate`"),
        ({"rate": 300}, "missed", "Only 300 of the set 500 records/s"),
        ({"unsettled": "It was still compiling."}, "met", "3 of 3 trials had not settled"),
    ],
)
def test_low_latency_is_not_enough(fields, status, said):
    verdict = judge([6, 6, 6], point(bound_ms=1000, **READING), **fields)
    assert verdict.status == status
    assert said in str(verdict)


def test_a_point_that_did_not_run_whole_is_never_met():
    of = point()
    failure = runs.trial(of, 2, status="failed", reason="broker-2 went away")
    assert judged(of, [*trials(of, [2, 2]), failure]).status == "unsure"
    assert judged(of, [*trials(of, [900, 900]), failure]).status == "missed"
    assert "It failed: broker-2 went away." in str(judged(of, [failure]))
    for verdict in (judged(of, [failure]), judged(of, []), judged(point(skipped="Too big."), [])):
        assert verdict.status == "unsure"


def test_full_speed_can_meet_a_bound_and_cannot_miss_one():
    flat_out = point(rate="max")
    assert judge([5, 6, 5], flat_out).status == "met"
    over = judge([900, 900, 900], flat_out)
    assert over.status == "unsure"
    assert "Set `rate`" in str(over)
    # A client that is blocked for 5 s of 20 times one record, where a paced one would have timed a quarter.
    blocked = judge([5] * 3, flat_out, produce_latency=latency({5: 10_000, 5000: 1}, "send"))
    assert blocked.status == "unsure"


def test_clocks_that_disagree_by_more_than_the_margin_hide_the_answer():
    of = point(bound_ms=5, **READING)
    assert judge([1] * 3, of).status == "met"
    assert "clocks" in str(judge([1] * 3, of, end_to_end_latency=tail(1, clock_error_us=4500)))


@pytest.mark.parametrize(
    ("counts", "pauses_ms", "status"),
    [
        ([{5: 8000, 3800: 2000}], [4000], "unsure"),
        ([{5: 8000, 3800: 2000}], [0], "missed"),
        ([{5: 8000, 3800: 2000}], [300], "missed"),  # too short for that latency
        ([{5: 1000, 400: 9000}], [500], "missed"),  # too short for so many late records
        ([{5: 8000, 3800: 2000}, {5: 9000, 900: 1000}], [4000, 0], "missed"),  # missed without it too
        ([{5: 8000, 3800: 2000}, {5: 10_000}], [4000, 0], "unsure"),
    ],
)
def test_a_miss_that_the_generators_pause_explains_is_unsure(counts, pauses_ms, status):
    repeats = [runs.measurement(point(), 500, produce_latency=latency(each)) for each in counts]
    for each, pause in zip(repeats, pauses_ms, strict=True):
        each.generators[0].pauses = [Pause(start=3, seconds=pause / 1000)] if pause else []
    verdict = verdicts.of_measurements(point(), repeats)
    assert verdict.status == status
    assert ("generator itself paused for 4,000 ms" in str(verdict)) == (status == "unsure")


def test_a_search_meets_its_bound_at_the_rate_that_it_found():
    verdict = judge([49, 31, 47], point(rate="search"), rate=8000, offered_rate=8000)
    assert verdict.status == "met"
    assert "8,000 records/s" in str(verdict)


def test_a_search_in_which_no_rate_is_fast_enough_missed():
    of = point(rate="search")

    def measure(probe):
        return runs.measurement(probe, 9000 if probe.rate == "max" else probe.rate, produce_latency=tail(400))

    with pytest.raises(TrialFailed) as failure:
        search_rate(of, measure)
    assert judged(of, [runs.trial(of, status="failed", reason=str(failure.value))]).status == "missed"


EDGES_US = np.unique(np.geomspace(1, 1e9, 4000).astype(np.int64))


def simulate(random, repeats, noise):
    """Samples of trials whose p99 is 50 ms in the long run, with each trial's scale drawn by `noise`."""
    logs = np.log(EDGES_US)
    offsets = noise(20_000)
    grid = np.linspace(0, 15, 3000)
    shift = grid[np.searchsorted([ndtr((x - offsets[:2000]) / 0.6).mean() for x in grid], 0.99)]
    for _ in range(400):
        centres = np.log(50_000) - shift + random.choice(offsets[:2000], repeats)
        counts = [random.poisson(np.diff(ndtr((logs - each) / 0.6), prepend=0) * 10_000) for each in centres]
        yield bounds.Sample.of("p99", [Distribution(EDGES_US[each > 0], each[each > 0]) for each in counts])


def verdict_shares(samples, bound_ms):
    found = Counter(
        "met" if bounds.within(each, bound_ms) else "missed" if bounds.beyond(each, bound_ms) else "unsure"
        for each in samples
    )
    return {status: found[status] / len(samples) for status in ("met", "missed", "unsure")}


NOISES = {
    "10%": lambda random, n: random.normal(0, 0.1, n),
    "30%": lambda random, n: random.normal(0, 0.3, n),
    "heavy": lambda random, n: 0.15 * random.standard_t(4, n),
}


@pytest.mark.parametrize("repeats", [1, 2, 3, 5])
@pytest.mark.parametrize("noise", NOISES)
def test_a_wrong_verdict_is_rare(noise, repeats):
    random = np.random.default_rng(repeats)
    samples = list(simulate(random, repeats, lambda n: NOISES[noise](random, n)))
    # With the truth a tenth from the bound.
    assert verdict_shares(samples, 50 / 1.1)["met"] <= 0.05
    assert verdict_shares(samples, 50 * 1.1)["missed"] <= 0.05
    factor = 10 if repeats == 1 else 5
    assert verdict_shares(samples, 50 * factor)["met"] >= 0.9
    assert verdict_shares(samples, 50 / factor)["missed"] >= 0.9
    for sample in samples:
        assert not bounds.within(sample, sample.merged * 0.999)
        assert not bounds.beyond(sample, sample.merged)
