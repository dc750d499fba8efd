from collections import Counter

import pytest

from brokerlab.analysis.ledger import Ledger
from brokerlab.results.model import Run, Stage
from brokerlab.suite.estimate import estimate
from brokerlab.suite.load import load_suite
from brokerlab.suite.model import Point, Suite
from brokerlab.suite.shape import Shape
from brokerlab.suite.twins import originals
from tests.support import runs
from tests.support.simulation import at, heaps, linger, play, scheduled, with_spares


def wobbling(rates, noise=0.1):
    """Each point's trials are its rate, then as far above it, then as far below."""
    seen = Counter()

    def measure(point, stage, seconds):
        seen[point.id] += 1
        return at(rates.get(point.id, 1000) * (1 + noise * (seen[point.id] % 3 - 1)))

    return measure


def counts(points, measure):
    run = scheduled(points)
    stages = len(run.stages)
    trials = play(run, measure)
    assert len(run.stages) == stages
    assert len(trials) <= estimate(run.suite, Shape()).trials <= sum(each.repeats for each in points)
    assert not any(Ledger(run, trials).pending(stage) for stage in range(stages))
    assert {(t.point, t.repeat) for t in trials} <= {each for stage in run.stages for each in stage.trials}
    return Counter(trial.point for trial in trials)


def test_the_identical_points_of_quick_run_once():
    points = load_suite("quick").points
    assert {name for name, first in originals(points).items() if name != first} == {"acks/1", "codec/1"}
    (stage,) = scheduled(points).stages
    assert len(stage.trials) == 21
    assert not {"acks/1", "codec/1"} & {name for name, _ in stage.trials}


def test_a_value_listed_twice_is_a_control_and_runs_twice(tmp_path):
    suite = tmp_path / "control.yml"
    suite.write_text(
        "base: {partitions: 6}\n"
        "sweeps:\n"
        "  - {name: control, vary: {partitions: [6, 6]}}\n"
        "  - {name: other, vary: {threads: [1, 2]}}\n"
    )
    (stage,) = scheduled(load_suite(str(suite)).points).stages
    assert {name for name, _ in stage.trials} == {"control/1", "control/2", "other/2"}


def test_ramp_steps_and_skipped_points_are_never_twins():
    points = [Point(id="a", skipped="No."), Point(id="b", ramp=True), Point(id="c", ramp=True), Point(id="d")]
    assert originals([*points, Point(id="e", skipped="No.")]) == {name: name for name in "abcde"}


@pytest.mark.parametrize(
    ("first", "second", "ran"),
    [
        ({"repeats": 2}, {"repeats": 5}, 5),
        ({"repeats": 9, "precision": 0.05}, {"repeats": 5}, 5),
        ({"repeats": 2}, {"repeats": 9, "precision": 0.05}, 3),
        ({"repeats": 9, "precision": 0.05}, {"repeats": 9, "precision": 1e-5}, 9),
    ],
)
def test_twins_run_until_each_has_what_it_asked_for(first, second, ran):
    points = [Point(id="a", sweep="a", **first), Point(id="b", sweep="b", **second)]
    assert counts(points, wobbling({}, 0.001)) == {"a": ran}


def test_spares_go_to_the_open_contest_and_not_to_the_decided_one():
    decided = runs.sweep("batch", "producer.batch.size", [1, 2])
    points = with_spares([*linger(3), *decided], 2)
    found = counts(points, wobbling({"linger/3": 200, "batch/2": 5000}))
    assert found == {"linger/1": 6, "linger/2": 6, "linger/3": 3, "batch/1": 3, "batch/2": 3}


def test_what_precision_saves_is_spare():
    points = [*linger(2), Point(id="steady", threads=2, repeats=7, precision=0.05)]
    noisy = wobbling({})
    found = counts(points, lambda point, *when: at(500) if point.precision else noisy(point, *when))
    assert found == {"linger/1": 5, "linger/2": 5, "steady": 3}


@pytest.mark.parametrize(
    "points",
    [
        linger(3),
        with_spares(linger(2, repeats=1), 4),
        with_spares(linger(2, rate="search"), 2),
        with_spares(linger(2, producers="search"), 2),
        with_spares(heaps(2), 2),
    ],
    ids=["nothing saved", "one repeat", "rate search", "producers search", "would need a restart"],
)
def test_no_spares(points):
    assert set(counts(points, wobbling({})).values()) == {points[0].repeats}


def test_a_contest_that_never_closes_takes_only_so_many():
    assert counts(with_spares(linger(2), 20), wobbling({})) == {"linger/1": 9, "linger/2": 9}


@pytest.mark.parametrize(("bound", "ran"), [(0.021, 6), (0.5, 3), (0.001, 3)])
def test_an_unsure_slo_gets_spares(bound, ran):
    def measure(point, stage, seconds):
        return runs.measurement(point, 1000, p50_ms=(4, 5, 6)[seconds // 6 % 3])

    assert counts(with_spares([Point(rate=1000, slo={"p99": bound})], 1), measure) == {"base/1": ran}


@pytest.mark.parametrize("stop", [5, 9, 10, 14])
def test_a_resumed_run_takes_the_same_trials(stop):
    points = with_spares(linger(3), 3)
    whole = play(scheduled(points), wobbling({}))
    run, measure = scheduled(points), wobbling({})
    before = play(run, measure, most=stop)
    run = Run.model_validate_json(run.model_dump_json())
    # The loop is not entered for a stage with nothing pending, so grant as it would have before it ended.
    Ledger(run, before).grant_spares(0)
    assert play(run, measure, before) == whole
    assert len(whole) == 18


def test_a_run_that_scheduled_its_twins_apart_still_resumes():
    points = with_spares(linger(2), 1)
    order = [(point.id, repeat) for repeat in range(3) for point in points]
    run, measure = runs.run(points, stages=[Stage(trials=order)]), wobbling({})
    trials = play(run, measure, play(run, measure, most=4))
    assert [(trial.point, trial.repeat) for trial in trials] == order


def test_a_plan_counts_twins_once_and_spares_at_their_longest():
    short, long = Point(id="short", duration=10), linger(2, duration=1000)
    alone = estimate(Suite(name="", points=with_spares([short], 2)), Shape())
    assert (alone.points, alone.trials) == (3, 3)
    mixed = estimate(Suite(name="", points=with_spares([short, *long], 2)), Shape())
    assert mixed.trials == 15
    assert mixed.seconds > 12 * 1000
    assert estimate(Suite(name="", points=with_spares([short], 2)), Shape(), twins=False).trials == 9
