"""A skewed load whose every record is read back, and a way to put partitions where a test wants them."""

import contextlib
import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

from brokerlab.tools import agent
from brokerlab.tools.java import java
from tests.support.kafka import LIGHT
from tests.support.shell import wait_until


@contextlib.contextmanager
def skewed(bootstrap, properties, topic, rates, head_start=1, prefix=()):
    """`rates` are in KB/s, by partition. Leaving the block checks that no record was lost or repeated."""
    source = Path(__file__).with_name("SkewedLoad.java")
    arguments = [bootstrap, properties, topic, ",".join(map(str, rates)), str(head_start)]
    quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"
    argv = [*prefix, java(), *LIGHT, "-Xmx256m", quiet, "-cp", f"{agent.jars()}/*", source, *arguments]
    load = SimpleNamespace(result=None)
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield load
            load.result = json.loads(process.communicate("", timeout=600)[0])
        finally:
            process.kill()
    if head_start != "lag":
        print(load.result)
        sent = load.result["sent"]
        assert load.result == {"sent": sent, "failed": 0, "read": sent, "out_of_place": 0}
        assert sent > len(rates) * head_start


def until(condition, what, seconds=300):
    return wait_until(condition, seconds, what, pause=1)


def held(admin, topic):
    """By partition, each (broker, log directory) that has a log of it, with `future` on one being copied."""
    found = {}
    for each in admin.log_dirs():
        for replica in each.replicas:
            if replica.topic == topic:
                where = (each.node_id, each.path, *["future"] * replica.future)
                found.setdefault(replica.partition, set()).add(where)
    return found


def arrange(admin, topic, wanted, settings=None):
    """Make a topic whose partitions each have these (broker, log directory) replicas."""
    admin.create_topics([topic], len(wanted), len(wanted[0]), settings, timeout=120)
    targets = [((topic, number), *place) for number, own in enumerate(wanted) for place in own]
    admin.move_to_dirs(targets)
    admin.reassign({(topic, number): [broker for broker, _ in own] for number, own in enumerate(wanted)})

    def arranged():
        admin.move_to_dirs(targets)
        in_sync = all(
            len(each.isr) == len(each.replicas) == len(wanted[0]) for each in admin.partitions([topic])
        )
        return in_sync and held(admin, topic) == dict(enumerate(map(set, wanted)))

    until(arranged, f"{topic} to be in place")


def throttles(admin, brokers, topics):
    every = {f"broker {n}": admin.broker_configs(n) for n in brokers} | {
        t: admin.topic_configs(t) for t in topics
    }
    return {
        (name, key): each.value
        for name, own in every.items()
        for key, each in own.items()
        if ("throttled" in key or "dirs.io.max" in key) and each.source.startswith("DYNAMIC")
    }
