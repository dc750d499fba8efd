"""The Molecule scenarios, on systemd containers over SSH."""

import os
import re
import subprocess

import pytest

from brokerlab.paths import shipped
from tests.support.containers import need_containers, stop

pytestmark = [pytest.mark.hosts, pytest.mark.kafka]


def molecule_test(scenario, folder):
    need_containers()
    try:
        done = subprocess.run(
            ["molecule", "test", "--scenario-name", scenario],
            cwd=shipped(),
            env={**os.environ, "MOLECULE_EPHEMERAL_DIRECTORY": str(folder), "NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1800,
        )
    finally:
        stop(f"molecule-{scenario}")
    print(done.stdout)
    assert done.returncode == 0
    # Molecule skips a step whose playbook or tests it cannot find.
    assert "Executed: Missing" not in done.stdout
    assert "Skipping, no tests found" not in done.stdout
    return done.stdout


def test_kraft(tmp_path):
    output = molecule_test("kraft", tmp_path)
    fresh, converged = re.findall(r"check\]? Executing(.*?)check\]? Executed", output, re.DOTALL)
    assert "+log.dirs=/var/lib/brokerlab-disks/1/kafka,/var/lib/brokerlab-disks/2/kafka" in fresh
    assert re.findall(r"changed=(\d+)", converged) == ["0"] * 5
    assert "PRIVATE KEY" not in output


def test_zookeeper(tmp_path):
    output = molecule_test("zookeeper", tmp_path)
    assert len(re.findall(r"changed: .*item=zookeeper on", output)) == 3


def test_the_single_roles_from_a_users_own_playbook(tmp_path):
    assert "+LimitNOFILE=12345" in molecule_test("roles", tmp_path)
