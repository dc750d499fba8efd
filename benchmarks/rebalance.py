"""The rebalance planner on generated clusters, beside a plain greedy planner and at ten times the size.

Run: .venv/bin/python benchmarks/rebalance.py [REPLICAS [SEEDS]]

Each figure comes from a process of its own, which does all that `brokerlab rebalance` does: it reads the
snapshot, explains, plans, and writes the files.
"""

import multiprocessing
import random
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from brokerlab.rebalance import options, output, rules, snapshot
from brokerlab.rebalance.plan import bytes_to_copy, predict
from brokerlab.rebalance.snapshot import Broker, Mount, Partition, Replica, Snapshot, Topic

T = TypeVar("T")

BROKERS, DISKS, RACKS, REPLICATION = 21, 12, 3, 3
MEAN_LOAD = 20e6
MOST_SECONDS, MOST_BYTES, MOST_OVER_BOUND, MOST_GROWTH = 10, 1e9, 1.05, 15
_HOUR = 3600


@dataclass(frozen=True)
class Shape:
    name: str
    rate: Callable[[random.Random], float]  # of a topic's partitions
    hours: tuple[int, ...]  # the retentions from which topics choose


SHAPES = [
    Shape("lognormal", lambda chance: chance.lognormvariate(0, 2), (6, 24, 72, 168)),
    # Here size is proportional to load, so no choice of replicas is much cheaper than another.
    Shape("lognormal, one retention", lambda chance: chance.lognormvariate(0, 2), (24,)),
    Shape("Pareto 1.5", lambda chance: chance.paretovariate(1.5), (6, 24, 72, 168)),
    Shape("Pareto 1.1", lambda chance: chance.paretovariate(1.1), (6, 24, 72, 168)),
]


