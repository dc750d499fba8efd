"""Rollbacks of simulated clusters that are in trouble. The simulation itself fails any unsafe restart."""

import contextlib
from unittest.mock import Mock

import pytest

from brokerlab.errors import LabError
from brokerlab.production.lockout import LockedOut
from brokerlab.production.restarts import Restarts
from brokerlab.remote.link import AgentLost, CommandFailed
from brokerlab.rollout.rollback import CLUSTER
from brokerlab.rollout.steps import Steps
from tests.rollout.real import LIMITS
from tests.rollout.simulated import CONFIG, SILENCE, Simulated, sections
from tests.rollout.taken_back import (
    DYNAMIC,
    EDIT,
    LIVE,
    MIXED,
    differing,
    finish,
    has_old_files,
    live,
    passed_over,
    restarted,
    rolled_out,
)


@pytest.mark.parametrize("wanted", [LIVE, MIXED], ids=["live", "mixed"])
def test_live_values_are_back_everywhere_before_any_look_at_the_cluster_or_any_restart(wanted):
    site = rolled_out(wanted)
    site.blind, view, seen = True, site.view, []
    site.view = lambda: seen.append(live(site.snapshot())) or view()
    with contextlib.suppress(LabError):
        site.run(back=True)
    assert live(site.snapshot()) == live(site.original)
    assert seen[:1] == ([] if wanted is LIVE else [live(site.original)])
    assert all(has_old_files(site, name) for name in site.machines)
    assert site.log == []
    site.blind = False
    finish(site)


@pytest.mark.parametrize("wanted", [LIVE, MIXED], ids=["live", "mixed"])
def test_an_edited_file_holds_back_its_own_node_but_not_that_nodes_live_values(wanted):
    site = rolled_out(wanted)
    site.machines["b1"].files[CONFIG] += EDIT
    files = dict(site.machines["b1"].files)
    ((name, reason),) = passed_over(site).items()
    assert name == "b1"
    assert CONFIG in reason
    assert "rollout_discard_edits=true" in reason
    assert (differing(site), site.machines["b1"].files) == ({"b1"}, files)
    assert live(site.snapshot()) == live(site.original)
    assert "b1" not in restarted(site)
    finish(site, rollout_discard_edits=True)


def test_a_host_out_of_reach_holds_back_only_its_node_whose_dynamic_values_return_through_kafka():
    site = rolled_out(brokers=3, layout="combined")
    site.machines["b1"].reachable = False
    assert passed_over(site) == {"b1": "The agent on b1 is gone. Mend its host, or the SSH link to it."}
    assert (differing(site), restarted(site)) == ({"b1"}, ["b0", "b2"])
    assert live(site.snapshot())["b1"][2] == live(site.original)["b1"][2]
    site.machines["b1"].reachable = True
    finish(site)


def test_with_a_host_dead_only_the_brokers_that_share_no_partition_with_it_restart():
    site = rolled_out(brokers=7)
    site.put(["b0"], phase="down", reachable=False)
    reasons = passed_over(site)
    assert reasons.keys() == {"b0", "b1", "b2", "b5", "b6"}
    assert "waiting for a restart. Without b2, these partitions" in reasons["b2"]
    assert [name for name in restarted(site) if name[0] == "b"] == ["b3", "b4"]
    assert all(has_old_files(site, name) for name in reasons.keys() - {"b0"})
    site.machines["b0"].reachable = True
    finish(site)
    assert restarted(site) == sorted(site.machines)


def test_with_a_voter_dead_the_other_two_wait():
    site = rolled_out(brokers=3, layout="combined", placement=[((0, 1, 2), 1)])
    site.put(["b0"], phase="down", reachable=False)
    assert "the quorum would have 1 of its 3 voters" in passed_over(site)["b1"]
    assert site.log == []


def test_a_host_lost_in_its_restart_is_not_counted_on():
    site = rolled_out(brokers=3)
    restart = site.restart

    def lost(node, _):
        # systemd has the job, and Kafka has not yet noticed.
        site.restart, site.machines[node.name].reachable = restart, False
        raise LabError("The link broke.")

    site.restart = lambda node, seconds: (lost if node.is_broker else restart)(node, seconds)
    assert passed_over(site).keys() == {"b0", "b1", "b2"}
    assert [name for name in restarted(site) if name[0] == "b"] == []


