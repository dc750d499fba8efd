"""The safety and ordering rules, against what a restart would really leave of a random cluster."""

import dataclasses
import itertools
import random

import pytest

from brokerlab.kafka import safety
from brokerlab.kafka.view import Node, Partition, Status, View
from brokerlab.rollout import order

NONE = safety.Waivers()


def broker(number):
    return Node(name=f"b{number}", host=f"b{number}", unit="k.service", roles=["broker"], id=number)


def healthy(count, partitions, voters=3):
    nodes = [broker(number) for number in range(count)]
    statuses = {node.name: Status("p") for node in nodes}
    quorum = {node.name: True for node in nodes[:voters]}
    return nodes, View("c", statuses, frozenset(range(count)), partitions, quorum, frozenset(["b0"]))


def troubled(rng):
    count = rng.randint(3, 100)
    partitions = []
    for index in range(rng.randint(1, 3 * count)):
        replicas = tuple(rng.sample(range(count), min(count, rng.choices([1, 2, 3, 5], [1, 5, 60, 10])[0])))
        isr = replicas[: len(replicas) - (rng.random() < 0.05)] or replicas
        partitions.append(
            Partition(f"t{index}", 0, isr[0], replicas, isr, rng.choices([1, 2, 3], [9, 9, 1])[0])
        )
    nodes, view = healthy(count, partitions, rng.choice([1, 3, 3, 3, 5]))
    for node in rng.sample(nodes, rng.choice([0, 0, 0, 1, 2])):
        view.statuses[node.name] = rng.choice(
            [None, Status(None), Status("p", True), Status("p", recovering=True)]
        )
    if rng.random() < 0.2:
        view.voters[rng.choice(list(view.voters))] = False
    return nodes, dataclasses.replace(view, moving=("t0-0",) * (rng.random() < 0.1))


def test_a_restart_is_allowed_exactly_when_the_cluster_would_not_notice():
    answers = []
    for seed in range(300):
        rng = random.Random(seed)
        nodes, view = troubled(rng)
        up = {n.id for n in nodes if view.statuses[n.name] == Status("p") and view.voters.get(n.name, True)}
        for node in rng.sample([each for each in nodes if view.statuses[each.name] == Status("p")], 1):
            left = up - {node.id}
            starved = [p for p in view.partitions if node.id in p.isr and len(left & set(p.isr)) < p.min_isr]
            majority = 2 * sum(well for name, well in view.voters.items() if name != node.name) > len(
                view.voters
            )
            safe = len(left) == len(nodes) - 1 and not starved and majority and not view.moving
            risks = safety.restart_risks(node, nodes, view, NONE)
            assert (not risks) == safe, (seed, risks)
            assert all(each.name in " ".join(risks) for each in starved[:20]), seed
            answers.append(safe)
    assert 50 < sum(answers) < 250


def test_topics_that_cannot_spare_a_broker_are_named_and_only_a_waiver_goes_on():
    partitions = [
        Partition("solo", 0, 1, (1,), (1,), 1),
        Partition("strict", 0, 1, (1, 2, 3), (1, 2, 3), 3),
        Partition("fine", 0, 1, (1, 2, 3), (1, 2, 3), 2),
    ]
    nodes, view = healthy(4, partitions)
    (named,) = safety.unavoidable_outages(nodes, view, NONE)
    assert "solo (replicas 1, min.insync.replicas 1), strict (replicas 3, min.insync.replicas 3)." in named
    assert safety.unavoidable_outages(nodes[:1], view, NONE) == []
    assert "fine" in safety.unavoidable_outages(nodes, view, NONE, default_min_isr=3)[0]
    assert safety.unavoidable_outages(nodes, view, safety.Waivers(("s*",))) == []
    assert safety.restart_risks(nodes[1], nodes, view, safety.Waivers(("solo",)))
    assert safety.restart_risks(nodes[1], nodes, view, safety.Waivers(("s*",))) == []


def test_a_waiver_does_not_cover_an_outage_that_waiting_would_avoid():
    nodes, view = healthy(3, [Partition("t", 0, 0, (0, 1, 2), (0, 1), 2)])
    assert "t-0" in safety.restart_risks(nodes[1], nodes, view, safety.Waivers(("*",), True))[0]


