from collections import Counter
from itertools import pairwise

import pytest

from brokerlab.inputs.document import shipped_names
from brokerlab.kafka.dynamic import steps
from brokerlab.suite.load import load_suite
from brokerlab.suite.stages import count_stages, live_settings, stage_overrides
from brokerlab.suite.twins import to_run
from brokerlab.trials.schedule import schedule
from tests.support.suites import point_of, suite_of

VERSION = "4.4.0"


@pytest.mark.parametrize("name", shipped_names("suite"))
def test_every_trial_runs_once_under_its_own_settings(name):
    suite = load_suite(name)
    points = {point.id: point for point in to_run(suite.points)}
    stages = schedule(suite, 1, VERSION)
    assert len(stages) == count_stages(suite, VERSION)
    ran = Counter(trial for stage in stages for trial in stage.trials)
    assert ran == {(point.id, repeat): 1 for point in points.values() for repeat in range(point.repeats)}
    for stage in stages:
        for point in (points[id] for id, _ in stage.trials):
            assert stage.overrides == stage_overrides(point, VERSION)
            assert stage.overrides.get("broker", {}) | live_settings(point, VERSION) == point.broker


def test_repeats_are_interleaved_in_a_seeded_shuffle():
    suite = suite_of("sweeps: [vary: {threads: 1..8}]")
    (stage,) = schedule(suite, 1, VERSION)
    assert [repeat for _, repeat in stage.trials] == [0] * 8 + [1] * 8 + [2] * 8
    assert [id for id, _ in stage.trials[:8]] != [id for id, _ in stage.trials[8:16]]
    assert schedule(suite, 1, VERSION) == [stage] != schedule(suite, 2, VERSION)


def test_a_steady_drift_weighs_on_all_stages_alike():
    suite = suite_of("base: {repeats: 4}\nsweeps: [vary: {jvm.heap: [1g, 2g, 3g]}]")
    stages = schedule(suite, 1, VERSION)
    assert [int(stage.overrides["jvm"]["heap"]) >> 30 for stage in stages] == [1, 2, 3, 2, 1]
    drift = Counter()
    for position, (id, _) in enumerate(trial for stage in stages for trial in stage.trials):
        drift[id] += position
    assert len(set(drift.values())) == 1


def test_settings_that_need_a_restart_change_least_often():
    suite = suite_of("base: {repeats: 1}\nsweeps: [vary: {kernel.vm.swappiness: 1..3, jvm.heap: [1g, 2g]}]")
    heaps = [stage.overrides["jvm"] for stage in schedule(suite, 1, VERSION)]
    assert (len(heaps), sum(a != b for a, b in pairwise(heaps))) == (6, 1)


def test_dynamic_settings_need_no_stage():
    point = point_of("broker: {num.io.threads: 4, replica.fetch.max.bytes: 9, num.network.threads: unset}")
    assert live_settings(point, VERSION) == {"num.io.threads": "4"}
    assert count_stages(suite_of("sweeps: [vary: {broker.num.io.threads: 1..9}]"), VERSION) == 1


def test_a_ramps_steps_stay_together_and_in_order():
    suite = suite_of("sweeps: [{name: r, ramp: [1, 2, 3]}, vary: {threads: 1..4}]")
    for seed in range(10):
        order = " ".join(id for id, _ in schedule(suite, seed, VERSION)[0].trials)
        assert order.count("r/1 r/2 r/3") == 3


def test_thread_counts_move_by_steps_that_kafka_takes():
    for current in range(1, 40):
        for wanted in range(1, 40):
            sizes = [current, *map(int, steps("num.io.threads", str(current), str(wanted)))]
            assert sizes[-1] == wanted
            assert all(old / 2 <= new <= old * 2 for old, new in pairwise(sizes))
    assert steps("num.replica.fetchers", "1", "9") == ["2", "4", "8", "9"]
    assert steps("log.segment.bytes", "1", "9") == ["9"]
