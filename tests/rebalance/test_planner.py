"""The planner's promises, checked with arithmetic that shares nothing with it."""

import itertools
import random
from collections import Counter

import pytest

from brokerlab.rebalance import rules
from brokerlab.rebalance.plan import Step, predict
from brokerlab.rebalance.planner import cheapest_cover, level
from brokerlab.rebalance.proposals import make_plan
from brokerlab.rebalance.snapshot import Traffic
from tests.rebalance.made_up import GB, MB, chosen, cluster, drawn, partition, places

SEEDS = 500


def loads_after(snapshot, steps):
    loads = Counter()
    by_key = {step.key: step for step in steps}
    for each in snapshot.partitions:
        step = by_key.get(each.key)
        where = step.after if step else each.places
        leader = where[0].broker if step and step.elect else each.leader
        assert leader in [place.broker for place in where]
        for place in where:
            loads[place] += each.write + each.disk_read * (place.broker == leader)
    return loads


def hottest(snapshot, steps=()):
    return max(loads_after(snapshot, steps).values())


def test_no_plan_breaks_a_rule_or_heats_the_hottest_disk():
    kinds = Counter()
    for seed in range(SEEDS):
        snapshot, options = drawn(seed)
        plan = make_plan(snapshot, options)
        mounts = {(mount.broker, mount.log_dirs[0]): mount for mount in snapshot.mounts}
        incoming = Counter()
        for step in plan.steps:
            was = snapshot.by_key[step.key]
            assert (step.before, was.settled, options.excludes(step.topic)) == (was.places, True, False), seed
            assert len({place.broker for place in step.after}) == len(step.after) == len(was.replicas), seed
            old, new = (Counter(snapshot.racks[p.broker] for p in side) for side in (step.before, step.after))
            assert len(new) >= len(old), seed
            assert max(new.values()) <= max(old.values()), seed
            for place in set(step.after) - set(step.before):
                assert not mounts[place].cordoned, seed
                incoming[place] += was.size
        for place, size in incoming.items():
            assert mounts[place].free_bytes - size >= 0.15 * mounts[place].total_bytes, seed
        assert options.budget is None or incoming.total() <= options.budget, seed
        assert len({step.key for step in plan.steps}) == len(plan.steps), seed
        assert hottest(snapshot, plan.steps) <= hottest(snapshot) * (1 + 1e-9), seed
        after = loads_after(snapshot, plan.steps)
        assert predict(snapshot, plan.steps) == pytest.approx([after[place] for place in mounts], abs=1), seed
        order = [["leader", "directory", "broker"].index(step.kind) for step in plan.steps]
        assert order == sorted(order), seed
        only_steps = type(plan)(plan.cluster_id, plan.steps)
        assert rules.objections(only_steps, snapshot, options) == [], seed
        kinds.update({step.kind for step in plan.steps} or ["none"])
    assert min(kinds[kind] for kind in ("leader", "directory", "broker", "none")) > SEEDS / 20, kinds


def test_a_level_cluster_gets_an_empty_plan():
    for seed in range(200):
        chance = random.Random(seed)
        mounts = [f"{b}{disk}" for b in range(chance.randint(1, 6)) for disk in "abc"[: chance.randint(1, 3)]]
        partitions = []
        for mount in mounts:
            shares = [chance.paretovariate(1.2) for _ in range(chance.randint(1, 9))]
            total = chance.uniform(50, 52)
            partitions += [
                partition(f"t{mount}-{n}", mount, total * x / sum(shares)) for n, x in enumerate(shares)
            ]
        assert level(cluster(" ".join(mounts), partitions), chosen()) == [], seed


def test_small_clusters_end_near_the_best_that_whole_partitions_allow():
    for seed in range(60):
        chance = random.Random(seed)
        writes = [chance.uniform(1, 10) for _ in range(7)]
        where = [chance.choice(["1a", "1a", "1b", "2a"]) for _ in writes]
        snapshot = cluster("1a 1b 2a", [partition(f"t-{n}", where[n], x) for n, x in enumerate(writes)])
        best = min(
            max(sum(x for x, at in zip(writes, way, strict=True) if at == disk) for disk in range(3))
            for way in itertools.product(range(3), repeat=len(writes))
        )
        assert hottest(snapshot, level(snapshot, chosen())) <= 1.15 * best * MB, seed


def test_a_leader_change_is_used_where_it_is_enough():
    both = [partition(f"t-{n}", "1a 2a", 1, disk_read=10) for n in (0, 1)]
    assert level(cluster("1a 2a", both), chosen()) == [Step("t", 0, places("1a 2a"), places("2a 1a"), True)]


def test_a_brokers_own_disk_is_used_before_a_cooler_one_elsewhere():
    partitions = [partition("t-0", "1a", 10), partition("t-1", "1a", 5), partition("t-2", "1b", 2)]
    assert level(cluster("1a 1b 2a", partitions), chosen()) == [Step("t", 1, places("1a"), places("1b"))]


def test_of_two_replicas_that_would_do_the_smaller_moves():
    partitions = [partition("big-0", "1a", 10, 100 * GB), partition("small-0", "1a", 10, GB)]
    assert [step.topic for step in level(cluster("1a 1b", partitions), chosen())] == ["small"]


def test_room_is_made_for_a_replica_that_fits_nowhere():
    crumbs = [partition(f"crumb{disk}-{n}", f"1{disk}", 1) for disk in "bc" for n in range(5)]
    snapshot = cluster("1a 1b 1c", [partition("t-0", "1a", 10), partition("t-1", "1a", 10), *crumbs])
    assert hottest(snapshot, level(snapshot, chosen())) == 10 * MB


def test_a_budget_goes_to_the_hottest_disk():
    partitions = [
        partition(f"{t}-{n}", at, 1) for t, at, many in [("a", "1a", 12), ("b", "1b", 8)] for n in range(many)
    ]
    steps = level(cluster("1a 1b 1c 1d", partitions), chosen(budget="3GB"))
    assert [step.topic for step in steps] == ["a"] * 3


def test_a_disk_that_cannot_be_helped_does_not_leave_the_others_hot():
    pinned = [partition(f"pinned-{n}", "1a", 5) for n in range(4)]
    snapshot = cluster("1a 1b 1c 1d 1e", [*pinned, *(partition(f"t-{n}", "1b", 4) for n in range(4))])
    loads = loads_after(snapshot, level(snapshot, chosen(exclude="pin*")))
    assert sorted(loads.values()) == [4 * MB] * 4 + [20 * MB]


def test_nothing_moves_to_a_disk_that_is_busy_with_something_else():
    snapshot = cluster("1a 1b 2a", [partition("t-0", "1a", 5), partition("t-1", "1a", 5)])
    snapshot.mounts[1].traffic = Traffic(0, 900, 0, 0, busy=0.99)
    assert [step.after for step in level(snapshot, chosen())] == [places("2a")]


def test_an_idle_cluster_is_left_alone():
    assert level(cluster("1a 1b", [partition(f"t-{n}", "1a", 0.01) for n in range(9)]), chosen()) == []


def test_the_cheapest_cover_does_not_overshoot_with_a_dear_item():
    assert cheapest_cover([(50, 100, 0), (3, 4, 1), (2, 2, 2), (9, 1, 3)], need=6) == [1, 2]
