"""A cloud whose playbook only writes a run folder, with made-up figures and prices."""

import json
from pathlib import Path

from brokerlab.cloud import cost, layout, settings
from brokerlab.roles import role_defaults
from brokerlab.suite import mix
from brokerlab.suite.load import load_suite
from brokerlab.suite.shape import Shape
from brokerlab.workflow.inventory import Inventory
from brokerlab.workflow.parallel import Outcome
from tests.support import runs

PRICES = {
    "date": "2001-01-01",
    "source": "made up for a test",
    "machine_hour": {"m7a.medium": 1, "m6i.large": 2, "m6i.xlarge": 5, "c6i.xlarge": 1},
    "disk_gb_month": {"gp3": 0.1, "gp2": 0.1},
    "throughput_month": {"gp3": 1},
    "address_hour": 0,
    "cross_zone_gb": 0.02,
}
VARIABLES = role_defaults() | {
    "cloud_provider": "aws",
    "cloud_ssh_cidrs": ["203.0.113.7/32"],
    "cloud_prices": PRICES,
    "cloud_candidates": ["m6i.xlarge", "m6i.large", "m7a.medium"],
}
BASE = {"rate": 6000, "record_size": 1000, "partitions": 24, "slo": {"p99": "100ms"}}


class Cloud:
    """`carries` has the records a second of one broker, by type. `meddle` may change a job's trials."""

    def __init__(self):
        self.carries = {"m7a.medium": 900, "m6i.large": 2600, "m6i.xlarge": 9000}
        self.variables, self.others, self.jobs = dict(VARIABLES), {}, []
        self.meddle = lambda job: None

    def read(self, source, extra_vars):
        own = self.others.get(Path(source).name, {})
        Path(source).mkdir(parents=True, exist_ok=True)
        return Inventory(Path(source).absolute(), self.variables | own, {}, False)

    def run_all(self, labs, options, output, stop):
        [(source, lab)] = labs.items()
        outcome = Outcome(lab.name, str(source), ok=True)
        if "--check" not in options:
            job = Job(self, json.loads(options[-1].partition("=")[2]), outcome, stop)
            self.jobs.append(job)
            self.meddle(job)
            job.write()
        return [outcome]


class Job:
    def __init__(self, cloud, given, outcome, stop):
        self.given, self.outcome, self.stop = given, outcome, stop
        self.type, self.brokers = given["cloud_broker_type"], given["cloud_broker_count"]
        self.number, self.kind = Path(given["lab_suite"]).stem.split("-")
        self.suite = load_suite(given["lab_suite"], Shape(brokers=self.brokers))
        self.path = Path(given["lab_results_dir"], self.number)
        self.carries, self.p50_ms = cloud.carries[self.type] * self.brokers, 2.0
        self.of_run, self.of_trials, self.shares = {}, {}, {}
        self._settings = settings.read(cloud.variables | given)

    def fail(self, reason, status="failed"):
        self.outcome.ok, self.of_run = False, {"status": status, "reason": reason, "cluster": None}

    def write(self):
        cluster = runs.cluster(self.brokers, "aws")
        for host in cluster.group("kafka_broker"):
            host.hardware.instance_type = self.type
        prices = cost.rates(self._settings, layout.lay_out(self._settings)).model_dump(mode="json")
        fields = {"suite": self.suite, "cluster": cluster, "prices": prices} | self.of_run
        ran = self.suite.points if fields["cluster"] and self.kind != "optimize" else []
        runs.write(self.path, [], [each for point in ran for each in self._trials(point)], **fields)

    def _trials(self, point):
        share = min(1, self.carries / point.rate)
        p50_ms = self.p50_ms if share == 1 else 900
        own = {
            name: runs.measurement(e, e.rate * self.shares.get(name, share), p50_ms)
            for name, e in point.workloads.items()
        }
        seen = runs.metrics(self.brokers, broker_cpu_cores=4 * min(1, point.rate / self.carries))
        rate = sum(each.rate for each in mix.parts(point)) * share
        return runs.trials(point, rate, p50_ms=p50_ms, **{"seen": seen, "workloads": own} | self.of_trials)
