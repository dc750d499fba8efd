"""docs/walkthrough-optimize.md, run as it is written, on a foreign cluster whose followers wait for 1 MiB."""

import json
import re
import statistics
import time
from functools import partial

import pytest
from ruamel.yaml import YAML

from brokerlab import paths
from tests.rollout import real
from tests.support import foreign, job, shell
from tests.support.foreign import install, verifiable

pytestmark = [pytest.mark.kafka, pytest.mark.hosts, pytest.mark.slow]

# A leader holds a follower's fetch until it has this much, or for replica.fetch.wait.max.ms (500 ms).
# Under a light load, each write at acks=all waits for that, however much CPU there is to spare.
KEY, PLANTED = "replica.fetch.min.bytes", 1 << 20
# Only the waits are shorter than a user's, and the gate's floor fits two shared cores.
PRODUCTION = real.BRIEF | {"capture_window": "10s", "rollout_soak_seconds": 10}
# The first trial after a restart needs warm JVMs, or its p99 alone leaves the bound unsure.
LAB = job.LIGHT | {"benchmark_warmup_limit": "20s"}
WATCHED = 20  # seconds of the client's own figures, before and after


class Reader:
    """Follows the page's blocks in their order, from a machine that can reach production."""

    def __init__(self, workspace, hosts):
        self.workspace, self.hosts = workspace, hosts
        page = paths.shipped("docs", "walkthrough-optimize.md").read_text()
        self.blocks = re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", page)

    def set_up(self):
        """What the page takes from the other walk-throughs."""
        shell.sh("brokerlab", "init", self.workspace)
        (self.workspace / "inventories/local/group_vars/all/test.yml").write_text(json.dumps(LAB))
        inventory = json.loads(self.hosts.inventory.read_text())
        inventory["all"]["vars"] = PRODUCTION
        (self.workspace / "production").mkdir(exist_ok=True)
        (self.workspace / "production/hosts.yml").write_text(json.dumps(inventory))

    def run(self):
        """Types each command of the next block, with the folders' real names. Returns what they printed."""
        printed, began = "", time.monotonic()
        for command in self._next("sh").replace("\\\n", " ").splitlines():
            typed = re.sub(r"results/(capture-ID|RUN)", lambda found: self.folder(found[1]), command)
            argv = self.hosts.command("bash", "-o", "pipefail", "-c", typed)
            done = shell.run(*argv, merged=True, cwd=self.workspace, timeout=1800)
            print(f"$ {typed}\n{done.stdout}[{time.monotonic() - began:.0f} s]", flush=True)
            assert done.returncode == 0, typed
            printed += done.stdout
        assert install.PASSWORD not in printed
        return printed

    def edit(self, name):
        yaml, file = YAML(), self.workspace / name
        yaml.dump(_added(yaml.load(file), yaml.load(self._next("yaml"))), file)

    def folder(self, placeholder):
        mark = {"capture-ID": "capture-*/suite.yml", "RUN": "*/run.json"}[placeholder]
        [found] = self.workspace.glob(f"results/{mark}")
        return f"results/{found.parent.name}"

    def _next(self, language):
        kind, text = self.blocks.pop(0)
        assert kind == language
        return text


def _added(mapping, more):
    for key, value in more.items():
        mapping[key] = _added(mapping[key], value) if isinstance(mapping.get(key), dict) else value
    return mapping


def start_client(load):
    """Kafka's own tool, with the settings that the page gives. It prints its latency every 5 s."""
    pace = ["--num-records", 50 * 3600, "--throughput", 50, "--record-size", 500]
    load.start("client", "ProducerPerformance", *pace, settings="acks=all\nlinger.ms=20\n")


def client_latency(load):
    """The mean of each of the client's next periods, in ms."""

    def periods():
        assert load.is_running("client")
        return [float(mean) for mean in re.findall(r"([\d.]+) ms avg latency", load.output("client"))]

    # The period that is open began earlier.
    first = len(periods()) + 1
    shell.wait_until(lambda: len(periods()) >= first + WATCHED // 5, 120, "the client's figures", pause=1)
    return periods()[first:]


def test_productions_clients_are_faster_after_capture_optimize_and_rollout(workspace):
    planted = partial(install.install, extra=f"{KEY}={PLANTED}\n")
    with foreign.start("kraft", set_up=planted) as cluster, verifiable.load(cluster, rate=50) as load:
        start_client(load)
        reader = Reader(workspace, cluster.hosts)
        reader.set_up()
        before = client_latency(load)

        assert "-e tls_enabled=true" in reader.run()
        reader.edit("orders.yml")
        reader.run()
        reader.run()
        found = json.loads((workspace / reader.folder("RUN") / "optimize.json").read_text())
        assert found["changes"][f"broker.{KEY}"] == "1"
        with cluster.outages() as outages:
            reader.run()
        assert reader.blocks == []

        after = client_latency(load)
        print(f"The client's mean latency: {before} ms, then {after} ms. The lab found {found}")
    assert statistics.median(after) < min(before) / 5
    assert max(map(len, outages)) == 1
    assert (load.result["failed"], load.result["lost"], load.result["consumer_survived"]) == (0, 0, True)
