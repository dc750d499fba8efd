"""Rollbacks under random troubles, and killed at each step."""

import contextlib
import itertools

import pytest

from brokerlab.errors import LabError
from tests.rollout.simulated import CONFIG, Killed, Simulated
from tests.rollout.taken_back import (
    EDIT,
    LIVE,
    MIXED,
    finish,
    has_old_files,
    live,
    restarted,
    rolled_out,
)

TROUBLES = ("edited", "unreachable", "dead", "down", "stuck", "frozen", "deaf", "broken")


def afflict(site, troubles):
    for name, trouble in troubles.items():
        machine = site.machines[name]
        if trouble == "edited":
            machine.files[CONFIG] += EDIT
        machine.reachable = trouble not in ("unreachable", "dead")
        machine.deaf, machine.broken = trouble == "deaf", trouble == "broken"
        if trouble in ("dead", "down", "stuck", "frozen"):
            machine.phase = "down" if trouble == "dead" else trouble


def mend(site):
    """As an operator would: what is still not serving is restarted by hand."""
    for machine in site.machines.values():
        machine.reachable, machine.deaf, machine.broken = True, False, False
        machine.files[CONFIG] = machine.files[CONFIG].removesuffix(EDIT)
        if machine.phase in ("down", "stuck", "frozen"):
            machine.phase, machine.until = "stopping", site.clock
    site.pass_time(60)


@pytest.mark.parametrize(
    "seed", [*range(25), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(25, 200))]
)
def test_whatever_ails_the_cluster_live_values_return_and_the_next_run_finishes(seed):
    site = Simulated(seed, 3 + seed % 7, wanted=LIVE if seed % 4 == 0 else MIXED)
    rng = site.random
    site.kill_at = rng.choice([None, rng.randint(20, 250)])
    with contextlib.suppress(Killed):
        site.run()
    site.kill_at = None
    changed = site.saved().progress.keys()
    steady = [name for name, machine in site.machines.items() if machine.phase == "up"]
    troubles = {
        name: rng.choice(TROUBLES) for name in rng.sample(steady, rng.randint(1, min(3, len(steady))))
    }
    afflict(site, troubles)
    try:
        site.run(back=True, production_return_seconds=100)
    except LabError:
        assert site.saved().passed_over
    now, original = live(site.snapshot()), live(site.original)
    for name in changed:
        trouble, machine = troubles.get(name), site.machines[name]
        if trouble not in ("edited", "unreachable", "dead"):
            assert has_old_files(site, name), name
        if name in now and name in steady and trouble in (None, "edited"):
            assert now[name][:2] == original[name][:2], name
            assert now[name] == original[name] or not site._has_quorum(), name
        if name not in site.saved().passed_over and trouble is None:
            assert site.snapshot()[name] == site.original[name], name
        assert (trouble == "edited") == machine.files[CONFIG].endswith(EDIT)
    mend(site)
    finish(site)


@pytest.mark.slow
@pytest.mark.parametrize(
    "troubles",
    [
        {"b1": "stuck", "b2": "stuck"},
        {"b1": "edited"},
        {"b1": "unreachable"},
        {"b1": "dead"},
        {"b0": "down", "b1": "stuck"},
    ],
    ids=lambda troubles: " and ".join(troubles.values()),
)
def test_a_troubled_rollback_killed_at_each_step_goes_on_and_restarts_no_node_twice(troubles):
    for point in itertools.count(1):
        site = rolled_out(brokers=3, layout="combined")
        afflict(site, troubles)
        site.kill_at = site.calls + point
        try:
            with contextlib.suppress(LabError):
                site.run(back=True, production_wait_seconds=3)
        except Killed:
            site.pass_time(600 * (point // 2 % 2))
        else:
            break
        with contextlib.suppress(LabError):
            site.run(back=True, production_wait_seconds=3)
        mend(site)
        finish(site)
        assert len(set(restarted(site))) == len(site.log)
    assert point > 30
