"""The bound that a plan is set against, beside every placement of small clusters."""

import itertools
import random

import pytest

from brokerlab.rebalance import output
from tests.rebalance.made_up import MB, chosen, cluster, partition


def best_by_trying_all(snapshot):
    def ways(each):
        mounts = itertools.permutations(range(len(snapshot.mounts)), len(each.replicas))
        apart = [way for way in mounts if len({snapshot.mounts[n].broker for n in way}) == len(way)]
        loads = [{n: each.write + each.disk_read * (n == way[0]) for n in way} for way in apart]
        return {tuple(own.get(n, 0) for n in range(len(snapshot.mounts))) for own in loads}

    reached = {(0,) * len(snapshot.mounts)}
    for own in map(ways, snapshot.partitions):
        reached = {tuple(map(sum, zip(loads, more, strict=True))) for loads in reached for more in own}
    return min(map(max, reached))


def small(seed):
    chance = random.Random(seed)
    mounts = chance.choice(["1a 1b", "1a 1b 1c", "1a 2a 2b", "1a 2a 3a", "1a 1b 2a 2b", "1a 2a 3a 3b"])
    brokers = sorted({word[0] for word in mounts.split()})
    partitions = []
    for number in range(chance.randint(1, 7 if len(mounts) < 9 else 4)):
        where = " ".join(f"{broker}a" for broker in chance.sample(brokers, chance.randint(1, len(brokers))))
        write, read = chance.randint(0, 9), chance.choice([0, 0, 0, 4])
        partitions.append(partition(f"t-{number}", where, write, disk_read=read))
    return cluster(mounts, partitions)


def test_no_placement_beats_the_bound_and_most_often_one_meets_it():
    met = met_by_the_mean = 0
    for seed in range(300):
        snapshot = small(seed)
        best = best_by_trying_all(snapshot)
        assert snapshot.lower_bound <= snapshot.whole_partition_bound <= best * (1 + 1e-12), seed
        met += snapshot.whole_partition_bound == pytest.approx(best)
        met_by_the_mean += snapshot.lower_bound == pytest.approx(best)
    assert met >= 250 > met_by_the_mean


@pytest.mark.parametrize(("partitions", "mounts", "most"), [(13, 12, 2), (25, 12, 3), (24, 12, 2)])
def test_equal_replicas_are_counted_where_there_are_too_many_to_try(partitions, mounts, most):
    disks = " ".join(f"{n}a" for n in range(1, mounts + 1))
    snapshot = cluster(disks, [partition(f"t-{n}", "1a", 5) for n in range(partitions)])
    assert snapshot.whole_partition_bound == most * 5 * MB


def three_brokers():
    return cluster("1a 1b 2a 2b 3a 3b", [partition(f"t-{n}", "1a 2a 3a", 4) for n in range(3)])


def test_a_plan_that_reaches_the_best_is_not_said_to_fall_short(tmp_path):
    _, said = output.advise(three_brokers(), chosen(), tmp_path)
    assert "from 12 MB/s to 8 MB/s. No placement of whole partitions beats 8 MB/s." in said
    assert "found no way" not in said


def test_a_plan_that_falls_short_of_the_best_says_so(tmp_path):
    _, said = output.advise(three_brokers(), chosen(budget="1MB"), tmp_path)
    assert "takes 12 MB/s. No placement of whole partitions beats 8 MB/s. The planner found no way" in said