def test_a_lone_voter_restarts_only_with_a_waiver():
    nodes, view = healthy(3, [], voters=1)
    assert "A quorum of 1" in safety.unavoidable_outages(nodes, view, NONE)[0]
    assert safety.restart_risks(nodes[0], nodes, view, NONE)
    assert safety.restart_risks(nodes[1], nodes, view, NONE) == []
    assert safety.restart_risks(nodes[0], nodes, view, safety.Waivers(quorum=True)) == []


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ({"partitions": [Partition("t", 0, 0, (0, 2, 9), (0, 2), 1)]}, "Broker 9 holds replicas and is down"),
        ({"failed_dirs": {2: ["/d"]}}, "Broker 2 has lost the log directory /d"),
        ({"has_controller": False}, "no active controller"),
        ({"voters": {"b0": True, "b2": True, "node 7": False}}, "node 7 is not keeping up"),
        ({"brokers": frozenset([0, 1])}, "b2 is running, but has not joined"),
    ],
)
def test_other_troubles_forbid_a_restart(trouble, words):
    nodes, view = healthy(3, [])
    assert words in " ".join(
        safety.restart_risks(nodes[1], nodes, dataclasses.replace(view, **trouble), NONE)
    )


def test_on_the_way_back_a_restart_is_allowed_exactly_when_it_costs_no_partition_and_no_majority():
    answers = []
    for seed in range(300):
        rng = random.Random(seed)
        nodes, view = troubled(rng)
        running = {
            n.name for n in nodes if (each := view.statuses[n.name]) and each.process and not each.changing
        }
        up = {n.id for n in nodes if view.statuses[n.name] == Status("p") and view.voters.get(n.name, True)}
        node = rng.choice([each for each in nodes if view.statuses[each.name] == Status("p")])
        own = [p for p in view.partitions if node.id in p.isr]
        starved = any(len((up - {node.id}) & set(p.isr)) < p.min_isr for p in own)
        busy = view.moving or any(
            each and (each.changing or each.recovering) for each in view.statuses.values()
        )
        votes = sum(well and name in running for name, well in view.voters.items() if name != node.name)
        safe = 2 * votes > len(view.voters) and not starved and not (own and busy)
        assert (not safety.rollback_risks(node, nodes, view, NONE)) == safe, seed
        answers.append((safe, not safety.restart_risks(node, nodes, view, NONE)))
    assert set(answers) == {(True, True), (True, False), (False, False)}, "the way there is the stricter"


def two_out(partition, voters=5):
    """b1 and b2 run, but have dropped out of the cluster."""
    nodes, view = healthy(5, [partition], voters)
    return nodes, dataclasses.replace(view, brokers=frozenset([0, 3, 4]))


@pytest.mark.parametrize(
    ("leader", "isr", "allowed"),
    [(0, (0,), True), (None, (1,), True), (None, (2,), True), (1, (1,), False), (0, (0, 1), False)],
    ids=[
        "in no ISR",
        "last of an offline one",
        "the other is last",
        "last and leading",
        "needed for min ISR",
    ],
)
def test_a_broker_that_is_not_serving_may_go_back_unless_a_partition_still_counts_on_it(leader, isr, allowed):
    nodes, view = two_out(Partition("t", 0, leader, (0, 1, 2), isr, 2))
    assert (not safety.rollback_risks(nodes[1], nodes, view, NONE)) == allowed
    assert "b2 is running, but has not joined" in safety.restart_risks(nodes[1], nodes, view, NONE)[0]


def test_a_broker_in_no_isr_keeps_its_log_recovery_and_a_vote_that_the_quorum_needs():
    nodes, view = two_out(Partition("t", 0, 0, (0, 1, 2), (0,), 2), voters=3)
    assert safety.rollback_risks(nodes[1], nodes, view, NONE) == []
    for other in (None, Status(None), Status("p", changing=True)):
        view.statuses["b2"] = other
        assert "1 of its 3 voters" in safety.rollback_risks(nodes[1], nodes, view, NONE)[0]
    view.statuses.update(b1=Status("p", recovering=True), b2=Status("p"))
    assert safety.rollback_risks(nodes[1], nodes, view, NONE) == ["b1 is recovering its logs."]


@pytest.mark.parametrize("count", range(1, 101, 3))
def test_waves_begin_with_one_broker_and_reach_each_share(count):
    shares = [10, 30, 50, 70, 85, 100]
    waves = order.waves([broker(number) for number in range(count)], shares, cluster_wide=False)
    reached = list(itertools.accumulate(wave.size for wave in waves))
    assert reached == sorted({1, *(-(-count * share // 100) for share in shares)})


def test_waves_reach_every_broker_even_if_the_last_share_is_left_out():
    assert [wave.size for wave in order.waves([broker(n) for n in range(10)], [50], False)] == [1, 4, 5]
