"""`brokerlab choose` against moto with the real provider, on hosts whose CPU limits stand for types."""

import contextlib
import json
import os
import signal
import threading

import pytest

from brokerlab.errors import InputError
from brokerlab.results.folder import RunFolder
from tests.support.job import write_suite
from tests.support.runs import summary
from tests.support.shell import wait_until

pytestmark = [pytest.mark.hosts, pytest.mark.slow]

BROKERS = ("broker-1", "broker-2", "broker-3")
CORES = {"m7a.medium": 0.13, "m6i.large": 0.5, "m6i.xlarge": 0.65}
# Round numbers for arithmetic, and no cloud's. Only machines and a disk's speed cost anything.
PRICES = {
    "date": "2001-01-01",
    "source": "made up for a test",
    "machine_hour": {"m7a.medium": 2, "m6i.large": 3, "m6i.xlarge": 6, "c6i.xlarge": 1},
    "disk_gb_month": {"gp3": 0},
    "throughput_month": {"gp3": 7.3},
    "address_hour": 0,
    "cross_zone_gb": 0,
}
# Each with what a broker costs for an hour. The dearest comes first, so that the order given is no help.
CANDIDATES = [
    ({"broker_type": "m6i.xlarge"}, 6),
    ({"broker_type": "m6i.large", "disk_throughput": 225}, 4),
    ({"broker_type": "m6i.large"}, 3),
    ({"broker_type": "m7a.medium"}, 2),
]
# The brokers compress, so their CPU runs out long before the load host's.
LOAD = {
    **{"replication_factor": 3, "partitions": 6, "payload": "json", "rate": 6500, "slo": {"p99": "1s"}},
    **{"warmup": "2s", "duration": "5s", "repeats": 2},
    "producer": {"linger.ms": 40, "batch.size": "64KiB", "buffer.memory": "2MiB"},
    "topic": {"compression.type": "gzip", "compression.gzip.level": 9},
}


@pytest.fixture
def lab(make_workspace):
    workspace = make_workspace(*BROKERS, "load-1")
    workspace.renews, workspace.seconds = True, 2400
    workspace.inventory(
        more_hosts=BROKERS[1:],
        cloud_prices=PRICES,
        cloud_candidates=[each for each, _ in CANDIDATES],
        cloud_spending_limit=40,
        benchmark_warmup_limit="90s",
        benchmark_disk_reserve="256MiB",
    )
    write_suite(workspace.folder, name="load", **LOAD)
    return workspace


@contextlib.contextmanager
def cpu_by_type(workspace):
    """The brokers have their type's CPU from when they have settled until the last trial has ended."""
    done = threading.Event()

    def wanted():
        for file in workspace.folder.glob("**/run.json"):
            with contextlib.suppress(InputError):
                run, trials = RunFolder(file.parent).read(), file.with_name("trials.jsonl")
                if run.status == "running" and run.stages and run.stages[0].settling:
                    ended = trials.read_bytes().count(b"\n") if trials.exists() else 0
                    if ended < len(run.stages[0].trials):
                        return CORES[run.cluster.group("kafka_broker")[0].hardware.instance_type]
        return None

    def follow():
        cores = None
        while not done.wait(0.5):
            if (now := wanted()) != cores:
                cores = now
                for name in BROKERS:
                    workspace.hosts[name].limit_cpu(cores)

    thread = threading.Thread(target=follow)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def start_choosing(workspace, *more):
    options = ["-i", "inventories/aws", "-o", "choice", "--max-brokers", "5"]
    return workspace.start("brokerlab", "choose", "load.yml", *options, *more)


def choice_of(workspace):
    return json.loads((workspace.folder / "choice/choice.json").read_text())


def run_every_candidate(workspace):
    """Without `choose`: each cluster's verdict, by its hourly cost, its candidate's place and its brokers."""
    # Three brokers, at what each survivor among 3 or 4 gets, with a fifth to spare.
    factors = {3: "187.5%", 4: "125%"}
    suite = write_suite(
        workspace.folder, {"vary": {"load_factor": [*factors.values()]}}, name="by-hand", **LOAD
    )
    found = {}
    for place, (candidate, per_hour) in enumerate(CANDIDATES):
        variables = {f"cloud_{key}": value for key, value in candidate.items()}
        variables |= {"cloud_broker_count": 3, "lab_suite": str(suite)}
        workspace.playbook("full_benchmark", "-e", json.dumps(variables))
        for brokers, row in zip(factors, summary(workspace.runs()[-1]), strict=True):
            print(candidate, brokers, {key: row[key] for key in ("slo", "records_per_s", "evidence")})
            found[per_hour * brokers, place, brokers] = row["slo"]
    return found


