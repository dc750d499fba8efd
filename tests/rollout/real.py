"""Running rollouts on a foreign cluster: by the playbooks, or, which is quicker, by the code under them."""

import contextlib
import functools
import json
import re
import subprocess
from types import MappingProxyType

from brokerlab.production.inventory import Client, Host, Limits, parse
from brokerlab.production.kafka import Kafka
from brokerlab.roles import role_defaults
from brokerlab.rollout import run
from brokerlab.rollout.model import Options
from tests.support import job as lab
from tests.support import shell
from tests.support.foreign import install

# Brokers, load and tests share two cores here, so a latency moves by tens of milliseconds on its own.
BRIEF = {
    "rollout_warmup_seconds": 0,
    "rollout_soak_seconds": 5,
    "rollout_waves": [100],
    "rollout_min_requests": 5,
    "production_wait_seconds": 600,
    "rollout_latency_floor_ms": 60,
}
RATE = 12  # records a second, and as many requests
MIXED = """\
kernel: {net.ipv4.tcp_rmem: 4KiB 256KiB 8MiB, nofile: 12000}
disk: {read_ahead_kb: 1024, nr_requests: 4096, mount_options: noatime}
jvm: {heap: 320MiB, MaxTenuringThreshold: 9}
broker: {log.retention.ms: 86400000, num.io.threads: 7, queued.max.requests: 321}
"""
# MIXED shortens the retention, as some other profiles here do.
SHORTER = {"rollout_accept_risky": ["log.retention.ms"]}
BROKERS = ("bus1", "bus2", "bus3")


@functools.cache
def defaults():
    return MappingProxyType(role_defaults("production", "rollout"))


LIMITS = parse(Limits, "production", defaults())
# The gate's own bounds, for the tests of the gate.
STRICT = {"rollout_latency_floor_ms": defaults()["rollout_latency_floor_ms"], "rollout_soak_seconds": 10}
_BOUNDS = ("rollout_tolerance", "rollout_latency_floor_ms", "rollout_min_requests", "rollout_waves")
# Only the times are shorter than the defaults.
GATE = {name: defaults()[name] for name in _BOUNDS} | {
    "rollout_warmup_seconds": 10,
    "rollout_soak_seconds": 30,
}


def profile(folder, text, name="tuned"):
    file = folder / f"{name}.yml"
    file.write_text(text)
    return str(file)


def arguments(folder, **variables):
    return ["-e", json.dumps({**BRIEF, "lab_results_dir": str(folder / "results"), **variables})]


def recommended_by_a_lab_run(folder):
    """The profile that `recommend` makes of a small run. Whatever wins, it has the base's broker setting."""
    base = {"broker.socket.request.max.bytes": 50_000_000, "repeats": 2}
    suite = lab.write_suite(folder, {"vary": {"producer.linger.ms": [0, 50]}}, **base)
    try:
        done = lab.Job(folder, "full_benchmark", lab.local_inventory(folder), lab_suite=suite).finish()
    finally:
        lab.kill_all(folder)
    subprocess.run(["brokerlab", "recommend", done.run.path], check=True)
    return done.run.path / "recommend" / "profile.yml"


def playbook(cluster, folder, name, *flags, **variables):
    """From a control machine that can reach the brokers' own ports too."""
    argv = ["ansible-playbook", f"brokerlab.kafka.{name}", "-i", cluster.hosts.inventory, *flags]
    done = shell.run(
        *cluster.hosts.command(*argv, *arguments(folder, **variables)), merged=True, timeout=1800
    )
    print(done.stdout)
    assert install.PASSWORD not in done.stdout
    return done


def job(cluster, folder, check=False, say=print, **variables):
    variables = {**defaults(), **BRIEF, **variables}
    second = {
        "kraft": {"controller": install.UNIT},
        "dedicated": {"controller": install.QUORUM_UNIT},
        "zookeeper": {"zookeeper": install.ZOO_UNIT},
    }[cluster.mode]
    # A login for each of a hundred operations would cost more than the operations.
    shared = ("-oControlMaster=auto", "-oControlPersist=60", f"-oControlPath={cluster.hosts.folder}/via-%n")
    hosts = [
        Host(
            name=guest.name,
            prefix=("ssh", "-T", "-F", str(cluster.hosts.ssh_config), *shared, guest.name),
            units={"broker": install.UNIT, **second},
        )
        for guest in cluster.hosts
    ]
    client, limits = (parse(model, "production", variables) for model in (Client, Limits))
    options = parse(Options, "rollout", variables)
    return run.Job(hosts, client, limits, options, folder / "logs", folder / "results", say, check)


@contextlib.contextmanager
def admin_agent(launch):
    kafka = Kafka(launch)
    with contextlib.closing(kafka.link):
        yield kafka


@contextlib.contextmanager
def unnoticed(cluster):
    """Under a checked load, of which nothing may fail or be lost. Gives the nodes that were seen down."""
    down = set()
    with cluster.load(RATE) as load, cluster.outages() as outages:
        yield down
    print(load.result, sorted(map(sorted, outages)))
    assert load.result["sent"] > 3 * RATE
    assert (load.result["failed"], load.result["lost"], load.result["repeated"]) == (0, 0, 0)
    assert max(map(len, outages)) <= 1
    down.update(*outages)


def assert_mixed_in_force(cluster):
    for name, state in cluster.states().items():
        text = "\n".join(state)
        for line in (
            "num.io.threads=7 DYNAMIC_BROKER_CONFIG",
            "log.retention.ms=86400000 DYNAMIC_BROKER_CONFIG",
            "queued.max.requests=321 STATIC_BROKER_CONFIG",
            "read_ahead_kb:1024",
            "4096\t262144\t8388608",
            "_JAVA_OPTIONS=-Xms320m -Xmx320m -XX:MaxTenuringThreshold=9",
        ):
            assert line in state, name
        assert re.search(r"open files\s+12000", text)
        assert "noatime" in text
        assert f"{install.CONFIG} acme acme 640" in text
    assert all(each.leader == each.replicas[0] for each in cluster.admin.partitions(["orders"]))


def restarts_since(cluster, before):
    return {name: count - before[name] for name, count in cluster.starts().items() if count != before[name]}
