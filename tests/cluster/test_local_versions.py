"""Kafka 3.9 on this machine, in both of its modes."""

import hashlib
import re
import shutil
import tarfile

import pytest

from brokerlab.tools import java, kafka
from tests.support.local_lab import LocalLab

pytestmark = pytest.mark.kafka

GROUPS = {group: ["broker1"] for group in ("kafka_broker", "kafka_controller", "zookeeper")}


@pytest.mark.slow
def test_a_killed_broker_comes_back_on_zookeeper(tmp_path):
    settings = {"zookeeper.session.timeout.ms": 10000}
    choices = {"kafka_version": "3.9.2", "kafka_metadata_mode": "zookeeper", "kafka_settings": settings}
    with LocalLab(tmp_path, GROUPS, **choices) as lab:
        lab.play("deploy")
        broker = lab.service("broker1")
        broker.kill(systemd=False)
        assert broker.health().old_session_problem()
        broker.start()
        broker.wait_until_ready()
        output = lab.play("tune", cluster_overrides={"jvm": {"heap": "320MiB"}}, zookeeper_heap_mib=160)
        assert re.findall(r"changed: .*item=(\w+) on broker1", output) == ["kafka", "zookeeper"]
        assert "quorum would have 0 of its 1 voters" in " ".join(output.split())
        host = lab.described()["host"]
        assert host["groups"] == ["kafka_broker", "zookeeper"]
        assert host["settings"]["broker"]["zookeeper.connect"].endswith("/kafka")
        assert host["settings"]["zookeeper"]["tickTime"] == "2000"
        lab.play("destroy")
        assert not lab.processes()


@pytest.mark.slow
def test_kraft_with_tls_from_a_tarball(tmp_path, monkeypatch):
    with tarfile.open(tmp_path / "kafka.tgz", "w:gz", compresslevel=1) as archive:
        archive.add(kafka.libs("3.9.2"), "kafka_2.13-3.9.2/libs")
    choices = {
        "kafka_version": "3.9.2",
        "kafka_tarball": "kafka.tgz",
        "kafka_tarball_sha512": hashlib.sha512((tmp_path / "kafka.tgz").read_bytes()).hexdigest(),
        "java_home": str(java.java_home()),
        "tls_enabled": True,
    }
    monkeypatch.setenv("BROKERLAB_CACHE", str(tmp_path / "cache"))
    with LocalLab(tmp_path, GROUPS, **choices) as lab:
        lab.play("deploy")
        before = lab.pids()
        lab.play("tune", cluster_overrides={"broker": {"num.io.threads": 3}})
        assert lab.pids() != before
        found = lab.described()
        assert (found["cluster"]["metadata_mode"], found["cluster"]["security_protocol"]) == ("kraft", "SSL")
        assert found["client"]["kafka_libs"].startswith(str(tmp_path / "cache"))
        lab.play("destroy")
    shutil.rmtree(tmp_path / "cache")
