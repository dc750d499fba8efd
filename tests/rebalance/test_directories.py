"""Kafka's rules for directory moves: paused retention, disks that grow, and restarts after a cancel."""

import json
from collections import Counter
from dataclasses import replace

import pytest

from brokerlab.kafka.view import Status
from brokerlab.rebalance import output, rules, space
from brokerlab.rebalance.cleaning import Cleaner
from brokerlab.rebalance.plan import Plan, Step
from brokerlab.rebalance.planner import level
from brokerlab.rebalance.record import Pace
from brokerlab.rebalance.target import Look
from tests.rebalance.made_up import GB, MB, chosen, cluster, drawn, partition, places
from tests.rebalance.simulated import Killed, Simulated

MOVE = Step("t", 0, places("1a 2a"), places("1b 2a"))
# The first look takes a minute. 20 GB then take 1,000 s, in which 10 GB are written.
COPYING, SIZE, WRITE = 200, 20 * GB, 10


class Pausing(Simulated):
    """Counts each replica's pauses as Kafka's log cleaner does, and fills the disks while it copies."""

    def __init__(self, version, enabled=True, partitions=1):
        logs = [partition(f"t-{n}", "1a 2a", WRITE, SIZE) for n in range(partitions)]
        super().__init__(cluster("1a 1b 1c 2a 2b 3a 3b", logs))
        self.cleaners = {node.id: Cleaner(version, enabled) for node in self.nodes}
        self.release = tuple(map(int, (version or "3.9").split(".")))
        self.enabled, self.leaked, self.starts = enabled, set(), Counter()
        self.others = Counter()  # by mount, the bytes a second that something else writes
        self.least_free = {}

    def mount(self, where):
        return self.first.mounts[self.first.mount_of[places(where)[0]]]

    def restart(self, broker):
        self.starts[broker] += 1
        self.leaked = {each for each in self.leaked if each[1] != broker}

    def view(self):
        view = super().view()
        up = {n.name: Status(f"jvm {self.starts[n.id]}") for n in self.nodes if n.id not in self.down}
        return replace(view, statuses=view.statuses | up)

    def sleep(self, seconds):
        for where, rate in self.others.items():
            self.mount(where).free_bytes -= int(rate * seconds)
        super().sleep(seconds)
        for mount in self.first.mounts:
            self.least_free[mount.name] = min(mount.free_bytes, self.least_free.get(mount.name, 1e18))

    def _copy(self, key, log, seconds):
        before = {broker: (log.dirs[broker], *own) for broker, own in log.future.items()}
        super()._copy(key, log, seconds)
        for broker, (source, goal, copied) in before.items():
            now = log.future[broker][1] if broker in log.future else log.size
            self.mount(f"{broker}{source[1]}").free_bytes -= int(log.write * seconds)
            self.mount(f"{broker}{goal[1]}").free_bytes -= int(now - copied + log.write * seconds)

    def move_to_dirs(self, targets):
        futures = {(key, b): own[0] for key, log in self.logs.items() for b, own in log.future.items()}
        super().move_to_dirs(targets)
        if self.enabled and self.release < (4, 2):
            self.leaked |= {(key, b) for key, b, path in targets if futures.get((key, b), path) != path}

    def reassign(self, targets):
        super().reassign(targets)
        for key in targets:
            self.bump_epoch(key)

    def bump_epoch(self, key):
        if self.enabled and self.release < (3, 8):
            self.leaked |= {(key, broker) for broker in self.logs[key].future}


def plan(*steps):
    return Plan("made-up", list(steps or [MOVE]))


def killed(world, folder, **values):
    world.play_until_killed(COPYING, folder, plan(), **values)
    return world


def assert_told_truly(world, outcome, *brokers):
    assert sorted({broker for _, broker in world.leaked}) == list(brokers)
    assert [n for n in (1, 2, 3) if f"Restart broker {n} (kafka on kafka{n})" in outcome.message] == [
        *brokers
    ]
    assert not world.moving()


@pytest.mark.parametrize("version", ["3.7.2", "3.9.2", "4.0.2", "4.1.2", None])
def test_a_cancel_lets_the_move_finish_where_kafka_would_stay_paused(tmp_path, version):
    world = killed(Pausing(version), tmp_path)
    assert (
        "would first finish their directory moves: 1" in world.play(tmp_path, None, True, cancel=True).message
    )
    outcome = world.play(tmp_path, cancel=True)
    assert_told_truly(world, outcome)
    assert not outcome.failed
    assert "1 of 1 step done" in outcome.message
    assert world.configs["BROKER", "1"] == {}
    assert any("will need its restart: 1." in line for line in world.said)


@pytest.mark.parametrize(("version", "enabled"), [("4.2.0", True), ("4.10.0", True), ("3.9.2", False)])
def test_a_cancel_is_at_once_where_it_costs_nothing(tmp_path, version, enabled):
    world = killed(Pausing(version, enabled), tmp_path)
    assert_told_truly(world, world.play(tmp_path, cancel=True))
    assert world.placement()["t", 0] == MOVE.before
    assert world.clock < COPYING + 30


