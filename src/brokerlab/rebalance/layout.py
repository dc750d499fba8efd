"""Replicas on mounts, as the planner moves them about. It keeps the rules, and can undo any change."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from brokerlab.rebalance import space
from brokerlab.rebalance.options import Options
from brokerlab.rebalance.plan import Step
from brokerlab.rebalance.snapshot import Mount, Partition, Place, Snapshot

SATURATED = 0.9


def is_busy_otherwise(mount: Mount, load: float, mean: float) -> bool:
    """Saturated, though its partitions give it less to do than most: it is slow, or has other users."""
    return mount.traffic is not None and mount.traffic.busy >= SATURATED and load < mean


def takes_replicas(snapshot: Snapshot) -> list[bool]:
    return [
        not mount.cordoned and not is_busy_otherwise(mount, load, snapshot.mean_load)
        for mount, load in zip(snapshot.mounts, snapshot.loads, strict=True)
    ]


class Layout:
    """Mounts and replicas are numbers. Only the replicas that may move, and have a load, are here.

    Space that a move frees is never counted on, so the steps fit in whatever order they end. A directory
    move also claims, on both its mounts, what the replica gains while its retention is paused.
    """

    def __init__(self, snapshot: Snapshot, options: Options) -> None:
        self._snapshot = snapshot
        self._options = options
        self.loads = np.array(snapshot.loads)
        self.on: list[set[int]] = [set() for _ in snapshot.mounts]
        self.weight: list[float] = []
        self.size: list[int] = []
        self._growth: list[int] = []
        self.home: list[int] = []
        self.copied = 0  # bytes
        self.away: set[int] = set()
        self._broker = [mount.broker for mount in snapshot.mounts]
        self._brokers = np.array(self._broker)
        rack_numbers = {rack: n for n, rack in enumerate(dict.fromkeys(snapshot.racks.values()))}
        self._rack = [rack_numbers[snapshot.racks[broker]] for broker in self._broker]
        self._racks = np.array(self._rack)
        self._room = np.array([mount.room(options.min_free) for mount in snapshot.mounts], dtype=float)
        self._open = np.array(takes_replicas(snapshot))
        self._partition: list[Partition] = []
        self._first: list[int] = []  # of each replica's partition; the others follow it
        self._leader: dict[int, int] = {}  # by the first replica, where it has changed
        self._history: list[tuple[str, int, int]] = []
        excluded = {topic for topic in snapshot.by_topic if options.excludes(topic)}
        for each in snapshot.partitions:
            if each.settled and each.topic not in excluded and each.write + each.disk_read > 0:
                self._add(each)
        self.at = list(self.home)

    def _add(self, partition: Partition) -> None:
        first, size = len(self.home), partition.size
        growth = int(space.growth_alone(partition, self._options.throttle))
        for number, (broker, log_dir, _) in enumerate(partition.replicas, first):
            mount = self._snapshot.mount_of[broker, log_dir]
            self.on[mount].add(number)
            self.home.append(mount)
            self.weight.append(partition.load_on(broker))
            self.size.append(size)
            self._growth.append(growth)
            self._partition.append(partition)
            self._first.append(first)

    def siblings(self, replica: int) -> list[int]:
        first = self._first[replica]
        return [n for n in range(first, first + len(self._partition[replica].replicas)) if n != replica]

    def reads(self, replica: int) -> float:
        """The load that would go with its leadership."""
        return self.weight[replica] - self._partition[replica].write

    def own_broker(self, mount: int) -> NDArray[np.bool_]:
        same: NDArray[np.bool_] = self._brokers == self._broker[mount]
        return same

    def is_open(self, mount: int) -> bool:
        return bool(self._open[mount])

    def most_headroom(self, ceiling: float, among: NDArray[np.bool_]) -> float:
        return ceiling - float(self.loads.min(where=among & self._open, initial=ceiling))

    def allowed(self, replica: int) -> NDArray[np.bool_]:
        """The mounts that it may go to, whatever their load."""
        allowed: NDArray[np.bool_] = self._open & (self._room >= self.size[replica])
        fits = self._room >= self.size[replica] + self._growth[replica] if self._may_grow(replica) else False
        allowed &= ~self.own_broker(self.home[replica]) | fits
        allowed[self.home[replica]] = True
        allowed[self.at[replica]] = False
        racks = []
        for sibling in self.siblings(replica):
            racks.append(self._rack[self.at[sibling]])
            for mount in {self.at[sibling], self.home[sibling]}:
                allowed &= self._brokers != self._broker[mount]
        # Never to a rack that has more of the other replicas than this one has.
        beside = racks.count(self._rack[self.at[replica]])
        for rack in set(racks):
            if racks.count(rack) > beside:
                allowed &= self._racks != rack
        return allowed

    def _may_grow(self, replica: int) -> bool:
        """Whether its own mount has room for a directory move."""
        home, min_free = self.home[replica], self._options.min_free
        mount = self._snapshot.mounts[home]
        if mount.total_bytes is None or mount.free_bytes is None:
            return True
        free = self._room[home] + min_free * mount.total_bytes + self._paused(replica, self.at[replica])
        return self._growth[replica] <= space.room_to_grow(free, mount.total_bytes, min_free)

    def _paused(self, replica: int, mount: int) -> int:
        """What it gains on the way from its own mount to this one."""
        home = self.home[replica]
        return self._growth[replica] if mount != home and self._broker[mount] == self._broker[home] else 0

    def move(self, replica: int, mount: int) -> None:
        self._history.append(("move", replica, self.at[replica]))
        self._move(replica, mount)

    def hand_over(self, leader: int, follower: int) -> None:
        self._history.append(("lead", follower, leader))
        self._hand_over(leader, follower)

    def mark(self) -> int:
        return len(self._history)

    def undo(self, mark: int) -> None:
        while len(self._history) > mark:
            kind, replica, earlier = self._history.pop()
            (self._move if kind == "move" else self._hand_over)(replica, earlier)

    def _move(self, replica: int, mount: int) -> None:
        source, size = self.at[replica], self.size[replica]
        self.on[source].remove(replica)
        self.on[mount].add(replica)
        self.at[replica] = mount
        self.loads[source] -= self.weight[replica]
        self.loads[mount] += self.weight[replica]
        released, claimed = self._paused(replica, source), self._paused(replica, mount)
        self._room[self.home[replica]] += released - claimed
        if source != self.home[replica]:
            self._room[source] += size + released
            self.copied -= size
            self.away.remove(replica)
        if mount != self.home[replica]:
            self._room[mount] -= size + claimed
            self.copied += size
            self.away.add(replica)

    def _hand_over(self, leader: int, follower: int) -> None:
        partition = self._partition[leader]
        self.weight[leader], self.weight[follower] = self.weight[follower], self.weight[leader]
        self.loads[self.at[leader]] -= partition.disk_read
        self.loads[self.at[follower]] += partition.disk_read
        self._leader[self._first[leader]] = follower

    def steps(self) -> Iterator[Step]:
        for first in sorted({self._first[replica] for replica in self.away} | self._leader.keys()):
            partition = self._partition[first]
            before = partition.places
            after = [
                self._snapshot_place(self.at[replica]) if replica in self.away else place
                for replica, place in enumerate(before, first)
            ]
            led = next((n for n, place in enumerate(before) if place.broker == partition.leader), None)
            leads = self._leader[first] - first if first in self._leader else led
            elect = leads is not None and after[leads].broker != partition.leader
            if leads is not None and elect:
                after.insert(0, after.pop(leads))
            if elect or tuple(after) != before:
                yield Step(partition.topic, partition.partition, before, tuple(after), elect)

    def _snapshot_place(self, mount: int) -> Place:
        return Place(self._broker[mount], self._snapshot.mounts[mount].log_dirs[0])
