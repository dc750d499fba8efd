"""The loop of `optimize`, on a made-up cluster, with the playbook's part played here."""

import json
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import SimpleNamespace

import pytest

from brokerlab.analysis.ledger import Ledger
from brokerlab.errors import LabError
from brokerlab.optimize import history
from brokerlab.results.folder import RunFolder
from brokerlab.suite.load import load_suite
from brokerlab.suite.model import Point, RateStep
from brokerlab.suite.shape import Shape
from brokerlab.trials import optimizing
from brokerlab.trials.guard import BrokerDown, Limits
from brokerlab.trials.hopeless import Floor
from brokerlab.trials.short_search import short_search
from brokerlab.trials.visit import Visit
from brokerlab.trials.watch import EndedEarly, Tick, TrialFailed
from tests.support import runs

NOW = time.time()  # the search allows for drift, and so goes by the clock
GIB = str(2**30)
SUITE = {
    "base": {"jvm.heap": "1GiB"},
    "optimize": {
        "budget": 24,
        "space": {"producer.batch.size": ["16KiB", "256KiB"], "jvm.heap": ["1GiB", "4GiB"]},
    },
}


class Killed(BaseException):
    pass


@dataclass
class Lab:
    """Large batches double the rate, and a large heap adds half."""

    folder: RunFolder
    suite: str
    kills_at: int | None = None
    harm: str | None = None  # what the large heap does: "start" or "trial"
    in_force: dict = field(default_factory=dict)
    orders: list = field(default_factory=list)
    said: list = field(default_factory=list)

    def run(self, point, repeat, stage, *_):
        assert point.jvm["heap"] == self.in_force["jvm"]["heap"]
        done = len(list(self.folder.trials()))
        if done == self.kills_at:
            self.kills_at = None
            raise Killed
        if self.harm == "trial" and point.jvm["heap"] != GIB:
            raise BrokerDown("It has died.")
        rate = 1e5 * (2 if point.producer.get("batch.size") == "262144" else 1) * (1 + done % 3 / 100)
        made = runs.trial(point, repeat, rate * (1 if point.jvm["heap"] == GIB else 1.5))
        return made.model_copy(update={"stage": stage})

    def play(self):
        lab = SimpleNamespace(
            run_dir=self.folder.path, state_dir=self.folder.path, suite=self.suite, scale=1, kind="hosts"
        )
        order, failure, self.in_force = None, None, {}
        while order := optimizing.Optimizer(lab, Limits(0, 0), self.said.append).advance(
            None, order, failure
        ):
            self.orders.append(order)
            refused = self.harm == "always" or (
                self.harm == "start" and order.overrides["jvm"]["heap"] != GIB
            )
            failure, self.in_force = ("It is not running.", None) if refused else (None, order.overrides)
        return history.outcome(self.folder.read(), self.folder.trials())


@pytest.fixture
def make_lab(tmp_path, monkeypatch):
    def make(name="run", **fields):
        (file := tmp_path / "suite.yml").write_text(json.dumps(SUITE))
        folder = RunFolder(tmp_path / name)
        folder.path.mkdir()
        run = runs.run([], shape=Shape().model_dump())
        run.suite, run.stages = load_suite(file), []
        folder.write(run)
        lab = Lab(folder, str(file), **fields)

        @contextmanager
        def visiting(*_):
            yield Visit(SimpleNamespace(prime=lambda points: None, run=lab.run), None, [])

        monkeypatch.setattr(optimizing, "visiting", visiting)
        return lab

    monkeypatch.setattr(optimizing, "time", SimpleNamespace(time=lambda: NOW))
    monkeypatch.setattr(optimizing.access, "load", lambda lab: SimpleNamespace(cluster=runs.cluster()))
    monkeypatch.setattr(optimizing.Optimizer, "_silent_brokers", lambda self: ["broker-2"])
    return make


def test_it_finds_both_changes_and_confirms_them_on_points_of_their_own(make_lab):
    lab = make_lab()
    outcome = lab.play()
    run, trials = lab.folder.read(), list(lab.folder.trials())
    assert (outcome.status, set(outcome.changes)) == ("improved", {"producer.batch.size", "jvm.heap"})
    assert outcome.gain.low < 2 < outcome.gain.high
    assert [point.id for point in run.suite.points if not point.exploratory] == ["confirm/1", "confirm/2"]
    assert sum(point.repeats for point in run.suite.points) == len(trials) <= 24
    assert not any(Ledger(run, trials).pending(stage) for stage in range(len(run.stages)))
    assert lab.said[0].startswith("trial 1 of up to 24, searching (your settings): 100,000 records/s")


