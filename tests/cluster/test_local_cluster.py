"""One local cluster, taken through its life by the playbooks. The tests run in order."""

import json
import os
import re
import signal
import subprocess
import threading

import psutil
import pytest
from ansible_collections.brokerlab.kafka.plugins.modules import cluster_node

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
    with log.open("w") as file, subprocess.Popen(argv, stdout=file) as producer:
        threading.Thread(target=watch).start()
        try:
            overrides = {"broker": {"num.io.threads": 3, "min.insync.replicas": 1}, "jvm": {"heap": "320MiB"}}
            output = lab.play("tune", cluster_overrides=overrides)
        finally:
            done.set()
            producer.terminate()
    assert min(fewest) == 2
    assert re.findall(r"changed: .*kafka on (\w+)", output) == [*BROKERS, "controller1"]
    assert "under min.insync.replicas" not in output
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


def fail_to_restart(lab, host, line, health_timeout):
    """What one turn of a rolling restart prints, with a line added to server.properties."""
    service = lab.service(host)
    file, config_dir = service.folder / "server.properties", str(service.folder.parent)
    node = {
        "service": "kafka",
        "files": [{"path": str(file), "text": f"{file.read_text()}{line}\n", "mode": 0o640, "owner": None}],
        "timeouts": {"start": 300, "stop": 300, "health": 300},
        **{key: [] for key in ("folders", "mounts", "format_argv")},
    }
    cluster_node.converge({"config_dir": config_dir, "node": node}, False)
    turn = {"host": host, "service": "kafka", "config_dir": config_dir, "health_timeout": health_timeout}
    play = {"hosts": host, "gather_facts": False, "tasks": [{"brokerlab.kafka.cluster_restart": turn}]}
    (lab.folder / "turn.yml").write_text(json.dumps([play]))
    return " ".join(lab.play("turn.yml", fails=True).split())


def test_no_node_is_restarted_while_another_is_down(lab):
    lab.play("drill.yml", target="broker2", state="killed")
    before = lab.pids()
    assert before["broker2"] is None
    output = fail_to_restart(lab, "broker1", "num.io.threads=2", health_timeout=1)
    assert re.search(r"healthy cluster before restarting broker1.*broker2", output)
    assert lab.pids() == before
    lab.play("drill.yml", target="broker2", state="started")


def test_a_thin_topic_is_waived_aloud_and_a_node_that_dies_of_a_setting_gets_its_old_ones_back(lab):
    thin = ["--create", "--topic", "thin", "--partitions", "1", "--config", "min.insync.replicas=3"]
    subprocess.run(lab.tool("TopicCommand", *thin), check=True)
    service = lab.service("broker3")
    file = service.folder / "server.properties"
    before = file.read_text()
    output = fail_to_restart(lab, "broker3", "metric.reporters=no.such.Reporter", health_timeout=300)
    assert "under min.insync.replicas: thin-0. No order of restarts avoids that" in output
    assert re.search(r"no\.such\.Reporter.*running again with its earlier settings", output)
    assert file.read_text() == before
    assert service.health().own_problem("kafka") is None


def test_destroy_leaves_nothing_even_of_a_frozen_node(lab):
    os.kill(lab.pids()["broker1"], signal.SIGSTOP)
    lab.play("destroy")
    assert not lab.processes()
    assert not (lab.state / "hosts").exists()


def test_tune_refuses_hosts_with_no_cluster_of_the_labs(lab):
    assert "has installed no cluster on" in lab.play("tune", fails=True)
