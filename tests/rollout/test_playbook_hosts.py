"""The hosts that the production playbooks run on."""

import json
from pathlib import Path

import pytest

from tests.support.shell import run

ROOT = Path(__file__).parents[2]
PLAYBOOKS = [f"playbooks/{name}.yml" for name in ("rollout", "rollback", "rebalance")]


@pytest.mark.parametrize("quorum", ["kafka_controller", "zookeeper"])
def test_an_inventory_with_one_kind_of_quorum_gets_no_warning(tmp_path, quorum):
    groups = {quorum: {"hosts": {"voter": {}}}, "kafka_broker": {"hosts": {"bus": {}}}}
    inventory = tmp_path / "hosts.yml"
    inventory.write_text(json.dumps({"all": {"children": {**groups, "web": {"hosts": {"shop": {}}}}}}))
    done = run("ansible-playbook", "-i", inventory, "--list-hosts", *PLAYBOOKS, cwd=ROOT, check=True)
    assert "WARNING" not in done.stdout + done.stderr
    words = done.stdout.split()
    assert [words.count(host) for host in ("bus", "voter", "shop")] == [3, 3, 0]
