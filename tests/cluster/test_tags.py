"""A user's own playbook and the playbook deploy, a tag at a time, on one local node."""

import json

import pytest

from tests.support.local_lab import LocalLab

GROUPS = {"kafka_broker": ["broker1"], "kafka_controller": ["broker1"]}


def write_play(lab, *roles, **keywords):
    play = {"hosts": "all", "gather_facts": False, "roles": [f"brokerlab.kafka.{role}" for role in roles]}
    (lab.folder / "own.yml").write_text(json.dumps([play | keywords]))


@pytest.mark.slow
@pytest.mark.kafka
def test_each_tag_does_its_part_and_no_more(tmp_path):
    with LocalLab(tmp_path, GROUPS, tls_enabled=True) as lab:
        write_play(lab, "kafka")
        home = lab.state / "hosts/broker1"
        assert "kafka_client_port" in lab.play("own.yml", options=["--tags=preflight"])
        assert "with the tag `install`" in lab.play("own.yml", fails=True, options=["--tags=configure"])
        assert not home.exists()
        lab.play("own.yml", options=["--tags=tls"])
        assert (home / "config/tls/host.pem").exists()
        assert not (home / "install").exists()
        lab.play("own.yml", options=["--tags=install"])
        assert (home / "install/bin/kafka-tool").exists()
        assert not lab.processes()
        lab.play("own.yml", options=["--tags=configure"])
        started, file = lab.pids(), home / "config/kafka/server.properties"
        assert started["broker1"]

        changed = {"kafka_settings": {"num.io.threads": 3}}
        lab.play(
            "deploy", options=["--skip-tags=preflight,install,disks,tuning,restart,zookeeper"], **changed
        )
        assert lab.pids() == started
        assert "num.io.threads=3" not in file.read_text()
        lab.play("deploy", options=["--tags=restart"], **changed)
        assert lab.pids()["broker1"] not in (None, started["broker1"])
        assert "num.io.threads=3" in file.read_text()
        lab.play("destroy")
        assert not home.exists()


def test_a_play_in_batches_is_refused(tmp_path):
    lab = LocalLab(tmp_path, GROUPS | {"kafka_broker": ["broker1", "broker2"]})
    write_play(lab, "kafka", serial=1)
    assert "Remove `serial`" in lab.play("own.yml", fails=True, options=["--tags=preflight"])
