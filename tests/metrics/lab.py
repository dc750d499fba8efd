"""A lab on the test containers, driven as a user would drive it."""

import functools
import json
import shlex

from brokerlab.cluster import access
from brokerlab.results.folder import RunFolder
from brokerlab.workflow import inventory
from tests.support.shell import run

TINY_BASELINES = {"baseline_size": "32MiB", "baseline_test_time": "100ms"}


class HostLab:
    def __init__(self, hosts, workspace):
        self.hosts = hosts
        self.workspace = workspace

    def play(self, playbook, **variables):
        done = self.hosts.playbook(
            f"brokerlab.kafka.{playbook}", "-e", json.dumps(variables), cwd=self.workspace
        )
        assert done.returncode == 0, done.stdout[-6000:]
        return done.stdout

    def run(self, playbook, name, **variables):
        """The folder of the run that the playbook makes."""
        results = self.workspace / name
        self.play(playbook, lab_results_dir=str(results), **variables)
        return RunFolder(max(results.glob("*/run.json"), key=lambda file: file.stat().st_mtime).parent)

    def command(self, *args):
        return run("brokerlab", *map(str, args), cwd=self.workspace)

    @functools.cached_property
    def access(self):
        return access.load(inventory.read(self.hosts.inventory).lab())

    def kafka_tool(self, host, main_class, *args):
        way = self.access.hosts[host]
        java = [way.java, "-XX:TieredStopAtLevel=1", "-cp", f"{way.kafka_libs}/*", main_class]
        return self.hosts[host].sh(shlex.join([*java, "--bootstrap-server", way.bootstrap, *args]))