def test_a_broker_is_named_by_every_run_until_it_restarts(tmp_path):
    world = killed(Pausing("3.9.2"), tmp_path)
    assert_told_truly(world, world.play(tmp_path, cancel=True, abort_directory_moves=True), 1)
    assert world.placement()["t", 0] == MOVE.before
    another = plan(Step("t", 0, places("1a 2a"), places("1a 2b")))
    for values in ({}, {"cancel": True}, {"plan": another, "check": True}, {"plan": another}, {}):
        assert_told_truly(world, world.play(tmp_path, **values), 1)
    world.restart(1)
    assert_told_truly(world, world.play(tmp_path))


def test_a_broker_whose_host_does_not_answer_is_not_taken_to_have_restarted(tmp_path):
    world = killed(Pausing("3.9.2"), tmp_path)
    world.play(tmp_path, cancel=True, abort_directory_moves=True)
    view = world.view()
    world.view = lambda: replace(view, statuses=view.statuses | {"kafka1": None})
    world.nodes[0] = world.nodes[0].model_copy(update={"id": None})
    assert_told_truly(world, world.play(tmp_path, cancel=True), 1)


def test_a_cancel_judges_space_by_the_limits_that_the_move_began_with(tmp_path):
    world = Pausing("3.9.2")
    world.mount("1b").free_bytes = 60 * GB
    killed(world, tmp_path, min_free="2%")
    assert_told_truly(world, world.play(tmp_path, cancel=True))


def test_a_kill_at_any_change_of_a_cancel_loses_no_broker_to_restart(tmp_path):
    for change in range(1, 6):
        world = killed(Pausing("3.9.2"), tmp_path)
        world.kill_at = world.changes + change
        with pytest.raises(Killed):
            world.play(tmp_path, cancel=True, abort_directory_moves=True)
        assert_told_truly(world, world.play(tmp_path, cancel=True, abort_directory_moves=True), 1)


def test_a_resume_cancels_nothing_even_from_a_journal_of_the_last_release(tmp_path):
    for values in ({"plan": plan()}, {"cancel": True}):
        world = killed(Pausing("3.9.2"), tmp_path)
        world.journal = json.dumps(
            {k: v for k, v in json.loads(world.journal).items() if k not in ("pace", "paused")}
        )
        assert_told_truly(world, world.play(tmp_path, **values))
        assert world.placement()["t", 0] == MOVE.after


@pytest.mark.parametrize("while_it", ["applies", "finishes"])
def test_a_stuck_move_is_cancelled_after_one_wait_and_its_broker_named(tmp_path, while_it):
    world = killed(Pausing("3.9.2"), tmp_path)
    world.stuck = True
    outcome = world.play(tmp_path, plan()) if while_it == "applies" else world.play(tmp_path, cancel=True)
    assert_told_truly(world, outcome, 1)
    assert 900 < world.clock - COPYING < 1000


def test_another_brokers_death_does_not_cost_this_one_a_restart(tmp_path):
    world = Pausing("3.9.2")
    world.events[COPYING] = lambda: world.down.add(2)
    outcome = world.play(tmp_path, plan())
    assert "kafka2 is down" in outcome.message
    assert_told_truly(world, outcome)
    assert world.placement()["t", 0] == MOVE.after


def test_a_broker_that_falls_out_of_sync_is_relieved_of_its_copy(tmp_path):
    world = Pausing("3.9.2")
    well = world.view

    def lagging():
        return replace(view := well(), partitions=[replace(each, isr=(2,)) for each in view.partitions])

    world.events[COPYING] = lambda: setattr(world, "view", lagging)
    assert_told_truly(world, world.play(tmp_path, plan()), 1)
    assert world.placement()["t", 0] == MOVE.before


def test_a_second_move_waits_for_the_first(tmp_path):
    world = Pausing("3.9.2")
    world.events[COPYING] = lambda: world.logs["t", 0].future.update({1: ["/c/kafka", SIZE - GB]})
    outcome = world.play(tmp_path, plan(), stall="1h")
    assert_told_truly(world, outcome)
    assert world.placement()["t", 0] == MOVE.after


def test_before_3_8_a_replica_changes_directory_after_its_reassignment(tmp_path):
    world, both = Pausing("3.7.2"), Step("t", 0, places("1a 2a"), places("1b 3b"))
    assert_told_truly(world, world.play(tmp_path, plan(both)))
    assert world.placement()["t", 0] == both.after


@pytest.mark.parametrize(("version", "brokers"), [("3.7.2", [1]), ("3.8.0", [])])
def test_before_3_8_a_new_leader_in_mid_move_needs_a_restart(tmp_path, version, brokers):
    world = Pausing(version)
    world.events[COPYING] = lambda: (setattr(world.logs["t", 0], "leader", 2), world.bump_epoch(("t", 0)))
    assert_told_truly(world, world.play(tmp_path, plan()), *brokers)


