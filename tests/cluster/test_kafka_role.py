"""The role kafka alone, on a host with systemd."""

import pytest

from tests.support.containers import Spec, start
from tests.support.containers.roles import run_role

pytestmark = [pytest.mark.slow, pytest.mark.hosts, pytest.mark.kafka]


def test_a_changed_override_restarts_kafka_and_a_misspelt_one_stops_nothing():
    variables = {"kafka_jvm_flags": ["-XX:TieredStopAtLevel=1"]}
    with start([Spec("broker1", ["kafka_broker", "kafka_controller"], variables=variables)]) as hosts:
        broker = hosts["broker1"]
        done = run_role(hosts, "broker1", "kafka")
        assert done.ok, done.output
        started = broker.sh("pgrep java")

        done = run_role(hosts, "broker1", "kafka", kafka_service_overrides={"Nicer": 5, "LimitCORE": "lots"})
        assert not done.ok
        assert all(word in done.output for word in ("Correct kafka_service_overrides", "Nicer", "lots"))
        assert broker.sh("pgrep java") == started

        done = run_role(hosts, "broker1", "kafka", kafka_service_overrides={"Nice": 5})
        assert done.ok, done.output
        assert broker.sh("pgrep java") != started
        assert broker.sh("ps -o ni= -C java").strip() == "5"
