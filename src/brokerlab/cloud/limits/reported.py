"""The limits of a lab's brokers that only the cloud's API gives, read from a plan that creates nothing."""

import tempfile
from pathlib import Path

from brokerlab.cloud import diagnosis, planning
from brokerlab.cloud.catalog import CLOUDS
from brokerlab.cloud.limits.notice import planned_hosts
from brokerlab.cloud.root import Root
from brokerlab.cloud.settings import Settings
from brokerlab.errors import InputError
from brokerlab.lab.model import Lab
from brokerlab.lab.stated_limits import StatedLimits

# A range for documentation. The real ones may be a template, and nobody logs in to a plan.
_NOBODY = {"ssh_cidrs": ["203.0.113.7/32"], "backend": None, "spending_limit": None}


def of_brokers(lab: Lab, settings: Settings) -> StatedLimits | None:
    """Raises InputError if the cloud would not make them."""
    if not CLOUDS[settings.provider].reports_limits:
        return None
    with tempfile.TemporaryDirectory(prefix="brokerlab-check-") as folder:
        root = Root(Path(folder) / "terraform")
        plan = planning.prepare(lab, settings.model_copy(update=_NOBODY), None, root, lambda _: None)
        for command in (["init"], ["plan", "-out=plan.tfplan"]):
            if (done := root.attempt(*command, "-input=false")).returncode:
                clouds = [site.cloud for site in plan.request.sites.values()]
                raise InputError(diagnosis.explain(done.stderr, clouds))
        broker = planned_hosts(root.plan()["output_changes"].get("hosts", {})).get("broker-1")
    return broker.limits if broker else None
