"""The modules' own decisions, on files and processes of the test's making."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from ansible_collections.brokerlab.kafka.plugins.module_utils import (
    cluster_health,
    cluster_host,
    cluster_process,
)
from ansible_collections.brokerlab.kafka.plugins.modules import cluster_destroy
from hypothesis import given, settings
from hypothesis import strategies as st

from brokerlab.cluster import formats, ports
from brokerlab.tools.java import java

HostError = cluster_host.HostError
READ_PROPERTIES = """
public class Read {
    public static void main(String[] args) throws Exception {
        var found = new java.util.Properties();
        found.load(System.in);
        found.forEach((key, value) -> System.out.println(hex(key) + " " + hex(value)));
    }
    static String hex(Object text) {
        var bytes = text.toString().getBytes(java.nio.charset.StandardCharsets.UTF_8);
        return java.util.HexFormat.of().formatHex(bytes);
    }
}
"""
SLOW_TO_STOP = """
import pathlib, signal, sys, time
def stop(*_):
    while not pathlib.Path("go").exists():
        time.sleep(0.02)
    sys.exit(0)
signal.signal(signal.SIGTERM, stop)
print(flush=True)
time.sleep(120)
"""


def folder(path):
    return {"path": str(path), "mode": 0o755, "owner": None}


def test_java_reads_any_text_back_as_typed(tmp_path):
    typed = {
        "a": "ends in \\",
        "b": "one\nc=two",
        "d = e": " lead",
        "#f": "é 日本 \N{GRINNING FACE} \\u0041 \r\t",
    }

    @settings(max_examples=200, derandomize=True, database=None)
    @given(st.text(min_size=1), st.text())
    def add(key, value):
        typed.setdefault(key, value)

    add()
    (tmp_path / "Read.java").write_text(READ_PROPERTIES)
    output = subprocess.check_output(
        [java(), tmp_path / "Read.java"], input=formats.properties(typed).encode("ascii")
    )
    pairs = [line.split(" ") for line in output.decode().splitlines()]
    assert {bytes.fromhex(key).decode(): bytes.fromhex(value).decode() for key, value in pairs} == typed


def test_a_diff_shows_no_secret(tmp_path):
    files = [
        {"path": str(tmp_path / "a"), "text": "x.sasl.jaas.config=hunter2\nnum.io.threads=8\n"},
        {"path": str(tmp_path / "unit"), "text": "Environment=STORE_PASSWORD=hunter2\n"},
        {"path": str(tmp_path / "b"), "text": "-----BEGIN PRIVATE KEY-----\nhunter2\n"},
    ]
    shown = json.dumps(cluster_host.differences(files))
    assert "num.io.threads=8" in shown
    assert "hunter2" not in shown


def test_destroy_removes_what_the_lab_made_and_nothing_else(tmp_path):
    for name in ("theirs", "was-empty"):
        (tmp_path / name).mkdir()
    (tmp_path / "theirs/data").write_text("x")
    record = cluster_host.Record(str(tmp_path / "etc/lab"))
    record.update(lab="one")
    record.own([folder(tmp_path / name) for name in ("was-empty", "new/kafka", "shared/kafka")])
    with pytest.raises(HostError, match="did not put there"):
        record.own([folder(tmp_path / "theirs")])
    (tmp_path / "was-empty/link").symlink_to(tmp_path / "theirs")
    (tmp_path / "shared/note").write_text("x")
    params = {"config_dir": str(tmp_path / "etc/lab"), "systemd": False, "keep_record": False}
    assert cluster_destroy.destroy({**params, "lab": "two"}, False) == {"ours": False, "other_lab": "one"}
    assert (tmp_path / "new/kafka").exists()
    cluster_destroy.destroy({**params, "lab": "one"}, False)
    left = sorted(str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*"))
    assert left == ["shared", "shared/note", "theirs", "theirs/data", "was-empty"]


def test_a_copied_workspace_cannot_destroy_the_originals_data(tmp_path):
    record = cluster_host.Record(str(tmp_path / "original/config"))
    record.update(lab="one")
    record.own([folder(tmp_path / "original/data")])
    shutil.copytree(tmp_path / "original", tmp_path / "copy")
    with pytest.raises(HostError, match="is a copy of"):
        cluster_destroy.destroy({"config_dir": str(tmp_path / "copy/config"), "lab": "one"}, False)
    assert (tmp_path / "original/data").exists()


def test_a_node_that_is_slow_to_stop_is_not_killed(tmp_path):
    service = cluster_process.Service(str(tmp_path), "kafka")
    service.folder.mkdir()
    (service.folder / "launch.json").write_text('{"systemd": false}')
    (service.folder / "timeouts.json").write_text('{"stop": 0.3}')
    argv = ["java", "-c", SLOW_TO_STOP, "kafka.Kafka", service.folder / "server.properties"]
    environment = {"PYTHONHOME": sys.base_prefix}
    with subprocess.Popen(argv, executable=sys.executable, env=environment, cwd=tmp_path, stdout=-1) as node:
        try:
            node.stdout.readline()
            with pytest.raises(HostError, match=f"kafka_stop_timeout.*{node.pid} is still running"):
                service.stop()
        finally:
            (tmp_path / "go").touch()
        assert node.wait(30) == 0


def health(**peers):
    nothing = {"brokers": [], "controllers": [], "zookeepers": []}
    return cluster_health.Health({"node_id": 1, "zookeeper_id": 1, "tls": None, **nothing, **peers})


def test_a_node_whose_command_line_shows_late_is_not_taken_for_dead(tmp_path):
    service = cluster_process.Service(str(tmp_path), "zookeeper")
    service.folder.mkdir()
    words = [cluster_process.MAIN_CLASSES["zookeeper"], str(service.folder / "zookeeper.properties")]
    argv = ["java", "-c", "import time; time.sleep(20)", *words]
    late = f"import os, time; time.sleep(0.3); os.execv({os.path.realpath(sys.executable)!r}, {argv!r})"
    launch = {"argv": [sys.executable, "-c", late], "cwd": str(tmp_path), "systemd": False}
    (service.folder / "launch.json").write_text(json.dumps(launch))
    (service.folder / "timeouts.json").write_text('{"start": 10}')
    service.start()
    assert service.pid()
    service.kill(systemd=False)


def test_a_node_that_does_not_answer_is_not_ready():
    silent = [[1, "127.0.0.1", ports.reserve()]]
    assert "does not answer" in health(brokers=silent).own_problem("kafka")
    assert "does not answer" in health(controllers=silent).own_problem("kafka")
    assert "has not joined" in health(zookeepers=silent).own_problem("zookeeper")
    assert "ZooKeeper 1 does not answer" in health(zookeepers=silent).ensemble_problem()
