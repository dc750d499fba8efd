"""One whole rollout and its rollback, by the playbooks, on real brokers under a producer and a group."""

import pytest

from tests.rollout import real
from tests.support.foreign import install, verifiable

pytestmark = [pytest.mark.hosts, pytest.mark.kafka]
MODE = "kraft"


def test_a_shorter_retention_is_refused_and_the_rest_rolls_out_and_back(cluster, tmp_path):
    harmless = real.profile(tmp_path, "broker: {num.io.threads: 3, queued.max.requests: 600}\n")
    risky = real.profile(tmp_path, f"extends: {harmless}\nbroker: {{log.retention.ms: 60000}}\n", "risky")
    original, starts = cluster.states(), cluster.starts()
    gate = real.GATE | {"rollout_soak_seconds": 15}
    with verifiable.load(cluster) as load:
        refused = real.playbook(cluster, tmp_path, "rollout", lab_profile=risky)
        assert refused.returncode != 0
        assert "add log.retention.ms to rollout_accept_risky" in refused.stdout
        assert cluster.states() == original

        assert real.playbook(cluster, tmp_path, "rollout", lab_profile=harmless, **gate).returncode == 0
        assert real.restarts_since(cluster, starts) == {f"{name}/{install.UNIT}": 1 for name in real.BROKERS}
        assert "queued.max.requests=600 STATIC_BROKER_CONFIG" in cluster.state("bus2")
        (page,) = tmp_path.glob("results/rollout-*/report.html")
        for figure in ("round trip", "bytes out to consumers", "heap in use", "handler threads"):
            assert figure in page.read_text().lower()

        assert real.playbook(cluster, tmp_path, "rollback").returncode == 0
    assert cluster.states() == original
    assert (load.result["failed"], load.result["lost"], load.result["consumer_survived"]) == (0, 0, True)