@pytest.mark.parametrize(("version", "brokers"), [("3.9.2", [1]), ("4.4.0", [])])
@pytest.mark.parametrize(("where", "said"), [("1b", "no longer has room for"), ("1a", "would grow by")])
def test_a_disk_that_fills_in_mid_copy_stops_it_in_time(tmp_path, version, brokers, where, said):
    world = Pausing(version)
    world.mount(where).free_bytes = 200 * GB
    world.events[COPYING] = lambda: world.others.update({where: 300 * MB})
    outcome = world.play(tmp_path, plan())
    assert f"A disk is running out of space.\n1:/{where[1]}/kafka {said}" in outcome.message
    assert_told_truly(world, outcome, *brokers)
    assert world.placement()["t", 0] == MOVE.before
    assert world.least_free[f"1:/{where[1]}"] > (70 * GB if where == "1b" else 0)


def test_a_disk_is_watched_while_the_cluster_is_unwell_and_in_a_move_between_brokers(tmp_path):
    world = Pausing("4.4.0")
    world.events[COPYING] = lambda: (world.down.add(2), setattr(world.mount("3b"), "free_bytes", 80 * GB))
    outcome = world.play(tmp_path, plan(Step("t", 0, places("1a 2a"), places("3b 2a"))))
    assert "3:/b/kafka no longer has room" in outcome.message
    assert world.clock < COPYING + 20


def test_a_tight_source_is_freed_by_finishing_rather_than_left_paused(tmp_path):
    world = Pausing("3.9.2")
    world.events[COPYING] = lambda: setattr(world.mount("1a"), "free_bytes", 15 * GB)
    outcome = world.play(tmp_path, plan())
    assert "1:/a/kafka would grow by" in outcome.message
    assert_told_truly(world, outcome)
    assert world.placement()["t", 0] == MOVE.after
    assert world.least_free["1:/a"] > 0


@pytest.mark.parametrize(
    ("where", "free", "said"),
    [
        ("1b", 175, "Directory moves pause retention, which adds 10.6 GB"),
        (
            "1a",
            20,
            "t-0 would grow by 10.6 GB on 1:/a while its retention is paused, and there is room for 10",
        ),
    ],
)
def test_a_move_whose_growth_does_not_fit_is_refused_until_it_is_faster(tmp_path, where, free, said):
    world = Pausing("4.4.0")
    world.mount(where).free_bytes = free * GB
    outcome = world.play(tmp_path, plan())
    assert (outcome.failed, world.changes) == (True, 0)
    assert said in outcome.message
    assert not world.play(tmp_path, plan(), throttle="100MB/s").failed


def test_a_batch_is_made_smaller_where_its_moves_would_slow_each_other_too_much(tmp_path):
    world = Pausing("4.4.0", partitions=2)
    world.mount("1a").free_bytes = 60 * GB
    outcome = world.play(
        tmp_path, plan(MOVE, Step("t", 1, places("1a 2a"), places("1c 2a"))), tolerance="50%"
    )
    assert not outcome.failed, outcome.message
    assert [line for line in world.said if line.startswith("Starting")] == [
        f"Starting 1 directory move: t-{n}." for n in (0, 1)
    ]


@pytest.mark.parametrize(("mount", "free"), [(1, 175), (0, 20)])
def test_the_planner_goes_to_another_broker_where_a_directory_move_would_not_fit(tmp_path, mount, free):
    snapshot = cluster("1a 1b 2a", [partition(f"t-{n}", "1a", WRITE, SIZE) for n in (0, 1)])
    snapshot.mounts[mount].free_bytes = free * GB
    assert [step.kind for step in level(snapshot, chosen())] == ["broker"]
    planned, said = output.advise(snapshot, chosen(throttle="100MB/s"), tmp_path)
    assert [step.kind for step in planned.steps] == ["directory"]
    assert "gains the most, 2.6 GB on both its disks" in said


def test_log_directories_on_one_filesystem_share_its_room():
    steps = [MOVE, Step("t", 1, places("1a 2a"), places("1c 2a"))]
    world = Pausing("4.4.0", partitions=2)
    world.mount("1b").free_bytes = world.mount("1c").free_bytes = 180 * GB
    look, apart = Look(world.view(), world.log_dirs()), Pace(throttle=20 * MB, min_free=0.15)
    shared = apart.model_copy(update={"mounts": {"1:/b/kafka": "1:/b", "1:/c/kafka": "1:/b"}})
    assert list(space.shortages(steps, look, apart, "starting")) == []
    assert list(space.shortages(steps, look, shared, "starting")) == [
        "1:/b/kafka no longer has room for 40 GB: it has 180 GB free, and must keep 150 GB."
    ]


def test_no_plan_for_slow_copies_on_tight_disks_is_refused_for_space():
    moves = 0
    for seed in range(150):
        snapshot, options = drawn(seed)
        options = options.model_copy(update={"throttle": 1 * MB})
        steps = level(snapshot, options)
        assert rules.objections(Plan("made-up", steps), snapshot, options) == [], seed
        moves += sum(step.kind == "directory" for step in steps)
    assert moves > 50
