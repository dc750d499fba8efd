"""Whether an interrupted run may go on: only with the same suite, on a cluster set up the same way."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from brokerlab.analysis.settings import flat
from brokerlab.errors import InputError
from brokerlab.lab.cluster import Cluster
from brokerlab.suite.model import Optimize, Point, Suite

# A cluster deployed anew gets other ports, ids and folders, and measures the same.
_PER_DEPLOYMENT = (
    "listeners",
    "voters",
    "bootstrap.servers",
    "zookeeper.connect",
    ".dir",
    ".dirs",
    ".location",
)


def check_suite(run: Path, before: Suite, now: Suite) -> None:
    """Refuse a suite that differs from the run's."""
    facts = _suite_facts(before), _suite_facts(now)
    # A shipped suite may have gained the key since. The run goes on without it.
    if before.spend_credits:
        facts[0]["spend_credits"], facts[1]["spend_credits"] = before.spend_credits, now.spend_credits
    _refuse(run, "suite", "lab_suite and lab_scale", *facts)


def check_cluster(run: Path, before: Cluster, now: Cluster) -> None:
    """Refuse a cluster that differs from the run's in anything that could move a figure."""
    then = dict(_cluster_facts(before))
    # Earlier releases did not record transparent huge pages.
    facts = {key: it for key, it in _cluster_facts(now) if key in then or "transparent_hugepage" not in key}
    _refuse(run, "cluster", "inventory and lab_profile", then, facts)


def _refuse(run: Path, what: str, inputs: str, before: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    changed = [key for key in {**before, **now} if before.get(key) != now.get(key)]
    if changed:
        shown = "; ".join(f"{key} was {before.get(key)} and is {now.get(key)}" for key in changed[:3])
        raise InputError(
            f"lab_resume: the {what} has changed since {run} began: {shown}. "
            f"Use the {inputs} that it had, or leave out lab_resume to start a new run."
        )


def _suite_facts(suite: Suite) -> dict[str, Any]:
    if suite.optimize and suite.base:
        return {"the name": suite.name, "optimize": "set"} | _search_facts(suite.optimize, suite.base)
    facts: dict[str, Any] = {"the name": suite.name, "the number of points": len(suite.points)}
    for point in suite.points:
        # The run goes on with its stored points, and a later release may skip more than it did.
        settings = point.model_dump(exclude={"skipped": True, "workloads": {"__all__": {"skipped"}}})
        facts |= {f"{key} of {point.id}": value for key, value in settings.items()}
    return facts


def _search_facts(optimize: Optimize, base: Point) -> dict[str, Any]:
    """A search's points are those that it has tried, and say nothing of the suite's file."""
    facts: dict[str, Any] = {
        "the goal": optimize.goal,
        "the budget in trials": optimize.trials,
        "the budget in seconds": optimize.seconds,
    }
    # The run goes on with its stored space, and a later release may choose another.
    if not optimize.is_default_space:
        facts |= {f"the space of {each.key}": ", ".join(each.values) for each in optimize.space}
    return facts | {f"{key} of the base": value for key, value in flat(base).items()}


def _cluster_facts(cluster: Cluster) -> Iterator[tuple[str, Any]]:
    yield from cluster.model_dump(
        exclude={"name", "bootstrap", "cluster_id", "hosts", "java_only_login"}
    ).items()
    if cluster.kind == "external":
        yield "the cluster id", cluster.cluster_id
    yield "the list of hosts", sorted(host.name for host in cluster.hosts)
    for host in cluster.hosts:
        hardware = host.hardware
        yield f"the groups of {host.name}", sorted(host.groups)
        yield f"the machine of {host.name}", (hardware.instance_type, hardware.cpu, f"{hardware.cores} cores")
        yield f"the memory of {host.name} in GiB", round(hardware.memory_bytes / 2**30)
        yield f"the number of data disks of {host.name}", len(host.log_dirs)
        for section in ("kernel", "broker", "jvm"):
            for key, value in host.settings.get(section, {}).items():
                if not key.endswith(_PER_DEPLOYMENT) and "/" not in str(value):
                    yield f"{section} setting {key} of {host.name}", value