@pytest.mark.parametrize("kills_at", [0, 5])
def test_a_killed_search_goes_on_as_if_it_had_not_been(make_lab, kills_at):
    whole = make_lab("whole")
    outcome = whole.play()
    killed = make_lab("killed", kills_at=kills_at)
    with pytest.raises(Killed):
        killed.play()
    assert history.outcome(killed.folder.read(), killed.folder.trials()).status == "unfinished"
    assert killed.play() == outcome
    assert list(killed.folder.trials()) == list(whole.folder.trials())


@pytest.mark.parametrize(("harm", "why"), [("start", "did not start"), ("trial", "went down")])
def test_a_setting_that_kills_a_broker_is_a_bad_result(make_lab, harm, why):
    lab = make_lab(harm=harm)
    assert set(lab.play().changes) == {"producer.batch.size"}
    failed = [trial for trial in lab.folder.trials() if trial.status == "failed"]
    mending = [order for order in lab.orders if order.mends]
    assert 0 < len(failed) == len(mending)
    assert all(why in trial.reason for trial in failed)
    assert all((order.kill, order.overrides) == (["broker-2"], {"jvm": {"heap": GIB}}) for order in mending)


def test_a_cluster_that_fails_with_the_users_own_settings_ends_the_run(make_lab):
    lab = make_lab(harm="always")
    with pytest.raises(LabError, match="It is not running"):
        lab.play()
    assert not list(lab.folder.trials())


def ticks(floor, point, rates, phase="measure"):
    floor.begin(point)
    for second, rate in enumerate(rates):
        floor.tick(Tick(phase, second, rate))


def test_a_trial_ends_once_a_quarter_of_its_window_was_all_under_the_floor():
    ticks(Floor(1000), Point(), [900] * 4)
    with pytest.raises(EndedEarly) as ended:
        ticks(Floor(1000), Point(), [900] * 5)
    assert ended.value.records_per_s == 900
    with pytest.raises(EndedEarly):
        ticks(Floor(None), Point(rate=1000), [500] * 5)


@pytest.mark.parametrize(
    ("least", "point", "rates", "phase"),
    [
        (1000, Point(), [1100, *[0] * 19], "measure"),
        (1000, Point(), [0] * 20, "warmup"),
        (1000, Point(rate=500), [500] * 20, "measure"),
        (None, Point(rate=1000), [700] * 20, "measure"),
        (None, Point(rate=0.5), [0] * 20, "measure"),
        (None, Point(rate=1000, rate_pattern=(RateStep(seconds=9, times=0.1),)), [100] * 20, "measure"),
    ],
)
def test_a_stall_a_warm_up_or_a_low_set_rate_ends_no_trial(least, point, rates, phase):
    floor = Floor(least)
    ticks(floor, point, rates, phase)
    with pytest.raises(EndedEarly):
        ticks(floor, Point() if least else Point(rate=1000), [1] * 5)


def test_a_search_ends_when_a_rate_under_the_floor_breaks():
    floor, slow = Floor(1000), Point(rate=800, slo={"p99": 0.05})
    floor.after(slow, runs.measurement(slow, 800, p50_ms=1))
    with pytest.raises(EndedEarly):
        floor.after(slow, runs.measurement(slow, 800, p50_ms=100))


def cluster_that_holds(limit, at_full_speed_ms=500):
    def measure(point):
        if point.rate == "max":
            return runs.measurement(point, 10_000, p50_ms=at_full_speed_ms)
        return runs.measurement(point, point.rate, p50_ms=1 if point.rate <= limit else 100)

    return measure


BOUNDED = Point(rate="search", slo={"p99": 0.05})


@pytest.mark.parametrize("limit", [9500, 7900, 6000, 4100, 2000])
def test_a_short_search_ends_just_under_the_highest_rate_within_the_bound(limit):
    for fine, share, most in ((False, 1 / 1.75, 5), (True, 1 / 1.15, 7)):
        found, steps = short_search(BOUNDED, cluster_that_holds(limit), fine)
        assert share * limit <= found.offered_rate <= limit
        assert len(steps) <= most


def test_a_bound_that_is_met_at_full_speed_takes_one_run_and_one_never_met_fails():
    found, steps = short_search(BOUNDED, cluster_that_holds(0, at_full_speed_ms=1), fine=True)
    assert (found.produced.records, len(steps)) == (10_000 * runs.SECONDS, 1)
    with pytest.raises(TrialFailed, match=r"No rate held.*over the bound"):
        short_search(BOUNDED, cluster_that_holds(0), fine=False)
