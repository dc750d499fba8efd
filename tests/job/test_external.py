"""A cluster that the lab cannot log in to, behind SASL over TLS."""

import ctypes
import json
import subprocess

import pytest

from tests.support.job import Job, assert_nothing_runs, write_suite
from tests.support.kafka import LocalKafka
from tests.support.needs import need_programs

pytestmark = pytest.mark.kafka

SECRET = "hunter2hunter2"
PASSWORD = f'{SECRET} "=\\;'
SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule"


@pytest.fixture
def managed(tmp_path):
    need_programs("openssl")
    key, certificate = tmp_path / "key.pem", tmp_path / "ca.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=kafka -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    (tmp_path / "both.pem").write_text(key.read_text() + certificate.read_text())
    # Escaped once for JAAS, and again for the properties file.
    login = (
        f"org.apache.kafka.common.security.plain.PlainLoginModule required user_bench={json.dumps(PASSWORD)};"
    )
    settings = {
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
        "listener.name.secure.scram-sha-512.sasl.jaas.config": f"{SCRAM} required;",
        "listener.name.mutual.ssl.client.auth": "required",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": certificate,
        "listener.name.secure.plain.sasl.jaas.config": login.replace("\\", "\\\\"),
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": tmp_path / "both.pem",
    }
    listeners = {"SECURE": "SASL_SSL", "MUTUAL": "SSL"}
    with LocalKafka(tmp_path / "kafka", settings=settings, listeners=listeners) as kafka:
        yield kafka


def test_it_is_measured_and_left_as_it_was(workspace, managed, tmp_path):
    subprocess.run(["brokerlab", "init", "."], cwd=workspace, check=True, capture_output=True)
    variables = {
        "external_bootstrap": managed.address("SECURE"),
        "external_security_protocol": "SASL_SSL",
        "external_username": "bench",
        "benchmark_warmup_limit": "2s",
        "external_ca_file": tmp_path / "ca.pem",
        "lab_suite": write_suite(
            workspace,
            {"name": "replicas", "vary": {"replication_factor": [1, 2]}},
            {"name": "threads", "vary": {"broker.num.io.threads": [4]}},
            mode="end_to_end",
        ),
    }

    def start(password, *options):
        environment = {"BROKERLAB_PASSWORD": password}
        return Job(
            workspace, "full_benchmark", "inventories/external", *options, env=environment, **variables
        )

    theirs = ["brokerlab-of-another-run", "orders"]
    with managed.fleet() as fleet:
        fleet.admin.create_topics(theirs, 1, 1)
        before = fleet.admin.broker_configs(1), fleet.admin.topic_configs("orders")
        refused = start(f"{SECRET} is wrong").finish(2)
        job = start(PASSWORD, "-vvvv").finish()
        assert fleet.admin.list_topics() == theirs
        assert (fleet.admin.broker_configs(1), fleet.admin.topic_configs("orders")) == before

    assert "Authentication failed" in refused.output
    assert [bool(point.skipped) for point in job.run.read().suite.points] == [False, True, True]
    [trial] = job.run.trials()
    assert trial.measurement.consumed.total_records == trial.measurement.log_records > 0
    # The workspace holds the output, the run folders and the lab's state.
    assert [
        path for path in workspace.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()
    ] == []
    assert_nothing_runs(workspace)


def librdkafka_version():
    return tuple(ctypes.CDLL("librdkafka.so.1").rd_kafka_version().to_bytes(4)[:3])


@pytest.mark.slow
@pytest.mark.parametrize("login", ["scram", "certificate"])
def test_every_driver_logs_in(workspace, managed, tmp_path, login):
    subprocess.run(["brokerlab", "init", "."], cwd=workspace, check=True, capture_output=True)
    if login == "scram":
        user = ["--user", "bench", "--add-config", f"SCRAM-SHA-512=[password={SECRET}]"]
        subprocess.run(managed.tool("ConfigCommand", "--alter", *user), check=True)
        variables = {
            "external_bootstrap": managed.address("SECURE"),
            "external_security_protocol": "SASL_SSL",
            "external_sasl_mechanism": "SCRAM-SHA-512",
            "external_username": "bench",
        }
    else:
        variables = {
            "external_bootstrap": managed.address("MUTUAL"),
            "external_security_protocol": "SSL",
            "external_certificate_file": tmp_path / "ca.pem",
            "external_key_file": tmp_path / "key.pem",
        }
    drivers = {"name": "drivers", "vary": {"driver": ["java", "wire", "stock", "librdkafka"]}}
    job = Job(
        workspace,
        "full_benchmark",
        "inventories/external",
        env={"BROKERLAB_PASSWORD": SECRET},
        external_ca_file=tmp_path / "ca.pem",
        benchmark_warmup_limit="2s",
        lab_suite=write_suite(workspace, drivers, duration="3s"),
        **variables,
    )
    job.process.wait(900)
    trials = sorted(job.run.trials(), key=lambda trial: trial.point)
    assert len(trials) == 4
    if login == "scram" and librdkafka_version() < (2, 6, 1):
        assert "Kafka 4 refuses the SCRAM of librdkafka before 2.6.1" in trials.pop().reason
    assert all(trial.status == "ok" and trial.measurement.log_records > 100 for trial in trials)
    assert not any(path.is_file() and SECRET.encode() in path.read_bytes() for path in workspace.rglob("*"))
    assert_nothing_runs(workspace)