@pytest.mark.parametrize("trouble", ["a host is dead", "Kafka answers nothing", "Kafka stores nothing"])
@pytest.mark.parametrize("brokers", [20, pytest.param(100, marks=pytest.mark.slow)])
def test_the_wait_does_not_grow_with_the_cluster(trouble, brokers):
    shared = [((0, n, n % (brokers - 1) + 1), 2) for n in range(1, brokers)]
    site = rolled_out(brokers=brokers, placement=shared)
    site.put(["b0"], phase="down", reachable=False)
    for node in site.voters:
        site.machines[node.name].reachable = False
        if trouble == "Kafka stores nothing":
            site.machines[node.name].phase = "down"
    if trouble == "Kafka answers nothing":
        site.blind = True
        site.put(site.machines, deaf=True)
    began = site.clock
    assert passed_over(site).keys() == site.machines.keys()
    assert site.clock - began <= LIMITS.wait_seconds + 10 + 6 * SILENCE
    assert [name for name, machine in site.machines.items() if machine.swappiness != "60"] == ["b0"]
    assert all(has_old_files(site, f"b{n}") for n in range(1, brokers))


def test_brokers_that_refuse_connections_do_not_keep_the_others_from_their_values():
    site = rolled_out(LIVE, brokers=9)
    deaf = set(list(site.saved().progress)[3:])
    site.put(deaf, deaf=True)
    reasons = passed_over(site)
    assert reasons.keys() == deaf == differing(site)
    assert all("takes connections" in reason for reason in reasons.values())
    site.put(deaf, deaf=False)
    finish(site)
    assert site.log == []


def test_a_broker_that_shuts_us_out_is_asked_once_a_try_and_its_remedy_is_passed_on():
    site = rolled_out(LIVE)
    site.settings = Mock(side_effect=LockedOut("Remove the limit by hand.", "ConnectionClosed"))
    reasons = passed_over(site)
    assert [reason.count("Remove the limit by hand.") for reason in reasons.values()] == [1] * 4
    assert site.settings.call_count == 2 * 4


def test_a_key_that_is_refused_does_not_stop_the_next_key_or_node():
    site = rolled_out(LIVE)
    alter = site.alter

    def refusing(node, values):
        if node.name == "b2" and "num.io.threads" in values:
            raise CommandFailed("not by policy", "PolicyViolationException")
        alter(node, values)

    site.alter = refusing
    assert passed_over(site) == {"b2": "num.io.threads could not be put back: not by policy."}
    assert (differing(site), site.machines["b2"].dynamic) == ({"b2"}, {"num.io.threads": "50"})
    site.alter = alter
    finish(site)


@pytest.mark.parametrize("layout", ["combined", "dedicated", "zookeeper"])
def test_two_brokers_that_are_alive_but_not_serving_do_not_block_each_other(layout):
    site = rolled_out(brokers=3, layout=layout, placement=[((0, 1, 2), 2), ((1, 2), 1), ((2, 1), 1)])
    site.machines["b1"].phase = site.machines["b2"].phase = "stuck"
    began = site.clock
    finish(site)
    assert {name for name, _ in site.log[:2]} == {"b1", "b2"}
    assert restarted(site) == sorted(site.machines)
    assert site.clock - began < LIMITS.return_seconds


def test_the_way_there_still_waits_for_brokers_that_are_not_serving():
    site = Simulated(1, 5, "dedicated", MIXED)
    site.run(rollout_pause=True, rollout_canary="b0")
    site.machines["b1"].phase = site.machines["b2"].phase = "stuck"
    with pytest.raises(LabError, match="b1 is running, but has not joined"):
        site.run()
    assert restarted(site) == ["b0"]


def test_zookeepers_that_have_lost_their_majority_restart_together():
    site = rolled_out(brokers=3, layout="zookeeper")
    site.machines["q0"].phase = site.machines["q1"].phase = "frozen"
    finish(site)
    assert {name for name, _ in site.log[:2]} == {"q0", "q1"}


def test_without_a_word_from_kafka_nothing_that_runs_is_restarted_and_a_restart_by_hand_counts():
    site = rolled_out(brokers=3, layout="combined")
    site.machines["b1"].phase = site.machines["b2"].phase = "frozen"
    assert "restart the unit yourself" in passed_over(site)["b1"]
    assert site.log == []
    for name in ("b1", "b2"):
        site.restart(site.machines[name].node, 0)
    finish(site)
    assert restarted(site) == ["b0", "b1", "b2"]


def test_a_log_recovery_is_not_cut_short():
    site = rolled_out()
    site.machines["b1"].phase, site.machines["b1"].until = "recovering", site.clock + 9000
    assert "b1 is recovering its logs" in passed_over(site)["b1"]
    assert site.log == []
    site.pass_time(9000)
    finish(site)


