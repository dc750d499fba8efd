"""A simulated cluster with a finished rollout, and what to ask of its rollback."""

import pytest

from brokerlab.errors import LabError
from brokerlab.rollout.rollback import CLUSTER
from tests.rollout.simulated import Simulated, sections

KERNEL = {"vm.swappiness": "1", "nofile": "9000"}
DYNAMIC = {"num.io.threads": "50", "num.replica.fetchers": "3"}
LIVE = sections(kernel=KERNEL, broker=DYNAMIC)
MIXED = sections(
    kernel=KERNEL,
    broker={**DYNAMIC, "queued.max.requests": "900", "broker.session.timeout.ms": "7000"},
    zookeeper={"snapCount": "5"},
)
EDIT = "# a colleague was here\n"


def rolled_out(wanted=MIXED, brokers=4, layout="dedicated", seed=1, placement=None, **more):
    """Each partition is on three brokers in a row and needs two, unless `placement` says otherwise."""
    site = Simulated(seed, brokers, layout, wanted, **more)
    ring = [(tuple((first + n) % brokers for n in range(3)), 2) for first in range(brokers)]
    site.placement = placement or ring
    site.leaders = [replicas[0] for replicas, _ in site.placement]
    assert site.run().state == "done"
    site.log.clear()
    return site


def passed_over(site, **variables):
    with pytest.raises(LabError, match="passed over") as raised:
        site.run(back=True, **variables)
    record = site.saved()
    assert record.state == "going_back"
    for name, reason in record.passed_over.items():
        assert reason
        lines = str(raised.value).split(f": {reason}")[:-1]
        assert any(name in line.splitlines()[-1].split(", ") for line in lines)
    assert record.passed_over.keys() - {CLUSTER} == {
        name for name, each in record.progress.items() if each.stage != "undone"
    }
    return record.passed_over


def live(snapshot):
    """By broker: its sysctl, its limit of open files, and the thread counts that it runs with."""
    return {
        name: (state[2], state[3], [state[5][key] for key in DYNAMIC])
        for name, state in snapshot.items()
        if name.startswith("b")
    }


def differing(site):
    return {name for name, state in site.snapshot().items() if state != site.original[name]}


def has_old_files(site, name):
    return site.machines[name].files == site.original[name][0]


def restarted(site):
    return sorted(name for name, _ in site.log)


def finish(site, **variables):
    record = site.run(back=True, **variables)
    assert (record.state, record.passed_over, site.saved().passed_over) == ("undone", {}, {})
    assert differing(site) == set()
