"""Running rollouts on a foreign cluster: by the playbooks, or, which is quicker, by the code under them."""

import json

import yaml

from brokerlab import paths
from brokerlab.production.inventory import Client, Host, Limits, parse
from brokerlab.rollout import run
from brokerlab.rollout.model import Options
from tests.support.foreign import install

# Brokers, load and tests share two cores here, so a latency moves by tens of milliseconds on its own.
BRIEF = {
    "rollout_warmup_seconds": 0,
    "rollout_soak_seconds": 5,
    "rollout_waves": [100],
    "rollout_min_requests": 10,
    "rollout_latency_floor_ms": 60,
}
MIXED = """\
kernel: {net.ipv4.tcp_rmem: 4KiB 256KiB 8MiB, nofile: 12000}
disk: {read_ahead_kb: 1024, nr_requests: 4096, mount_options: noatime}
jvm: {heap: 320MiB, MaxTenuringThreshold: 9}
broker: {num.io.threads: 7, log.retention.ms: 86400000, queued.max.requests: 321}
"""


def defaults():
    files = (paths.shipped("roles", role, "defaults", "main.yml") for role in ("production", "rollout"))
    return {key: value for file in files for key, value in yaml.safe_load(file.read_text()).items()}


def profile(folder, text, name="tuned"):
    file = folder / f"{name}.yml"
    file.write_text(text)
    return str(file)


def arguments(folder, **variables):
    return ["-e", json.dumps({**BRIEF, "lab_results_dir": str(folder / "results"), **variables})]


def playbook(cluster, folder, name, *flags, **variables):
    done = cluster.hosts.playbook(f"brokerlab.kafka.{name}", *flags, *arguments(folder, **variables))
    print(done.stdout)
    assert install.PASSWORD not in done.stdout
    return done


def job(cluster, folder, check=False, say=print, **variables):
    variables = {**defaults(), **BRIEF, **variables}
    second = {"controller": install.UNIT} if cluster.mode == "kraft" else {"zookeeper": install.ZOO_UNIT}
    hosts = [
        Host(
            name=guest.name,
            prefix=("ssh", "-T", "-F", str(cluster.hosts.ssh_config), guest.name),
            units={"broker": install.UNIT, **second},
        )
        for guest in cluster.hosts
    ]
    client, limits = (parse(model, "production", variables) for model in (Client, Limits))
    options = parse(Options, "rollout", variables)
    return run.Job(hosts, client, limits, options, folder / "logs", folder / "results", say, check)


def assert_unnoticed(load, outages):
    assert load.result["sent"] > 100
    assert (load.result["failed"], load.result["lost"], load.result["repeated"]) == (0, 0, 0)
    assert max(map(len, outages)) <= 1, outages
    print(load.result, sorted(map(sorted, outages)))


def restarts_since(cluster, before):
    return {name: count - before[name] for name, count in cluster.starts().items() if count != before[name]}
