"""Baselines, metrics, Prometheus and status on one real cluster, over SSH. The tests run in order."""

import json
import time
import urllib.parse

import pytest

from brokerlab.kafka.fleet import Fleet
from brokerlab.probe import names
from brokerlab.probe.session import Probes
from brokerlab.suite.model import Point
from brokerlab.trials.trial import run_trial
from tests.metrics.lab import TINY_BASELINES, HostLab
from tests.support.containers import Spec, start
from tests.support.shell import wait_until

pytestmark = [pytest.mark.hosts, pytest.mark.kafka]

# The second broker makes the load too, which saves a host.
SPECS = [Spec("one", ["kafka_broker", "kafka_controller"], disks=1), Spec("two", ["kafka_broker", "load"])]
PROMETHEUS = {"prometheus_enabled": True, "prometheus_interval": "3s"}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with start(SPECS) as hosts:
        lab = HostLab(hosts, tmp_path_factory.mktemp("work space"))
        lab.play("deploy", kafka_jvm_flags=["-XX:TieredStopAtLevel=1"], **PROMETHEUS)
        yield lab


@pytest.fixture(scope="module")
def fleet(lab):
    with Fleet(lab.access.launches(lab.workspace / "logs")) as fleet:
        yield fleet


def listening(guest):
    return sorted(line.split()[3] for line in guest.sh("ss -Hltn").splitlines())


def query(lab, expression):
    url = f"http://127.0.0.1:9090/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
    script = f"import urllib.request as r; print(r.urlopen({url!r}).read().decode())"
    found = json.loads(lab.hosts["two"].sh("python3", input=script))["data"]["result"]
    return {each["metric"].get("host"): float(each["value"][1]) for each in found}


def test_broker_metrics_agree_with_the_load_and_open_no_port(lab, fleet):
    guest = lab.hosts["one"]
    ports = listening(guest)
    point = Point(
        mode="end_to_end", consumers=1, partitions=2, replication_factor=2, rate=200, warmup=0, duration=3
    )
    guest.limit_cpu(1.5)
    with Probes(lab.access.targets()) as probes:
        assert probes.gaps() == []
        began = time.time()
        measured = run_trial(fleet, point, "metrics")
        seconds = int(time.time() - began) + 1
        found = probes.series(began, seconds)
        assert listening(guest) == ports
        sample = probes.latest()["one"]
    guest.limit_cpu(None)

    def total(name):
        return sum(value or 0 for metrics in found.values() for value in metrics[name])

    written = measured.produced.total_records
    assert total("records_in_per_s") == pytest.approx(written, rel=0.1)
    assert total("bytes_in_per_s") == pytest.approx(written * 1024, rel=0.15)
    assert total("replication_in_bytes_per_s") == pytest.approx(written * 1024, rel=0.2)
    assert total("network_in_bytes_per_s") > written * 1024
    # These have no value in a second without a pause or a request for the disk.
    optional = {"gc_pause_ms", "disk_wait_ms", "io_pressure"}
    assert set(names.METRICS) - optional - set(found["one"]) == set()
    assert {len(values) for values in found["one"].values()} == {seconds}
    assert set(found["one"]["cpu_cores"]) == {1.5}
    assert sample.broker_alive
    assert list(sample.disks.values()) == [[guest.devices[0].name]]

    def is_clean():
        return not guest.sh("ls -d /tmp/brokerlab-* || grep brokerlab-jmx /proc/*/task/*/comm || true")

    wait_until(is_clean, 20, "the reader to end")


def test_prometheus_scrapes_each_broker(lab, fleet):
    fleet.admin.create_topics(["orders"], partitions=2, replication_factor=2)
    producer = ["--topic=orders", "--num-records=500", "--record-size=100", "--throughput=-1"]
    lab.kafka_tool("two", "org.apache.kafka.tools.ProducerPerformance", *producer)
    counted = 'sum(kafka_server_brokertopicmetrics_messagesin_total{topic="orders"})'
    wait_until(lambda: query(lab, counted) == {None: 500}, 60, "Prometheus to count the records")
    assert set(query(lab, "kafka_server_replicamanager_underreplicatedpartitions")) == {"one", "two"}
    assert query(lab, 'kafka_network_requestmetrics_totaltimems{request="Produce",quantile="0.99"}')
    assert "127.0.0.1:9090" in listening(lab.hosts["two"])


def test_every_baseline_is_taken_or_is_a_stated_gap(lab):
    rows = lab.run("baseline", "baselines", **TINY_BASELINES).read().baselines
    gaps = {(row.host, row.tool) for row in rows if not row.value}
    assert gaps == {("two", "hdparm")}, "only the host with no data disk lacks a device to read"
    assert [row.tool for row in rows if row.host == "one"] == [
        *["dd"] * 2,
        *["fio"] * 6,
        *["hdparm"] * 2,
        "tcp",
        "iperf3",
    ]
    for guest in lab.hosts:
        assert not guest.sh("pgrep -a 'iperf3|fio' || true")
        assert not [address for address in listening(guest) if address.endswith(":5201")]


def test_status_shows_a_stopped_broker_its_partitions_and_a_lagging_group(lab):
    rewind = ["--group=late", "--topic=orders", "--reset-offsets", "--to-earliest", "--execute"]
    lab.kafka_tool("two", "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand", *rewind)
    with Probes(lab.access.targets()) as probes:
        lab.hosts["two"].sh("systemctl stop brokerlab-kafka")
        assert {host: each.broker_alive for host, each in probes.now().items()} == {"one": True, "two": False}

    done = lab.command("status", "-i", lab.hosts.inventory, "--json", "--check", "--interval=0.1")
    assert done.returncode == 1, done.stderr
    status = json.loads(done.stdout)
    one, two = status["brokers"]
    assert (one["host"], one["up"], two["host"], two["up"], two["leaders"]) == ("one", True, "two", False, 0)
    assert status["controller"] == one["id"]
    assert {"orders-0", "orders-1"} <= set(status["under_replicated"])
    assert {group["name"]: group["lag"] for group in status["groups"]}["late"] == 500