@pytest.mark.kafka
def test_it_picks_what_running_every_candidate_shows_with_fewer_labs(lab, filled_cache):
    with cpu_by_type(lab):
        code, output = lab.finish(start_choosing(lab))
        print(output[output.rindex("\nLab ") :])
        labs = lab.cloud.actions.count("CreateVpc")
        assert lab.cloud.leftovers() == []
        assert code == 0, output
        verdicts = run_every_candidate(lab)

    per_hour, place, brokers = min(key for key, verdict in verdicts.items() if verdict == "met")
    assert {verdict for key, verdict in verdicts.items() if key[0] < per_hour} == {"missed"}
    assert per_hour < 5 * min(each for _, each in CANDIDATES), "a cluster that was not run could be cheaper"

    choice = choice_of(lab)
    assert (choice["status"], choice["confirmed"]) == ("cheapest", True)
    wanted = {f"cloud_{key}": value for key, value in CANDIDATES[place][0].items()}
    assert choice["variables"].items() >= (wanted | {"cloud_broker_count": brokers}).items()
    assert choice["monthly_cost"] == pytest.approx(per_hour * 730)
    # With the confirmation, which running every candidate did without.
    assert labs == len(choice["attempts"]) < lab.cloud.actions.count("CreateVpc") - labs == len(CANDIDATES)
    measured, confirmed = (
        RunFolder(lab.folder / "choice" / e["run"]).read() for e in choice["attempts"][-2:]
    )
    machines = [{host.hardware.machine_id for host in run.cluster.hosts} for run in (measured, confirmed)]
    assert machines[0].isdisjoint(machines[1])
    assert 0 < choice["spent"] < choice["spending_limit"]
    assert lab.cloud.leftovers() == []


def test_a_failed_candidate_and_ctrl_c_leave_nothing(lab):
    cloud, left_between = lab.cloud, []
    cloud.before["RunInstances"] = lambda request: (
        request["InstanceType"] == "m7a.medium" and "VcpuLimitExceeded"
    )
    cloud.before["CreateVpc"] = lambda _: left_between.append(
        [e for e in cloud.leftovers() if e[:2] in ("i-", "vp", "vo")]
    )

    process = start_choosing(lab)
    wait_until(lambda: len(cloud.instances()) == 4 or process.poll() is not None, 600, "the second lab")
    os.killpg(process.pid, signal.SIGINT)
    code, output = lab.finish(process)

    assert code == 130, output
    assert cloud.actions.count("TerminateInstances") == 1 + 4, "the first lab's load host, and the second lab"
    assert left_between == [[], []]
    assert cloud.leftovers() == []
    assert not (lab.folder / ".brokerlab/aws/terraform").exists()
    choice = choice_of(lab)
    assert (choice["status"], choice["chosen"]) == ("interrupted", None)
    first, second = choice["attempts"]
    assert "VcpuLimitExceeded" in first["failure"]
    assert (second["job"]["candidate"], second["failure"]) == ("m6i.large", "It was interrupted.")
    assert "VcpuLimitExceeded" in (lab.folder / "choice/choice.html").read_text()


def test_check_rules_out_by_the_limits_that_ec2_reports_and_creates_nothing(lab):
    # With 3 replicas, each of 3 survivors writes it all. An m7a.medium sustains 40.6 MB/s to its disks.
    write_suite(lab.folder, name="load", rate="45MB/s", replication_factor=3, slo={"p99": "1s"})
    command = ["brokerlab", "choose", "load.yml", "-i", "inventories/aws", "--check", "--max-brokers", "4"]
    code, output = lab.finish(
        lab.start(*command, "--retention", "1h", "-e", "cloud_candidates=m7a.medium,m6i.large")
    )

    assert code == 0, output
    print(output)
    assert "sustained 40.6 MB/s (EC2's DescribeInstanceTypes for m7a.medium)" in " ".join(output.split())
    assert not [
        action for action in lab.cloud.actions if action and not action.startswith(("Describe", "Get"))
    ]
    assert not (lab.folder / "results").exists()


@pytest.mark.kafka
def test_settings_are_found_first_and_the_choice_is_confirmed_with_them(lab, filled_cache):
    # No machine meets the bound while the producer waits so long.
    base = {"replication_factor": 3, "record_size": 20, "rate": 200, "slo": {"p99": "600ms"}, "repeats": 2}
    suite = write_suite(lab.folder, name="load", duration="2s", producer={"linger.ms": 900}, **base)
    asked = {"goal": "latency", "budget": 12, "space": {"producer.linger.ms": [5, 900]}}
    suite.write_text(json.dumps(json.loads(suite.read_text()) | {"optimize": asked}))
    given = ["-e", "cloud_candidates=m6i.large", "-e", "benchmark_warmup_limit=6s"]
    code, output = lab.finish(start_choosing(lab, *given, "--max-brokers", "3"))

    assert code == 0, output
    print(output[output.rindex("\nLab ") :])
    choice = choice_of(lab)
    assert [each["job"]["kind"] for each in choice["attempts"]] == ["optimize", "measure", "confirm"]
    assert choice["changes"] == {"producer.linger.ms": "5"}
    assert "linger.ms=5" in (lab.folder / "choice" / choice["recommend"] / "producer.properties").read_text()
    assert lab.cloud.leftovers() == []
