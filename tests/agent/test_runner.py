"""What goes round a trial, on real brokers with real probes: settling, stalls and the turnover of topics."""

import contextlib
import os
import signal
import threading
import time

import pytest

from brokerlab.analysis.results import analyse
from brokerlab.cluster.cleanup import delete_topics
from brokerlab.cluster.live_settings import LiveSettings
from brokerlab.lab.cluster import Cluster
from brokerlab.probe.session import Probes
from brokerlab.trials.guard import Guard, Limits
from brokerlab.trials.runner import Runner
from tests.agent.common import PREFIX, point
from tests.support import runs

pytestmark = pytest.mark.kafka


@pytest.fixture(scope="module")
def watched(kafka):
    targets = [kafka.target(node) for node in kafka.nodes]
    hosts = [target.host for target in targets]
    with Probes(targets) as probes:
        yield Cluster(name="test", kind="local", bootstrap=kafka.bootstrap, brokers=2, hosts=hosts), probes


@pytest.fixture
def runner(kafka, fleet, watched, tmp_path):
    cluster, probes = watched
    guard = Guard(cluster, fleet.admin, probes, Limits(2**30, 60), PREFIX)
    live = LiveSettings(fleet.admin, tmp_path, "test")
    with Runner(cluster, kafka.version, fleet, probes, guard, live, PREFIX, lambda *_: None) as made:
        yield made
    delete_topics(fleet.admin, PREFIX)


def analysed(runner, wanted):
    trial = runner.run(wanted, 0, 0)
    assert trial.status == "ok", trial.reason
    [measured] = analyse(runs.run([wanted], cluster=runner.cluster), [trial]).measured
    return measured, {each.label: each.detail for each in measured.cautions}


@contextlib.contextmanager
def stopped_in_the_window(runner, pid, seconds):
    def stop():
        os.kill(pid, signal.SIGSTOP)
        time.sleep(seconds)
        os.kill(pid, signal.SIGCONT)

    stopper = threading.Timer(0.3, stop)
    runner.show = lambda phase, _: stopper.start() if phase == "measure" and not stopper.ident else None
    yield
    stopper.join()


def test_a_stopped_broker_is_named(kafka, runner):
    wanted = point(
        rate="max", warmup=1, duration=9, producer={"batch.size": "1024", "buffer.memory": "131072"}
    )
    with stopped_in_the_window(runner, kafka.processes[2].pid, 5):
        measured, cautions = analysed(runner, wanted)
    [stall] = measured.repeats[0].stalls
    assert (stall.who, stall.host) == ("broker", "broker2")
    assert 3 <= stall.seconds <= 6
    assert "broker2 stood still" in cautions["broker stalled"]
    assert "broker2 stood still" in measured.limit.evidence


def test_a_stopped_generator_is_not_charged_to_kafka_in_silence(fleet, runner):
    with stopped_in_the_window(runner, fleet.links[0].pid, 3):
        measured, cautions = analysed(runner, point(rate=500, warmup=1, duration=7))
    assert measured.latency.percentiles["p99"] > 2500
    [stall] = measured.repeats[0].stalls
    assert (stall.who, stall.host, stall.seconds) == ("generator", "load-1", pytest.approx(3, abs=0.3))
    assert "load-1 stood still" in cautions["generator stalled"]


def test_a_trial_says_when_the_wait_to_settle_was_cut_short(runner):
    waits = []
    runner.waited = waits.append
    for limit, why in ((0, "benchmark_warmup_limit is 0"), (2, "ended after 2 s"), (120, None)):
        runner.warmup_limit = limit
        runner.prime([point()])
        measured, cautions = analysed(runner, point())
        assert measured.measurements[0].unsettled == waits[-1].unsettled
        assert why in cautions["not settled"] if why else "not settled" not in cautions


@pytest.mark.parametrize("delay", [1.5, 7], ids=["the window is put off", "the trial starts again"])
def test_topics_are_gone_before_the_next_window_opens_however_slowly_they_go(runner, monkeypatch, delay):
    deleted, real = [], runner.fleet.admin.delete_topics

    def slow_once(names, *timeout):
        began = time.time()
        time.sleep(delay if len(deleted) == 2 else 0)
        real(names, *timeout)
        deleted.append((began, time.time()))

    monkeypatch.setattr(runner.fleet.admin, "delete_topics", slow_once)
    points = [point(warmup=1, duration=2, partitions=count) for count in (6, 6, 6, 6, 2)]
    trials = [runner.run(each, 0, 0, points[0]) for each in points]
    for trial in trials:
        seen = trial.measurement
        assert seen.produced.records == pytest.approx(4000, abs=1)
        assert seen.log_records >= 6000
        opens, closes = seen.window_start, seen.window_start + seen.window_seconds
        assert not [span for span in deleted if span[0] < closes and span[1] > opens]
    assert max(trial.measurement.load_seconds for trial in trials) > 3.5 or delay > 5
    assert max(end - start for start, end in deleted) > delay


def test_a_guard_on_its_own_waits_for_the_last_trials_topics(runner):
    assert runner.run(point(), 0, 0).status == "ok"
    assert runner.guard.before_trial() == []
    assert runner.probes.leftovers(PREFIX) == 0
