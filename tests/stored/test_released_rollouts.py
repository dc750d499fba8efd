"""Rollouts that release d3ea3d5 began must still go on, and go back.

Each file in format-1/rollouts has the journal that that release's engine left on a simulated cluster, and the
machines as they stood then and at first. Never regenerate them.
"""

import json
from pathlib import Path

import pytest

from tests.rollout.simulated import Simulated

STORED = Path(__file__).with_name("format-1") / "rollouts"
GOING = ("paused", "mid-change", "mid-restart", "in-the-soak")
GOING_BACK = ("gate-failed", "mid-rollback")


def restored(name, machines):
    stored = json.loads((STORED / f"{name}.json").read_text())
    site = Simulated(5, 3, "combined", stored["wanted"])
    vars(site).update(stored["cluster"], journal=json.dumps(stored["journal"]))
    site.placement = [(tuple(replicas), least) for replicas, least in site.placement]
    assert site.nodes == site.saved().nodes
    for node, state in stored[machines].items():
        vars(site.machines[node]).update(state)
    return site


@pytest.mark.parametrize("later", [0, 600])
@pytest.mark.parametrize("name", GOING)
def test_it_resumes_restarts_no_node_twice_and_can_then_be_rolled_back(name, later):
    site = restored(name, "machines")
    site.pass_time(later)
    assert site.run().state == "done"
    assert site.snapshot() == restored("done", "machines").snapshot()
    assert {machine.restarts for machine in site.machines.values()} == {1}
    assert site.run(back=True).state == "undone"
    assert site.snapshot() == restored(name, "first").snapshot()


@pytest.mark.parametrize("later", [0, 600])
@pytest.mark.parametrize("name", [*GOING, *GOING_BACK, "done"])
def test_it_rolls_back(name, later):
    site = restored(name, "machines")
    original = restored(name, "first").snapshot()
    assert site.snapshot() != original
    site.pass_time(later)
    assert site.run(back=True).state == "undone"
    assert site.snapshot() == original
    assert {machine.restarts for machine in site.machines.values()} <= {0, 2}


@pytest.mark.parametrize("name", GOING_BACK)
def test_one_that_was_going_back_goes_on_back_when_it_is_resumed(name):
    site = restored(name, "machines")
    assert site.run().state == "undone"
    assert site.snapshot() == restored(name, "first").snapshot()
