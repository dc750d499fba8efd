"""Applying, stopping, cancelling and resuming, on a simulated cluster."""

import copy
from dataclasses import replace

import pytest

from brokerlab.errors import InputError
from brokerlab.rebalance import throttles
from brokerlab.rebalance.engine import next_batch
from brokerlab.rebalance.plan import MorePartitions, Plan, ShorterRetention, Step
from tests.rebalance.made_up import GB, MB, cluster, partition, places
from tests.rebalance.simulated import Killed, Simulated

WEEK, DAY = 7 * 86_400_000, 86_400_000
STEPS = [
    Step("t", 0, places("1a 2a"), places("2a 1a"), elect=True),
    Step("t", 1, places("1a 2a"), places("1b 2b")),
    Step("t", 2, places("1a 2a"), places("3b 2a"), elect=True),
    Step("u", 0, places("1a 2a"), places("1b 3a")),
]
PLAN = Plan(
    "made-up", STEPS, [MorePartitions("u", 1, (places("3b 2b"),))], [ShorterRetention("t", WEEK, DAY)]
)
BOTH = {"add_partitions": "u", "shorten_retention": "t"}
# The first look takes a minute, and each batch of copies 50 s.
IN_DIRECTORY_MOVE, IN_BROKER_MOVE = 80, 135


def simulated():
    # They are written faster than the throttle, and must arrive all the same.
    partitions = [partition(step.name, "1a 2a", 30) for step in STEPS]
    world = Simulated(cluster("1a 1b 2a 2b 3a 3b", partitions, {1: "x", 2: "y", 3: "z"}))
    world.configs["BROKER", "1"][throttles.LEADER_RATE] = "123456789"
    world.configs["TOPIC", "t"][throttles.FOLLOWERS] = "0:1"
    world.configs["TOPIC", "u"][throttles.FOLLOWERS] = "*"
    return world


@pytest.fixture
def world():
    return simulated()


def assert_tidy(world):
    assert world.configs == simulated().configs
    assert not any(log.target or log.future for log in world.logs.values())


def assert_applied(world):
    assert_tidy(world)
    assert world.placement() == {step.key: step.after for step in STEPS}
    assert [log.leader for log in world.logs.values()] == [2, 1, 3, 1]


def test_a_plan_is_applied_without_its_proposals_and_only_once(world, tmp_path):
    outcome = world.play(tmp_path, PLAN)
    assert not outcome.failed
    assert_applied(world)
    assert "took 120 MB/s, and now takes 60 MB/s. The prediction was 60 MB/s." in outcome.message
    assert {file.name for file in outcome.folder.iterdir()} == {"snapshot.json", "report.html", "report.txt"}
    assert not world.play(tmp_path, PLAN).changed


def test_proposals_are_applied_to_the_topics_that_are_named(world, tmp_path):
    assert not world.play(tmp_path, PLAN, **BOTH).failed
    assert world.placement()["u", 1] == places("3b 2b")
    assert world.configs["TOPIC", "t"]["retention.ms"] == str(DAY)


@pytest.mark.parametrize("values", [{"add_partitions": "t"}, {"shorten_retention": "*"}])
def test_opting_in_to_what_was_not_proposed_is_an_error(world, tmp_path, values):
    with pytest.raises(InputError, match="has no such proposal"):
        world.play(tmp_path, PLAN, **values)


def test_observing_and_check_mode_change_nothing(world, tmp_path):
    assert (world.play(tmp_path).folder / "plan.yml").exists()
    assert (
        "1 leader change, 1 directory move and 2 broker moves, copying 5 GB"
        in world.play(tmp_path, PLAN, True).message
    )
    assert world.changes == 0


@pytest.mark.parametrize("then", ["resume", "cancel"])
def test_a_kill_at_any_change_is_recovered_from(tmp_path, then):
    whole = simulated()
    whole.play(tmp_path, PLAN, **BOTH)
    assert whole.changes > 30
    for change in range(1, whole.changes + 1):
        world = simulated()
        world.kill_at = change
        with pytest.raises(Killed):
            world.play(tmp_path, PLAN, **BOTH)
        world.sleep(5)
        if then == "cancel":
            assert not world.play(tmp_path, cancel=True).failed, change
            world.configs["TOPIC", "t"]["retention.ms"] = str(WEEK)
            assert_tidy(world)
            for step in STEPS:
                assert tuple(world.logs[step.key].replicas) in (step.old_brokers, step.new_brokers), change
        outcome = world.play(tmp_path, PLAN, **BOTH)
        assert not outcome.failed, (change, outcome.message)
        assert (world.placement(), world.configs) == (whole.placement(), whole.configs), change


def test_the_next_run_explains_a_kill_and_keeps_what_was_copied(world, tmp_path):
    world.play_until_killed(IN_DIRECTORY_MOVE, tmp_path, PLAN)
    told = world.play(tmp_path)
    assert told.failed
    for words in (
        "1 of 4 steps done",
        "a -future replica in 1:/b/kafka has",
        "still set on: broker 1, broker 2",
    ):
        assert words in told.message
    assert "This is another plan" in world.play(tmp_path, replace(PLAN, steps=STEPS[:2])).message
    world.play(tmp_path, PLAN)
    assert_applied(world)
    assert world.copied < 5.5 * GB


