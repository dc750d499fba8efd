"""What the cluster's actions share: their arguments, and keeping secrets out of their output."""

import functools
import json
from typing import Any

from brokerlab.cluster.assignment import Assignment
from brokerlab.cluster.inspection import Inspection
from brokerlab.cluster.plan import Plan
from brokerlab.errors import LabError
from brokerlab.roles import role_defaults

from .action import LabAction

_ROLES = ("cluster", "preflight", "kafka", "zookeeper", "tls")


@functools.cache
def defaults() -> dict[str, Any]:
    """Read here, since Ansible shows a role's defaults only once that role is reached."""
    return role_defaults(*_ROLES)


class ClusterAction(LabAction):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result = super().run(tmp, task_vars)
        if not result.get("failed"):
            # Facts can hold a broker's secret settings, so -v does not print them.
            result["_ansible_verbose_override"] = True
        return result

    def _checked_arguments(self) -> dict[str, Any]:
        return dict(plain(super()._checked_arguments()))


def inspections(args: dict[str, Any]) -> dict[str, Inspection]:
    if missing := [host for host, found in args["inspections"].items() if not found]:
        raise LabError(
            f"{missing[0]} was not inspected. The cluster is planned as a whole, so every host "
            "must be reachable and none left out by --limit."
        )
    return {host: Inspection.model_validate(found) for host, found in args["inspections"].items()}


def assignment(args: dict[str, Any]) -> Assignment:
    if not args["java"]:
        raise LabError(f"{args['host']} has no Java 17 or later. Run the tasks with the tag `java` too.")
    plan, inspection = Plan.model_validate(args["plan"]), Inspection.model_validate(args["inspection"])
    mounts = [] if inspection.local else args["mounts"]
    return Assignment(plan, args["host"], inspection, args["java"], mounts, args.get("added_flags", ()))


def plain(value: Any) -> Any:
    """Without Ansible's tagged and lazy types."""
    return json.loads(json.dumps(value, default=str))
