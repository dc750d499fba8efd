"""Searches against simulated brokers whose true limit is known."""

import random
from collections import deque

import pytest

from brokerlab.analysis.holding import holds
from brokerlab.results.model import Flow, Latency
from brokerlab.suite.model import Point
from brokerlab.trials.search import search_producers, search_rate
from brokerlab.trials.watch import TrialFailed
from tests.support import runs


def measured(point, produced, p99_ms=5.0, **more):
    def flow(rate):
        return Flow(records=round(rate * point.duration), bytes=0, seconds=point.duration)

    latency = Latency(origin="due", reported_ms={"p99": p99_ms})
    consumed = more.pop("consumed", None)
    return runs.window(
        point.duration,
        offered_rate=None if point.rate == "max" else point.rate,
        produced=flow(produced),
        consumed=None if consumed is None else flow(consumed),
        produce_latency=latency,
        **more,
    )


def capped(point, ceiling):
    """The rate that a broker with this ceiling carries."""
    return ceiling if point.rate == "max" else min(point.rate, ceiling)


class Quota:
    """Kafka's rule: usage over 11 one-second samples, taken as 10 at least. A client over it is muted."""

    TICK = 0.05

    def __init__(self, limit, rng, remembers):
        self.limit, self.rng, self.remembers = limit, rng, remembers
        self.fastest = limit * rng.uniform(3, 60)
        self.now = self.muted_until = 0.0
        self.samples = deque()

    def record(self, count):
        while self.samples and self.now - self.samples[0][0] >= 11:
            self.samples.popleft()
        if not self.samples or self.now - self.samples[-1][0] >= 1:
            self.samples.append([self.now, 0.0])
        self.samples[-1][1] += count
        elapsed = self.now - self.samples[0][0]
        window = elapsed + max(0, 10 - int(elapsed))
        self.muted_until = self.now + sum(used for _, used in self.samples) / self.limit - window

    def __call__(self, point):
        self.now += self.rng.uniform(0.5, 3)
        self.muted_until = 0.0
        if not self.remembers:
            self.samples.clear()
        waiting = acknowledged = 0.0
        for tick in range(round((point.warmup + point.duration) / self.TICK)):
            self.now += self.TICK
            waiting += (self.fastest if point.rate == "max" else point.rate) * self.TICK
            if self.now >= self.muted_until:
                sent = min(waiting, self.fastest * self.TICK, self.limit / 4)
                self.record(sent)
                waiting -= sent
                acknowledged += sent if tick * self.TICK >= point.warmup else 0
        return measured(point, acknowledged / point.duration)


@pytest.mark.parametrize("remembers", [False, True], ids=["fresh client", "same client"])
@pytest.mark.parametrize(("warmup", "duration"), [(0, 2), (5, 20), (10, 60)])
def test_a_quota_is_found_within_5_percent_in_10_trials(warmup, duration, remembers):
    misses = []
    for seed in range(20):
        rng = random.Random(seed)
        limit = 10 ** rng.uniform(3, 6)
        point = Point(rate="search", warmup=warmup, duration=duration)
        hold, steps = search_rate(point, Quota(limit, rng, remembers))
        assert steps[-1].confirming
        assert hold.window_seconds >= 2 * duration
        if abs(hold.offered_rate / limit - 1) > 0.05 or len(steps) > 10:
            misses.append((seed, round(hold.offered_rate / limit, 3), len(steps)))
    assert not misses


def test_a_noisy_ceiling_is_found():
    """A rate within the noise of the ceiling holds only some of the time, so a search may end low."""
    close = 0
    for seed in range(1000):
        rng = random.Random(seed)

        def broker(point, rng=rng):
            return measured(point, capped(point, rng.gauss(100_000, 2_000)))

        hold, steps = search_rate(Point(rate="search"), broker)
        assert 85_000 < hold.offered_rate < 105_000
        close += abs(hold.offered_rate / 100_000 - 1) <= 0.05 and len(steps) <= 10
    assert close >= 900


@pytest.mark.parametrize("knee", [0.95, 0.8, 0.6, 0.4, 0.2])
def test_a_latency_bound_is_found_below_the_ceiling(knee):
    def broker(point):
        rate = capped(point, 100_000)
        return measured(point, rate, p99_ms=50 * rate / (knee * 100_000))

    hold, steps = search_rate(Point(rate="search", slo={"p99": 0.05}), broker)
    assert 0.95 <= hold.offered_rate / (knee * 100_000) <= 1
    assert len(steps) <= 10


