"""One local cluster, taken through its life by the playbooks. The tests run in order."""

import os
import signal
import subprocess
import threading

import psutil
import pytest
from ansible_collections.brokerlab.kafka.plugins.module_utils.cluster_health import Health, wait_until
from ansible_collections.brokerlab.kafka.plugins.module_utils.cluster_host import HostError
from ansible_collections.brokerlab.kafka.plugins.modules import cluster_node, cluster_restart

from tests.support.local_lab import LocalLab

pytestmark = pytest.mark.kafka

BROKERS = ["broker1", "broker2", "broker3"]
CLUSTER_ID = "-starts-with-a-dash-0A"
AWKWARD = "a=b\\c\nnum.io.threads=1 é日本\\"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    groups = {"kafka_broker": BROKERS, "kafka_controller": ["controller1"]}
    settings = {"ssl.provider": AWKWARD, "log.cleaner.dedupe.buffer.size": 2**22}
    with LocalLab(
        tmp_path_factory.mktemp("a lab"), groups, kafka_cluster_id=CLUSTER_ID, kafka_settings=settings
    ) as lab:
        lab.play("deploy")
        subprocess.run(lab.tool("TopicCommand", "--create", "--topic", "t", "--partitions", "3"), check=True)
        yield lab


def test_it_listens_on_loopback_alone(lab):
    listening = [
        connection.laddr.ip
        for pid in lab.pids().values()
        for connection in psutil.Process(pid).net_connections()
        if connection.status == psutil.CONN_LISTEN
    ]
    assert len(listening) == 7
    assert all(address.endswith("127.0.0.1") for address in listening)


def test_tools_start_clean_of_a_brokers_jmx_port(lab):
    taken = lab.record()["peers"]["brokers"][0][2]
    options = f"-Dcom.sun.management.jmxremote.port={taken} -Dcom.sun.management.jmxremote.authenticate=false"
    environment = {**os.environ, "JMX_PORT": str(taken), "JAVA_TOOL_OPTIONS": options}
    assert subprocess.check_output(lab.tool("TopicCommand", "--list"), env=environment).split() == [b"t"]


def test_bad_flags_are_named_before_any_node_is_stopped(lab):
    before = lab.pids()
    output = lab.play("tune", fails=True, kafka_jvm_flags=["-XX:MMetaspaceSize=96m"])
    assert "Unrecognized VM option 'MMetaspaceSize=96m'" in output
    assert lab.pids() == before


def test_tune_restarts_one_broker_at_a_time_and_loses_nothing(lab):
    before, done, fewest = lab.pids(), threading.Event(), [len(BROKERS)]

    def watch():
        while not done.wait(0.2):
            fewest.append(sum(lab.service(host).pid() is not None for host in BROKERS))

    log = lab.folder / "producer.log"
    # The tool turns off the retries that any real producer has, and with which it follows a new leader.
    (lab.folder / "producer.properties").write_text("retries=1000000\nenable.idempotence=true\n")
    argv = lab.tool("VerifiableProducer", "--topic", "t", "--throughput", "20", "--max-messages", "20000")
    argv += ["--producer.config", lab.folder / "producer.properties"]
    with log.open("w") as output, subprocess.Popen(argv, stdout=output) as producer:
        threading.Thread(target=watch).start()
        try:
            overrides = {"broker": {"num.io.threads": 3, "min.insync.replicas": 1}, "jvm": {"heap": "320MiB"}}
            lab.play("tune", cluster_overrides=overrides)
        finally:
            done.set()
            producer.terminate()
    assert min(fewest) == 2
    assert not set(before.values()) & set(lab.pids().values())
    ends = subprocess.check_output(lab.tool("GetOffsetShell", "--topic", "t"), text=True)
    assert "producer_send_error" not in log.read_text()
    assert (
        sum(int(line.rpartition(":")[2]) for line in ends.split())
        == log.read_text().count("send_success")
        > 0
    )


def test_a_new_playbook_reads_back_what_is_in_force(lab):
    found = lab.described()
    settings = found["host"]["settings"]
    assert (found["cluster"]["cluster_id"], found["cluster"]["brokers"]) == (CLUSTER_ID, 3)
    assert (settings["jvm"]["collector"], settings["jvm"]["heap_bytes"]) == ("G1", 320 * 2**20)
    assert (settings["broker"]["num.io.threads"], settings["broker"]["min.insync.replicas"]) == ("3", "1")
    assert settings["broker"]["ssl.provider"] == AWKWARD
    assert "vm.dirty_ratio" in settings["kernel"]
    assert found["host"]["adjustments"] == []
    assert "Kafka Server started" in (lab.state / "logs/broker1/kafka-server.log").read_text()
    assert "Using G1" in (lab.state / "logs/controller1/kafka-gc.log").read_text()


def restart_with(lab, host, line, health_timeout):
    """One turn of a rolling restart, with a line added to server.properties."""
    service = lab.service(host)
    file = service.folder / "server.properties"
    node = {
        "service": "kafka",
        "files": [{"path": str(file), "text": f"{file.read_text()}{line}\n", "mode": 0o640, "owner": None}],
        "timeouts": {"start": 300, "stop": 300, "health": health_timeout},
        **{key: [] for key in ("folders", "mounts", "format_argv")},
    }
    where = {"config_dir": str(service.folder.parent), "service": "kafka"}
    cluster_node.converge(where | {"node": node}, False)
    cluster_restart.restart(where, False)


def test_no_node_is_restarted_while_another_is_down(lab):
    lab.play("drill.yml", target="broker2", state="killed")
    before = lab.pids()
    assert before["broker2"] is None
    with pytest.raises(HostError, match=r"healthy cluster before restarting.*broker 2"):
        restart_with(lab, "broker1", "num.io.threads=2", health_timeout=1)
    assert lab.pids() == before
    lab.play("drill.yml", target="broker2", state="started")
    wait_until(Health(lab.record()["peers"]).cluster_problem, 300, "the cluster")


def test_a_node_that_dies_of_a_setting_gets_its_old_ones_back(lab):
    file = lab.service("broker3").folder / "server.properties"
    before = file.read_text()
    with pytest.raises(HostError, match=r"(?s)no\.such\.Reporter.*running again with its earlier settings"):
        restart_with(lab, "broker3", "metric.reporters=no.such.Reporter", health_timeout=300)
    assert file.read_text() == before
    assert Health(lab.record()["peers"]).brokers[3].metadata().cluster_id == CLUSTER_ID


def test_destroy_leaves_nothing_even_of_a_frozen_node(lab):
    os.kill(lab.pids()["broker1"], signal.SIGSTOP)
    lab.play("destroy")
    assert not lab.processes()
    assert not (lab.state / "hosts").exists()


def test_tune_refuses_hosts_with_no_cluster_of_the_labs(lab):
    assert "has installed no cluster on" in lab.play("tune", fails=True)
