"""Three brokers with three disks each, set up by other means, and ways to run rebalances on them."""

import json
import time

from brokerlab.rebalance import run
from tests.rebalance import load
from tests.rebalance.made_up import chosen
from tests.rollout import real as rollouts
from tests.support import containers, foreign
from tests.support.foreign import install

DIRS = {"a": "/data/bus/topics", "b": "/data/two/topics", "c": "/data/three/topics"}
BRIEF = {"window": "30s", "quiet_load": "10KB/s", "throttle": "10MB/s"}


def start(mode, name=None, extra=""):
    def set_up(hosts, guest, mode):
        for disk, mount in zip(guest.disks[1:], ("/data/two", "/data/three"), strict=True):
            # Otherwise the kernel zeroes the inode tables later, which would count as the disk's writes.
            guest.sh(f"mkdir -p {mount}; mkfs.ext4 -q {disk}; mount -o noinit_itable {disk} {mount}")
        own = f"log.dirs={','.join(DIRS.values())}\noffsets.topic.num.partitions=1\n"
        install.install(hosts, guest, mode, extra=own + extra)
        guest.sh("chown -R acme: /data")

    return foreign.start(mode, name, disks=3, set_up=set_up)


def places(text):
    return [(int(word[0]), DIRS[word[1]]) for word in text.split()]


def arrange(cluster, topic, *where):
    load.arrange(cluster.admin, topic, [places(text) for text in where], {"min.insync.replicas": "1"})


def skewed(cluster, topic, rates, head_start=1):
    return load.skewed(
        cluster.bootstrap, cluster.client_properties, topic, rates, head_start, cluster.hosts.command()
    )


def segments(cluster, topic):
    return {
        (guest.name, path): list(guest.path(path).glob(f"{topic}-*[0-9]/*.log"))
        for guest in cluster.hosts
        for path in DIRS.values()
    }


def write_rates(cluster, topic, seconds=20):
    """KB/s of each mount, between two syncs: as its segment files grow, and as its device is written."""
    stats = [containers.loops.sysfs(device) / "stat" for guest in cluster.hosts for device in guest.devices]

    def written():
        at, mounts = time.monotonic(), segments(cluster, topic).values()
        sizes = [sum(file.stat().st_size for file in files) for files in mounts]
        # Whole filesystems: a replica that has moved away leaves dirty pages too.
        for guest in cluster.hosts:
            guest.sh(f"sync --file-system {' '.join(DIRS.values())}")
        return at, sizes + [int(stat.read_text().split()[6]) * 512 for stat in stats]

    began, first = written()
    time.sleep(seconds)
    ended, last = written()
    rates = [round((b - a) / (ended - began) / 1000) for a, b in zip(first, last, strict=True)]
    print("KB/s to files:", rates[: len(stats)], "to devices:", rates[len(stats) :])
    return rates[: len(stats)], rates[len(stats) :]


def arguments(folder, **values):
    variables = {f"rebalance_{name}": value for name, value in (BRIEF | values).items()}
    return ["brokerlab.kafka.rebalance", "-e", json.dumps({"lab_results_dir": str(folder), **variables})]


def playbook(cluster, folder, *flags, **values):
    done = cluster.hosts.playbook(*arguments(folder, **values), *flags)
    print(done.stdout)
    assert install.PASSWORD not in done.stdout
    return done


def play(cluster, folder, say=print, wait_seconds=120, **values):
    """As the playbook does, for less CPU."""
    way = rollouts.job(cluster, folder, production_wait_seconds=wait_seconds)
    outcome = run.run(
        run.Job(way.hosts, way.client, way.limits, chosen(**BRIEF | values), way.log_dir, folder, say)
    )
    print(outcome.message)
    return outcome


def plan(cluster, folder, *steps, more=""):
    """A plan file, as a user might write it, from (topic, partition, from, to)."""
    rows = [
        {"topic": topic, "partition": number, "elect": before[0] != after[0]}
        | {
            key: [f"{b}:{path}" for b, path in places(text)]
            for key, text in (("from", before), ("to", after))
        }
        for topic, number, before, after in steps
    ]
    cluster_id = cluster.admin.describe_cluster().cluster_id
    (folder / "plan.yml").write_text(f"format: 1\ncluster: '{cluster_id}'\nsteps: {json.dumps(rows)}\n{more}")
    return str(folder / "plan.yml")
