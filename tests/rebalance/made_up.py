"""Snapshots for tests: written out by hand, or drawn from a seed."""

import random

from brokerlab.rebalance import options
from brokerlab.rebalance.snapshot import FORMAT, Broker, Mount, Partition, Place, Replica, Snapshot, Topic

MB, GB = 10**6, 10**9


def chosen(**values):
    return options.with_defaults(values)


def places(text):
    """`1a 2b` is broker 1's disk a, and broker 2's disk b."""
    return tuple(Place(int(word[:-1]), f"/{word[-1]}/kafka") for word in text.split())


def partition(name, where, write, size=GB, disk_read=0):
    """Rates are in MB/s."""
    topic, number = name.rsplit("-", 1)
    replicas = [Replica(*place, size) for place in places(where)]
    reads = disk_read * MB
    return Partition(topic, int(number), replicas[0].broker, replicas, write * MB, reads, reads)


def cluster(mounts, partitions, racks=None, **more):
    own = [Mount(broker, path[:2], [path], 1000 * GB, 900 * GB) for broker, path in places(mounts)]
    brokers = [Broker(n, f"kafka{n}", (racks or {}).get(n)) for n in sorted({each.broker for each in own})]
    topics = [Topic(name, 7 * 86_400_000) for name in sorted({each.topic for each in partitions})]
    return Snapshot(
        FORMAT, "made-up", "2026-01-01 00:00:00 UTC", 60, brokers, own, topics, partitions, **more
    )


def drawn(seed):
    """A small and awkward cluster, with options to match: uneven racks, full disks, and replicas that lag."""
    chance = random.Random(seed)
    brokers = range(1, chance.randint(1, 7) + 1)
    disks = {broker: "abcd"[: chance.randint(1, 4)] for broker in brokers}
    racks = {broker: chance.choice(["x", "y", "z", None]) for broker in brokers} if seed % 3 else None
    partitions = []
    for topic in range(chance.randint(1, 8)):
        replicas = chance.randint(1, min(4, len(brokers)))
        for number in range(chance.randint(1, 8)):
            where = " ".join(f"{b}{chance.choice(disks[b])}" for b in chance.sample(brokers, replicas))
            write = chance.choice([0, 1, chance.paretovariate(1.2), chance.paretovariate(2)])
            size, read = chance.randint(0, 60) * GB, chance.choice([0, 0, 0, chance.paretovariate(1.5)])
            each = partition(f"t{topic}-{number}", where, write, size, read)
            each.settled = chance.random() > 0.05
            if chance.random() < 0.1:
                each.leader = each.replicas[-1].broker
            partitions.append(each)
    snapshot = cluster(" ".join(f"{b}{disk}" for b in brokers for disk in disks[b]), partitions, racks)
    for mount in snapshot.mounts:
        mount.free_bytes = chance.choice([100, 170, 220, 900, 900]) * GB
        mount.cordoned = chance.random() < 0.05
    budget = chance.choice(["", "", f"{chance.randint(0, 200)}GB"])
    return snapshot, chosen(budget=budget, exclude=chance.choice([[], [], ["t1"], ["t[02]"]]))
