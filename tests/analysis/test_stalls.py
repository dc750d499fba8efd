import pytest

from brokerlab.analysis import stalls
from brokerlab.results.model import Flow, Generator, Pause
from brokerlab.suite.model import Point
from tests.support.runs import window

STEADY, GAP = [1000] * 8, [1000, 1000, 0, 0, 0, 1000, 1000, 1000]


def find(per_second, pauses=(), point=None, **brokers):
    generator = Generator(host="load1", cpu_seconds=1, cores=2, pauses=list(pauses))
    flow = Flow(records=sum(per_second), bytes=0, seconds=8, per_second=per_second)
    seen = window(8, produced=flow, generators=[generator])
    return [str(each) for each in stalls.find(point or Point(), seen, brokers)]


def during(inside, outside):
    return [inside if not count else outside for count in GAP]


def test_only_the_broker_that_stopped_is_named_though_all_fall_idle():
    waiting = {"broker_cpu_cores": during(0.0, 0.5), "broker_silent": during(0.01, 0.01)}
    stopped = waiting | {"broker_silent": during(1.0, 0.01)}
    assert find(GAP, b1=waiting, b2=stopped) == [
        "The broker on b2 stood still for 3.0 s, from second 2 of the window."
    ]


def test_a_run_of_the_last_release_shows_it_by_its_missing_readings():
    waiting = {"broker_cpu_cores": during(0.0, 0.5), "heap_used_bytes": during(1e8, 1e8)}
    [found] = find(GAP, b1=waiting, b2=waiting | {"heap_used_bytes": during(None, 1e8)})
    assert "broker on b2" in found


def test_a_long_collection_is_said_to_be_one():
    metrics = {
        "broker_cpu_cores": during(2, 1),
        "broker_silent": during(1, 0),
        "gc_pause_share": during(1, 0),
    }
    assert find(GAP, b1=metrics)[0].endswith("in garbage collection.")


def test_a_broker_that_is_slow_to_answer_because_it_is_busy_has_not_stalled():
    assert find(STEADY, b1={"broker_cpu_cores": [0.3] * 8, "broker_silent": [0.9] * 8}) == []


def test_a_gap_is_the_generators_if_it_paused_and_otherwise_nobodys():
    assert find(GAP, [Pause(start=1.9, seconds=3.2)]) == [
        "The generator on load1 stood still for 3.2 s, from second 2 of the window."
    ]
    assert find(GAP, [Pause(start=6, seconds=0.05)]) == [
        "Almost no record moved for 3.0 s, from second 2 of the window."
    ]


@pytest.mark.parametrize(
    "case",
    [
        {"per_second": [1, 0, 0, 1, 0, 0, 1, 0]},
        {"per_second": GAP, "point": Point(producer={"linger.ms": "4000"})},
        {"per_second": GAP, "b1": {"produce_throttle_ms": [0, 3000, None, None, None, 0, 0, 0]}},
    ],
    ids=["rare records", "a long linger", "a quota"],
)
def test_empty_seconds_with_another_cause_are_no_stall(case):
    assert find(**case) == []
