"""Whole rollouts on simulated clusters. The simulation itself fails any restart that is not safe."""

import contextlib
import itertools
from unittest.mock import Mock

import pytest

from brokerlab.errors import LabError
from brokerlab.kafka.restart_gate import Unsafe
from brokerlab.production.restarts import Restarts
from brokerlab.rollout import plan_text
from tests.rollout.real import LIMITS
from tests.rollout.simulated import CONFIG, FATAL, SLOW, SLOW_FOLLOWER, Killed, Simulated, sections

LIVE = {"log.retention.ms": "5000", "num.io.threads": "50", "num.replica.fetchers": "3"}
MIXED = sections(
    kernel={"vm.swappiness": "1", "nofile": "9000"},
    jvm={"heap": str(4 << 30)},
    broker={**LIVE, "queued.max.requests": "900", "broker.session.timeout.ms": "7000"},
    zookeeper={"snapCount": "5"},
)
LAYOUTS = ["combined", "dedicated", "zookeeper"]


def bad(value):
    return MIXED | {"broker": MIXED["broker"] | {"queued.max.requests": value}}


@pytest.mark.parametrize(
    ("seed", "brokers"), [(0, 100), *((seed, 3 + seed * seed // 3) for seed in range(1, 13))]
)
def test_a_rollout_and_its_rollback_keep_the_order_and_end_where_they_should(seed, brokers):
    site = Simulated(seed, brokers, wanted=MIXED)
    record = site.run()
    assert record.state == "done"
    assert site.survey().is_empty
    assert sorted(name for name, _ in site.log) == sorted(site.machines)
    assert site.leaders == [replicas[0] for replicas, _ in site.placement]
    order = [name for name, _ in site.log]
    assert [name[0] for name in order] == sorted(name[0] for name in order), "brokers go before the quorum"
    assert [name for name, leader in site.log if name == leader] == order[-1:], "the leader goes last"
    racks = [site.machines[name].node.rack for name in order[: brokers - 1]]
    assert len(list(itertools.groupby(racks))) == len(set(racks)), "one rack after another"
    assert [len(wave.nodes) for wave in record.waves] == [wave.size for wave in record.waves]

    assert site.run(back=True).state == "undone"
    assert site.snapshot() == site.original


def test_live_settings_restart_nothing_there_or_back():
    site = Simulated(2, 5, wanted=sections(kernel=MIXED["kernel"], broker=LIVE))
    site.run()
    assert site.survey().is_empty
    site.run(back=True)
    assert (site.snapshot(), site.log) == (site.original, [])


def test_a_broker_that_has_read_the_new_file_since_is_restarted_on_the_way_back():
    site = Simulated(2, 5, wanted=sections(broker=LIVE))
    site.run()
    site.restart(site.nodes[1], 0)
    site.pass_time(60)
    site.run(back=True)
    assert site.snapshot() == site.original
    assert [name for name, _ in site.log] == ["b1", "b1"]


@pytest.mark.parametrize("value", [FATAL, SLOW, SLOW_FOLLOWER])
@pytest.mark.parametrize("seed", range(4))
def test_a_bad_profile_stops_at_the_canary_and_is_undone(seed, value):
    site = Simulated(seed, wanted=bad(value))
    record = site.run()
    assert record.state == "undone"
    assert ("does not stay up" if value == FATAL else "The gate failed after wave canary") in record.failure
    assert site.snapshot() == site.original
    (canary,) = record.progress
    assert [name for name, machine in site.machines.items() if machine.stash or machine.restarts] == [canary]
    assert "Restarts: 2." in plan_text.report(record)


def killed_everywhere(make, prepare=lambda site: None, back=False):
    """The same run, killed before and after each call in turn, and found again at once or much later."""
    for point in itertools.count(1):
        site = make()
        prepare(site)
        site.kill_at = site.calls + point
        try:
            site.run(back=back)
        except Killed:
            site.pass_time(600 * (point // 2 % 2))
            yield site
        else:
            assert point > 30
            return


@pytest.mark.parametrize("layout", LAYOUTS)
def test_killed_at_each_step_it_resumes_and_restarts_no_node_twice(layout):
    whole = Simulated(5, 3, layout, MIXED)
    whole.run()
    for site in killed_everywhere(lambda: Simulated(5, 3, layout, MIXED)):
        if not site.saved() or site.saved().unfinished:
            assert site.run().state == "done"
        assert site.snapshot() == whole.snapshot()
        assert {machine.restarts for machine in site.machines.values()} == {1}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_killed_at_each_step_it_rolls_back(layout):
    for site in killed_everywhere(lambda: Simulated(5, 3, layout, MIXED)):
        site.run(back=True)
        assert site.snapshot() == site.original


def test_a_rollback_killed_at_each_step_goes_on():
    for site in killed_everywhere(lambda: Simulated(5, 3, "combined", MIXED), Simulated.run, True):
        assert site.run(back=True).state == "undone"
        assert site.snapshot() == site.original
        assert {machine.restarts for machine in site.machines.values()} == {2}


@pytest.mark.parametrize("back", [False, True])
@pytest.mark.parametrize("value", [FATAL, SLOW])
def test_a_bad_profile_killed_at_each_step_ends_undone_either_way(value, back):
    for site in killed_everywhere(lambda: Simulated(5, 3, "combined", bad(value))):
        site.run(back=back)
        assert site.snapshot() == site.original


@pytest.mark.parametrize("seed", range(40))
def test_trouble_at_any_moment_stops_the_roll_before_an_unsafe_restart(seed):
    site = Simulated(seed, 3 + seed % 9, wanted=MIXED)
    site.kill_at = site.random.randint(1, 100)
    with pytest.raises(Killed):
        site.run()
    touched = site.saved().progress if site.saved() else {}
    victim = site.random.choice([m for name, m in site.machines.items() if name not in touched] or [None])
    trouble = seed % 3 if victim else 1
    site.moving, site.blind = ("t-0",) * (trouble == 1), trouble == 2 and bool(touched)
    if trouble == 0:
        victim.phase = "down"
    for back in (False, True)[: 1 + seed % 2]:
        with contextlib.suppress(LabError):
            site.run(back=back, production_wait_seconds=5, production_return_seconds=30)

    site.moving, site.blind = (), False
    if trouble == 0:
        victim.phase = "up"
    site.run(back=True)
    assert site.snapshot() == site.original


def test_with_a_broker_down_the_plan_is_refused_and_names_the_partitions_at_risk():
    site = Simulated(1, 4, "dedicated", MIXED)
    site.placement = [((0, 1, 2), 2), ((1, 2, 3), 2), ((3, 0, 1), 2), ((0, 1, 2), 1)]
    assert site.survey().objections(LIMITS) == []
    site.machines["b0"].phase = "down"
    objections = site.survey().objections(LIMITS)
    assert objections[0] == "b0 is down."
    assert objections[-1].endswith("under min.insync.replicas: t-0, t-2.")


def test_a_rollback_after_a_kill_in_the_first_measurement_leaves_the_rollout_before_it_alone():
    site = Simulated(1, 3, "combined", MIXED)
    site.run()
    tuned = site.snapshot()
    site.wanted = sections(broker={"num.io.threads": "30"})
    site.meter = Mock(side_effect=Killed)
    with pytest.raises(Killed):
        site.run()
    assert "stopped before its first change" in plan_text.state(site.run(back=True))
    assert site.snapshot() == tuned


def test_a_rollback_starts_all_that_are_down_though_none_has_a_quorum_alone():
    site = Simulated(1, 3, "combined", MIXED)
    site.run()
    site.put(site.machines, phase="down")
    assert site.run(back=True).state == "undone"
    assert site.snapshot() == site.original


@pytest.mark.parametrize(
    ("soaks", "state"),
    [([5.5], "paused"), ([5.5, 5.5], "undone"), ([50], "undone")],
    ids=["once", "twice", "far over"],
)
def test_a_figure_a_little_over_its_limit_is_measured_again(soaks, state):
    site = Simulated(1, 3, "combined", MIXED)
    site.readings["b0"] = iter([{}, *({"produce_local_ms": each} for each in soaks)])
    record = site.run(rollout_pause=True, rollout_canary="b0")
    assert record.state == state
    assert ("was repeated" in plan_text.report(record)) == (soaks[0] < 50)


def test_refused_writes_end_the_warm_up():
    site = Simulated(1, 3, "combined", MIXED)
    site.readings["b0"] = iter([{}, {"refused_produces_per_s": 10}])
    record = site.run(rollout_warmup_seconds=3600)
    assert "b0: failed requests rose from 0 to 20 %" in record.failure
    assert site.clock < 120


def test_unknown_health_is_not_healthy():
    site = Simulated(1, 4, wanted=MIXED)
    site.run(rollout_pause=True)
    site.blind = True
    with pytest.raises(Unsafe, match="health is unknown"):
        site.run()
    assert len(site.log) == 1


def test_each_run_approves_one_wave_when_it_pauses():
    site = Simulated(1, 10, "combined", MIXED)
    seen = [(site.run(rollout_pause=True, rollout_waves="50,100").state, len(site.log)) for _ in range(3)]
    assert seen == [("paused", 1), ("paused", 5), ("done", 10)]


def test_the_chosen_canary_goes_first():
    site = Simulated(1, 10, wanted=MIXED)
    assert list(site.run(rollout_pause=True, rollout_canary="b7").progress) == ["b7"]


def test_with_too_little_traffic_nothing_starts_unless_that_is_accepted():
    site = Simulated(1, 4, wanted=MIXED)
    site.requests_per_s = 1
    with pytest.raises(LabError, match="too little traffic"):
        site.run()
    assert (site.saved().begun, site.saved().unfinished) == (False, False)
    record = site.run(rollout_accept_unjudged=True)
    assert {wave.verdict.outcome for wave in record.waves} == {"unjudged"}
    assert "too little traffic to judge" in plan_text.report(record)


def test_traffic_that_ends_stops_the_rollout_where_it_is():
    site = Simulated(1, 4, "combined", MIXED)
    site.run(rollout_pause=True)
    site.requests_per_s = 0
    with pytest.raises(LabError, match="cannot judge wave 50%"):
        site.run()
    assert len(site.log) == 1
    site.requests_per_s = 50
    assert site.run().state == "done"


def test_a_rollback_keeps_later_edits_unless_told_otherwise():
    site = Simulated(1, 3, wanted=MIXED)
    site.run()
    site.machines["b1"].files[CONFIG] += "# a colleague was here\n"
    edited = dict(site.machines["b1"].files)
    with pytest.raises(LabError, match=f"b1: {CONFIG}"):
        site.run(back=True)
    assert site.machines["b1"].files == edited
    assert site.saved().passed_over.keys() == {"b1"}
    site.run(back=True, rollout_discard_edits=True)
    assert site.snapshot() == site.original


def test_with_eligible_leaders_min_isr_is_set_for_the_cluster_and_set_back():
    site = Simulated(1, 4, "combined", sections(broker={"min.insync.replicas": "2"}), eligible_leaders=True)
    assert "cannot be set for one broker, nor removed" in " ".join(site.survey().notes())
    assert site.run().waves[-1].kind == "cluster"
    assert site.cluster_wide == {"min.insync.replicas": "2"}
    assert site.survey().is_empty
    site.run(back=True)
    assert site.snapshot() == site.original


@pytest.mark.parametrize(("looks", "state"), [(2, "paused"), (3, "undone")])
def test_a_soak_ends_early_only_for_a_figure_that_stays_far_over(looks, state):
    site = Simulated(1, 3, "combined", MIXED)
    site.readings["b0"] = iter([{}, *[{"produce_local_ms": 50}] * looks])
    record = site.run(rollout_pause=True, rollout_canary="b0", rollout_soak_seconds=300)
    assert (record.state, site.clock < 500) == (state, state == "undone")


@pytest.mark.parametrize(("seconds", "reports"), [(50, 0), (300, 4)])
def test_a_long_wait_for_a_node_says_why_each_minute(seconds, reports):
    site, said = Simulated(1, 3, wanted=MIXED), []
    machine = site.machines["b1"]
    machine.phase, machine.until = "recovering", site.clock + seconds
    Restarts(site, LIMITS, said.append).wait_until_back(machine.node, None)
    assert len(said) == reports
    assert all(line.startswith("Waiting for b1") and "b1 is recovering its logs" in line for line in said)