def test_when_a_node_does_not_survive_its_old_files_no_other_is_risked_in_that_run():
    site = rolled_out(brokers=9)
    site.put(site.machines, broken=True)
    reasons = passed_over(site)
    (name,) = restarted(site)
    assert "does not stay up" in reasons.pop(name)
    assert all(f"{name} did not come back" in reason for reason in reasons.values())
    site.put(site.machines, broken=False)
    finish(site)


def test_a_node_that_was_down_and_stays_down_does_not_stop_the_restarts_that_are_safe():
    site = rolled_out(brokers=7)
    site.put(["b0"], phase="down", broken=True)
    assert passed_over(site).keys() == {"b0", "b1", "b2", "b5", "b6"}


def test_a_profile_that_comes_back_between_two_runs_is_taken_back_again():
    site = rolled_out()
    tuned = dict(site.machines["b1"].files)
    site.moving = ("t-0",)
    assert "being reassigned" in passed_over(site)["b1"]
    site.moving, site.machines["b1"].files = (), tuned
    site.restart(site.machines["b1"].node, 0)
    site.pass_time(60)
    finish(site)


@pytest.mark.parametrize("key", ["num.replica.fetchers", "queued.max.requests", "swappiness", "nofile"])
def test_a_withheld_key_stays_with_its_nodes_files_and_the_other_live_values_return(key):
    site = rolled_out()
    tuned, site.withheld = site.snapshot(), {key: "It would lose data. Accept that."}
    brokers = live(tuned).keys()
    assert passed_over(site) == dict.fromkeys(brokers, site.withheld[key])
    assert restarted(site) == sorted(site.machines.keys() - brokers)
    for name, now in live(site.snapshot()).items():
        assert site.machines[name].files == tuned[name][0]
        names = ("swappiness", "nofile", *DYNAMIC)
        flat = [(*each[:2], *each[2]) for each in (now, live(site.original)[name], live(tuned)[name])]
        for setting, value, old, new in zip(names, *flat, strict=True):
            assert value == (new if setting == key else old)
    site.withheld = {}
    finish(site)


def cluster_wide():
    site = Simulated(1, 4, "dedicated", sections(broker={"min.insync.replicas": "2"}), eligible_leaders=True)
    site.placement = [((0, 1, 2), 2)] * 4
    assert site.run(rollout_accept_risky=["min.insync.replicas"]).state == "done"
    return site


def test_a_withheld_cluster_wide_value_stays():
    site = cluster_wide()
    site.withheld = {"min.insync.replicas": "It would lose data."}
    assert passed_over(site)[CLUSTER] == "It would lose data."
    assert site.cluster_wide == {"min.insync.replicas": "2"}
    site.withheld = {}
    finish(site)


def test_a_cluster_wide_value_that_kafka_cannot_store_is_named_and_the_nodes_go_on():
    site = cluster_wide()
    voters = [node.name for node in site.voters]
    site.put(voters, phase="down")
    assert passed_over(site).keys() == {CLUSTER}
    site.put(voters, phase="up")
    finish(site)


def test_nothing_more_is_done_once_the_journal_cannot_be_written():
    site = rolled_out()
    save = site.save

    def failing(record):
        if site.log:
            raise LabError("Only 1 of 7 hosts answer.")
        save(record)

    site.save = failing
    with pytest.raises(LabError, match="Only 1 of 7"):
        site.run(back=True)
    assert len(site.log) == 1


def test_with_the_admin_client_lost_the_nodes_that_wait_are_still_named():
    site = rolled_out()
    site.view = Mock(side_effect=AgentLost("The agent on b0 is gone."))
    reasons = passed_over(site)
    assert reasons.keys() == site.machines.keys()
    assert "waiting for a restart. The agent on b0 is gone." in reasons["b3"]


def test_steps_alone_still_take_a_node_back():
    site = rolled_out()
    record = site.saved()
    Steps(site, record, Restarts(site, LIMITS, print), print).undo(site.nodes[1])
    assert differing(site) == site.machines.keys() - {"b1"}
    assert site.saved().progress["b1"].stage == "undone"


@pytest.mark.parametrize(
    ("phases", "victim", "words"),
    [
        ({"b0": "stuck"}, "b1", "under 2"),
        ({"q0": "down"}, "q1", "majority"),
        ({"b0": "recovering"}, "b0", "was recovering"),
    ],
)
def test_the_simulation_fails_an_unsafe_restart_on_the_way_back_too(phases, victim, words):
    site = rolled_out(brokers=3)
    site.going_back = True
    for name, phase in phases.items():
        site.machines[name].phase = phase
    with pytest.raises(AssertionError, match=words):
        site.restart(site.machines[victim].node, 0)