def generate(shape: Shape, replicas: int, seed: int) -> Snapshot:
    """Placed as Kafka would: over the racks, and in each broker's directories by turns, blind to load."""
    chance, turns = random.Random(seed), [0] * BROKERS
    partitions: list[Partition] = []
    hours: dict[str, int] = {}
    while len(partitions) * REPLICATION < replicas:
        topic, rate = f"topic{len(hours)}", shape.rate(chance)
        hours[topic] = chance.choice(shape.hours)
        for number in range(chance.choice((1, 3, 6, 12, 24, 48))):
            placed = []
            for rack in chance.sample(range(RACKS), REPLICATION):
                broker = rack + RACKS * chance.randrange(BROKERS // RACKS)
                turns[broker] += 1
                placed.append(Replica(broker, f"/data/{turns[broker] % DISKS}/kafka", 0))
            write = rate * chance.lognormvariate(0, 0.5)
            partitions.append(Partition(topic, number, placed[0].broker, placed, write))
    scale = MEAN_LOAD * BROKERS * DISKS / (REPLICATION * sum(each.write for each in partitions))
    used = {(broker, f"/data/{disk}/kafka"): 0 for broker in range(BROKERS) for disk in range(DISKS)}
    for each in partitions:
        each.write *= scale
        size = int(each.write * hours[each.topic] * _HOUR)
        each.replicas = [replica._replace(bytes=size) for replica in each.replicas]
        for broker, path, _ in each.replicas:
            used[broker, path] += size
    total = 2 * max(used.values())
    return Snapshot(
        format=snapshot.FORMAT,
        cluster_id="generated",
        taken="generated",
        seconds=300,
        brokers=[Broker(number, f"kafka{number}", f"rack{number % RACKS}") for number in range(BROKERS)],
        mounts=[
            Mount(broker, path.removesuffix("/kafka"), [path], total, total - size)
            for (broker, path), size in used.items()
        ],
        topics=[Topic(name, kept * _HOUR * 1000) for name, kept in hours.items()],
        partitions=partitions,
    )


def greedy(cluster: Snapshot) -> tuple[float, int, int]:
    """From the hottest disk, move the heaviest replica that helps to the coolest disk that may take it.

    It stops at the same target, or when the hottest disk has no such replica. A replica that it moves twice
    counts once. Returns the hottest load, the bytes moved, and the number of moves.
    """
    loads, mounts = list(cluster.loads), cluster.mounts
    room = [mount.room(0.15) for mount in mounts]
    at = [[cluster.mount_of[place] for place in each.places] for each in cluster.partitions]
    home = [list(own) for own in at]
    on: list[set[int]] = [set() for _ in mounts]
    for number, own in enumerate(at):
        for mount in own:
            on[mount].add(number)

    def step(source: int) -> bool:
        coolest_first = sorted(range(len(mounts)), key=loads.__getitem__)
        for number in sorted(on[source], key=lambda number: -cluster.partitions[number].write):
            each = cluster.partitions[number]
            racks = {cluster.racks[mounts[mount].broker] for mount in at[number] if mount != source}
            for mount in coolest_first:
                if loads[mount] + each.write >= loads[source] * (1 - 1e-9):
                    break
                if cluster.racks[mounts[mount].broker] not in racks and room[mount] >= each.size:
                    at[number][at[number].index(source)] = mount
                    on[source].remove(number)
                    on[mount].add(number)
                    loads[source] -= each.write
                    loads[mount] += each.write
                    room[mount] -= each.size
                    return True
        return False

    while max(loads) > cluster.lower_bound * MOST_OVER_BOUND and step(loads.index(max(loads))):
        pass
    moved = [len(set(now) - set(was)) for now, was in zip(at, home, strict=True)]
    return (
        max(loads),
        sum(n * each.size for n, each in zip(moved, cluster.partitions, strict=True)),
        sum(moved),
    )


def prepare(
    shape: int, replicas: int, seed: int, file: Path, with_peer: bool
) -> tuple[float, int, int] | None:
    cluster = generate(SHAPES[shape], replicas, seed)
    file.write_text(snapshot.dump(cluster))
    return greedy(cluster) if with_peer else None


def measure(file: Path) -> dict[str, float]:
    began = time.perf_counter()
    cluster, chosen = snapshot.read(file), options.with_defaults({})
    plan, _ = output.advise(cluster, chosen, file.parent)
    seconds = time.perf_counter() - began
    peak = next(line for line in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in line)
    if broken := rules.objections(plan, cluster, chosen):
        raise AssertionError(broken)
    return {
        "seconds": seconds,
        "memory": int(peak.split()[1]) * 1024,
        "bound": cluster.lower_bound,
        "before": max(cluster.loads),
        "after": max(predict(cluster, plan.steps)),
        "bytes": bytes_to_copy(cluster, plan.steps),
        "moves": sum(len(step.copies) for step in plan.steps),
    }


def apart(function: Callable[..., T], *args: Any) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def main(replicas: int = 50_000, seeds: int = 3) -> int:
    misses = []
    print(
        f"{replicas:,} replicas on {BROKERS * DISKS} disks. The hottest disk is a ratio to the lower bound."
    )
    print(f"{'load':26}seed     s    MB  before  after  greedy      TB  greedy  moves  greedy")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "snapshot.json")
        for number, shape in enumerate(SHAPES):
            for seed in range(seeds):
                peer = apart(prepare, number, replicas, seed, file, True)
                assert peer
                own = apart(measure, file)
                before, after, theirs = (
                    load / own["bound"] for load in (own["before"], own["after"], peer[0])
                )
                print(
                    f"{shape.name:26}{seed:4}{own['seconds']:6.2f}{own['memory'] / 1e6:6.0f}{before:8.2f}"
                    f"{after:7.3f}{theirs:8.3f}{own['bytes'] / 1e12:8.1f}{peer[1] / 1e12:8.1f}"
                    f"{own['moves']:7}{peer[2]:8}",
                    flush=True,
                )
                met = {
                    "time": own["seconds"] < MOST_SECONDS,
                    "memory": own["memory"] < MOST_BYTES,
                    "level": after <= MOST_OVER_BOUND + 1e-9,
                    "bytes": own["bytes"] <= peer[1],
                }
                misses += [f"{shape.name}, seed {seed}: {name}" for name, good in met.items() if not good]
            apart(prepare, number, 10 * replicas, seeds - 1, file, False)
            large = apart(measure, file)
            slower, larger = (large[name] / own[name] for name in ("seconds", "memory"))
            print(
                f"  ten times the replicas: {slower:.1f} times the time, {larger:.1f} times the memory, "
                f"hottest {large['before'] / large['bound']:.2f} to {large['after'] / large['bound']:.3f}",
                flush=True,
            )
            misses += [f"{shape.name}: growth"] * (max(slower, larger) > MOST_GROWTH)
    print(f"Missed: {'; '.join(misses)}" if misses else "Every target was met.")
    return int(bool(misses))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