@pytest.mark.parametrize("cold_runs", [1, 2, 3, 4])
def test_a_cold_probe_does_not_become_the_ceiling(cold_runs):
    runs = []

    def broker(point):
        runs.append(point.rate)
        ceiling, knee = (6_000, 4_000) if len(runs) <= cold_runs else (30_000, 12_000)
        rate = capped(point, ceiling)
        return measured(point, rate, p99_ms=100 * rate / knee)

    hold, _ = search_rate(Point(rate="search", slo={"p99": 0.1}), broker)
    assert 0.93 <= hold.offered_rate / 12_000 <= 1, runs
    assert not hold.notes


@pytest.mark.parametrize("unlucky", range(2, 9))
def test_one_stall_in_any_probe_does_not_lower_the_answer(unlucky):
    runs = []

    def broker(point):
        runs.append(point.rate)
        rate = capped(point, 100_000)
        stalled = len(runs) == unlucky and point.duration == 20
        return measured(point, rate, p99_ms=900 if stalled else 50 * rate / 40_000)

    hold, _ = search_rate(Point(rate="search", slo={"p99": 0.05}), broker)
    assert 0.92 <= hold.offered_rate / 40_000 <= 1, runs


def test_a_rate_that_only_lasts_a_while_is_not_confirmed():
    def broker(point):
        ceiling = 100_000 if point.duration <= 20 else 60_000
        return measured(point, capped(point, ceiling))

    hold, steps = search_rate(Point(rate="search"), broker)
    assert 57_000 <= hold.offered_rate <= 60_600
    assert [step.held for step in steps if step.confirming] == [False, True]


@pytest.mark.parametrize("lasting", [0.9, 0.85, 0.8, 0.7, 0.6, 0.45])
def test_a_bound_that_only_the_longer_hold_breaks_is_found_closely(lasting):
    def broker(point):
        rate = capped(point, 100_000)
        return measured(point, rate, p99_ms=50 * rate / (40_000 * (1 if point.duration <= 20 else lasting)))

    hold, _ = search_rate(Point(rate="search", slo={"p99": 0.05}), broker)
    assert 0.91 <= hold.offered_rate / (40_000 * lasting) <= 1


def test_slow_consumers_set_the_rate():
    def broker(point):
        rate = 100_000 if point.rate == "max" else point.rate
        lag = [int(max(0, rate - 30_000) * second) for second in range(20)]
        return measured(point, rate, consumed=2 * min(rate, 30_000), lag=lag)

    hold, _ = search_rate(Point(rate="search", mode="end_to_end", consumers=1, consumer_groups=2), broker)
    assert hold.offered_rate == pytest.approx(30_000, rel=0.05)


def test_a_bound_that_no_rate_meets_fails_the_trial():
    def broker(point):
        return measured(point, 100_000 if point.rate == "max" else point.rate, p99_ms=80)

    with pytest.raises(TrialFailed, match=r"No rate held.*80\.0 ms, over the bound of 50 ms"):
        search_rate(Point(rate="search", slo={"p99": 0.05}), broker)


@pytest.mark.parametrize(("ceiling", "fewest"), [(1, 1), (2, 2), (3, 4), (7, 8), (30, 32)])
def test_producers_are_added_until_the_total_stops_rising(ceiling, fewest):
    rng = random.Random(ceiling)
    hold, steps = search_producers(
        Point(producers="search"),
        lambda point: measured(
            point, min(point.producers, ceiling) * rng.gauss(1e5, 1e3), producers=point.producers
        ),
    )
    assert hold.producers == fewest
    assert [step.value for step in steps[-3:]] == [2 * fewest, 4 * fewest, fewest]


def test_a_total_that_never_stops_rising_is_said_to():
    hold, _ = search_producers(
        Point(producers="search"), lambda point: measured(point, point.producers * 100)
    )
    assert "still rising" in hold.notes[0]


@pytest.mark.parametrize(
    ("seen", "why"),
    [
        ({"produced": 995}, None),
        ({"produced": 980}, "Only 980 of 1,000"),
        ({"produced": 1000, "errors": 3}, "3 records failed"),
        ({"produced": 1000, "p99_ms": 51}, "over the bound"),
        ({"produced": 1000, "lag": [40, 900, 30, 50, 40, 60, 30, 2000, 50]}, None),
        ({"produced": 1000, "lag": [50 * second for second in range(20)]}, "lag grew"),
    ],
)
def test_holds(seen, why):
    point = Point(rate=1000, slo={"p99": 0.05})
    held, sentence = holds(point, measured(point, **seen))
    assert held == (why is None)
    assert (why or "kept up") in sentence


def test_a_bound_that_was_not_measured_does_not_hold():
    point = Point(rate=1000, slo={"p999": 1})
    assert holds(point, measured(point, 1000)) == (
        False,
        "No p999 latency was measured, so its bound cannot be shown to hold.",
    )
