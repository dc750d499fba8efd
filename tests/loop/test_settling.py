"""When a wait to settle ends, against made-up JVMs whose warming is known."""

import random

import pytest

from brokerlab.errors import InputError
from brokerlab.results.model import Flow, Generator
from brokerlab.suite import mix
from brokerlab.suite.estimate import estimate, read_warmup_limit
from brokerlab.suite.load import load_suite
from brokerlab.suite.model import Point, Suite
from brokerlab.suite.shape import Shape
from brokerlab.trials.settling import SettlingLoad, kinds
from tests.support.runs import window


def measured(spell, rate, compiling=0.0):
    seconds = spell.duration
    return window(
        seconds,
        produced=Flow(records=round(rate * seconds), bytes=0, seconds=seconds),
        generators=[Generator(host="load1", cpu_seconds=1, cores=2, compiler_seconds=compiling * seconds)],
    )


def settle(points, cold_for, seed=0, external=False, slow="broker"):
    """The seconds of load until it settled, and each spell. Rates climb from a third while it is cold."""
    rng, course, now, spells = random.Random(seed), SettlingLoad(kinds(points), not external), 0.0, []
    while course.unsettled() and now < 1000:
        spells.append(spell := course.next())
        warmth = min(1, now / cold_for) if cold_for else 1
        share = 0.9 if warmth < 1 else 0.05
        rate = 1e5 * (1 + 2 * warmth) * rng.lognormvariate(0, 0.08) if spell.rate == "max" else spell.rate
        brokers = {} if external else {"b1": 0.05, "b2": share if slow == "broker" else 0.05}
        course.add(measured(spell, rate, share if slow == "generator" else 0), brokers)
        now += spell.duration
    return now, spells


def test_each_kind_of_work_in_the_suite_is_driven_once_a_round():
    def kind(point):
        return point.mode, *(point.producer[key] for key in ("acks", "compression.type"))

    points = load_suite("quick").points
    spells = kinds(points)
    assert {kind(spell) for spell in spells} == {kind(point) for point in points}
    assert len(spells) == 6


@pytest.mark.parametrize("slow", ["broker", "generator"])
def test_it_waits_for_the_slowest_compiler_and_not_much_longer(slow):
    for seed in range(50):
        assert 100 <= settle(load_suite("quick").points, 100, seed, slow=slow)[0] <= 140


def test_a_warm_cluster_passes_in_seconds():
    waits = sorted(settle([Point()], 0, seed)[0] for seed in range(100))
    assert waits[50] == 8
    assert waits[-1] <= 30


def test_an_external_cluster_is_judged_by_its_figures():
    assert sorted(settle([Point()], 0, seed, external=True)[0] for seed in range(100))[50] <= 30
    assert sorted(settle([Point()], 40, seed, external=True)[0] for seed in range(100))[5] >= 40


def test_a_set_rate_is_hurried_only_on_the_labs_own_cluster_and_ends_at_its_own_rate():
    own = [spell.rate for spell in settle([Point(rate=50), Point(rate=500)], 30)[1]]
    assert own[:8] == ["max"] * 8
    assert own[-2:] == [500, 500]
    assert {spell.rate for spell in settle([Point(rate=500)], 30, external=True)[1]} == {500}


def test_hurried_load_has_a_buffer_that_a_slow_cluster_soon_drains():
    own = {
        "plain": Point(rate=50),
        "wide": Point(rate=50, producer={"batch.size": str(2**18)}),
        "small": Point(rate=50, producer={"buffer.memory": "100000"}),
    }
    spells = settle([mix.combine(Point(), own)], 30)[1]
    hurried, paced = (spells[turn].workloads.values() for turn in (0, -1))
    assert [(each.rate, int(each.producer["buffer.memory"])) for each in hurried] == [
        ("max", size) for size in (2**21, 2**23, 100_000)
    ]
    assert [each.producer for each in paced] == [each.producer for each in own.values()]


def test_the_reason_names_the_host_that_is_still_compiling():
    course = SettlingLoad(kinds([Point()]), True)
    assert "not every kind" in course.unsettled()
    course.add(measured(course.next(), 1000), {"b1": 0.1, "b2": 0.8})
    assert course.unsettled() == "the JIT compiler of the broker on b2 was still at work 80% of the time"
    course.add(measured(course.next(), 1500), {"b1": 0.1, "b2": 0.1})
    assert course.unsettled() == "the figures were still moving, by +50% between rounds"


def test_work_that_fails_does_not_hold_up_the_rest():
    course = SettlingLoad(kinds([Point(), Point(driver="wire")]), True)
    course.drop()
    for _ in range(2):
        assert course.next().driver == "wire"
        course.add(measured(course.next(), 1000), {"b1": 0})
    assert course.unsettled() is None


def test_estimates_count_the_wait_of_every_stage_and_shrink_it_with_the_suite():
    points = [Point(id=heap, jvm={"heap": heap}, repeats=2) for heap in ("1073741824", "2147483648")]
    for scale in (1, 0.1):
        suite = Suite(name="heap", points=points, scale=scale)
        without, with_wait = estimate(suite, Shape()), estimate(suite, Shape(), warmup_limit=300)
        assert with_wait.stages == 3
        assert with_wait.seconds - without.seconds == pytest.approx(900 * scale)
        assert with_wait.settling_seconds == pytest.approx(900 * scale)
        assert with_wait.replicated_bytes > without.replicated_bytes


def test_the_limit_is_a_time():
    assert [read_warmup_limit(value) for value in (0, 90, "5min", "1m30s")] == [0, 90, 300, 90]
    for value in ("soon", -1, None):
        with pytest.raises(InputError, match=r"benchmark_warmup_limit is .*such as 5min"):
            read_warmup_limit(value)
