"""A rollout on real brokers whose controllers have units of their own."""

import pytest

from brokerlab.rollout import run
from tests.rollout import real
from tests.support.foreign import install

pytestmark = [pytest.mark.hosts, pytest.mark.kafka, pytest.mark.slow]
MODE = "dedicated"


def test_dedicated_controllers_take_their_keys_after_the_brokers_and_a_jaas_file_logs_in(cluster, tmp_path):
    profile = real.profile(tmp_path, "broker: {num.partitions: 2, num.io.threads: 3}\n")
    original, starts, job = cluster.states(), cluster.starts(), real.job(cluster, tmp_path)
    with real.unnoticed(cluster) as down:
        record = run.roll_out(job, profile).record
        assert record.state == "done"
        assert ["controller" in name for name in record.progress] == [False] * 3 + [True] * 3
        quorum = cluster.hosts["bus1"].path(install.QUORUM_CONFIG).read_text()
        assert ("num.partitions=2" in quorum, "num.io.threads=3" in quorum) == (True, False)
        assert real.restarts_since(cluster, starts) == dict.fromkeys(starts, 1)
        assert run.roll_back(job).record.state == "undone"
    assert cluster.states() == original
    assert down == starts.keys()

    folder = f"/run/systemd/system/{install.UNIT}.service.d"
    stop = "[Service]\\nExecStop=/opt/kafka-server-stop.sh\\n"
    cluster.hosts["bus1"].sh(f"mkdir {folder}; printf '{stop}' > {folder}/a.conf; systemctl daemon-reload")
    assert "bus1: The ExecStop=" in run.roll_out(job, profile).message