@pytest.mark.parametrize("then", ["resume", "cancel"])
@pytest.mark.parametrize("broker", [1, 2, 3])
@pytest.mark.parametrize("moment", [IN_DIRECTORY_MOVE, IN_BROKER_MOVE])
def test_a_dead_broker_stops_it(world, tmp_path, moment, broker, then):
    world.events[moment] = lambda: world.down.add(broker)
    outcome = world.play(tmp_path, PLAN, shorten_retention="t")
    assert outcome.failed
    assert f"kafka{broker} is down" in outcome.message
    assert not world.moving()
    world.down.clear()
    world.preferred.clear()
    world.sleep(1)
    if then == "cancel":
        assert not world.play(tmp_path, cancel=True).failed
        assert_tidy(world)
    assert world.configs["TOPIC", "t"]["retention.ms"] == str(WEEK)
    assert not world.play(tmp_path, PLAN, shorten_retention="t").failed
    world.configs["TOPIC", "t"]["retention.ms"] = str(WEEK)
    assert_applied(world)


def test_a_replica_that_starts_in_the_wrong_directory_is_moved_on(world, tmp_path):
    world._first_dir = lambda *_: "/a/kafka"
    assert not world.play(tmp_path, PLAN).failed
    assert_applied(world)


def test_a_stuck_move_is_reported_and_called_off(world, tmp_path):
    world.events[IN_DIRECTORY_MOVE] = lambda: setattr(world, "stuck", True)
    outcome = world.play(tmp_path, PLAN)
    assert outcome.failed
    assert "no nearer for 15 min.\nt-1: a -future replica in 1:/b/kafka has" in outcome.message
    assert_tidy(world)


def test_a_disk_that_fills_between_batches_stops_it(world, tmp_path):
    world.events[IN_DIRECTORY_MOVE] = lambda: setattr(world.first.mounts[5], "free_bytes", 150 * GB)
    assert "3:/b/kafka no longer has room for 1 GB" in world.play(tmp_path, PLAN).message
    assert_tidy(world)


def shift_the_load(world):
    world.logs["v", 0] = replace(copy.deepcopy(world.logs["t", 0]), write=200 * MB, replicas=[3], leader=3)
    world.logs["v", 0].dirs = {3: "/b/kafka"}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (
            lambda w: w.logs["t", 1].dirs.update({1: "/b/kafka"}),
            "t-1 is on 1:/b/kafka, 2:/a/kafka, and the plan",
        ),
        (lambda w: w.logs.pop(("t", 2)), "t-2 no longer exists"),
        (lambda w: setattr(w.first, "cluster_id", "other"), "and this is other"),
        (lambda w: setattr(w.first.mounts[1], "free_bytes", 151 * GB), "1:/b would take 2 GB, and has 1 GB"),
        (lambda w: setattr(w.first.mounts[1], "cordoned", True), "1:/b/kafka is cordoned"),
        (lambda w: w.first.mounts.pop(), "no working log directory 3:/b/kafka"),
        (lambda w: setattr(w.first.brokers[2], "rack", "y"), "t-2 would be spread less evenly"),
        (lambda w: w.configs["TOPIC", "t"].update({"retention.ms": "5"}), "t has retention.ms=5"),
        (lambda w: w.unread.update(late=7), "t: the group late has yet to read 7 records older than 1d"),
        (lambda w: w.down.add(3), "kafka3 is down"),
        (lambda w: w.logs["t", 0].future.update({1: ["/b/kafka", 0]}), "being reassigned: t-0"),
        (shift_the_load, "would rise from 200 MB/s to 230 MB/s"),
    ],
)
def test_an_outdated_plan_or_an_ill_cluster_is_refused(world, tmp_path, change, said):
    world.stuck = True
    change(world)
    outcome = world.play(tmp_path, PLAN, shorten_retention="t")
    assert (outcome.failed, outcome.changed, world.changes) == (True, False, 0)
    assert said in outcome.message


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda w: w.configs["TOPIC", "t"].update({"retention.ms": "-1"}), "t has retention.ms=-1"),
        (lambda w: w.unread.update(late=7), "the group late has yet to read"),
    ],
)
def test_a_retention_is_kept_if_the_need_for_it_comes_during_the_moves(world, tmp_path, change, said):
    world.events[IN_BROKER_MOVE] = lambda: change(world)
    outcome = world.play(tmp_path, PLAN, shorten_retention="t")
    assert outcome.failed
    assert said in outcome.message
    assert world.configs["TOPIC", "t"]["retention.ms"] != str(DAY)


def test_a_batch_has_one_kind_and_spares_each_broker():
    steps = [Step("t", n, places(f"{b}a"), places(f"{b}b")) for n, b in enumerate([1, 1, 1, 2])]
    steps.insert(0, Step("u", 0, places("3a"), places("4a")))
    assert next_batch(steps, range(5), per_broker=2) == [1, 2, 4]
