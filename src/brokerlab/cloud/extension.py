"""Moving a kept lab's deadline on GCP, where Terraform can only do so by replacing the machines."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

from brokerlab.cloud.request import Request
from brokerlab.cloud.state import Resource, State
from brokerlab.errors import InputError, LabError
from brokerlab.tools.program import capture


def is_needed(kept: Request | None, wanted: Request) -> bool:
    on_gcp = any(site.cloud == "gcp" for site in wanted.sites.values())
    return on_gcp and kept is not None and kept.deadline != wanted.deadline


def check(kept: Request, wanted: Request) -> None:
    if not is_needed(kept, wanted):
        return
    on_gcp = [
        machine for site in kept.sites.values() if site.cloud == "gcp" for machine in site.machines.values()
    ]
    if any(machine.local_disks for machine in on_gcp):
        raise InputError(
            "cloud_extend: GCP moves a deadline only on a stopped machine, and stopping would erase the "
            "local disks. Destroy the lab, and make it again with a larger cloud_lifetime_hours."
        )
    if not shutil.which("gcloud"):
        raise InputError("cloud_extend needs gcloud on GCP. Put it on the PATH, and run `gcloud auth login`.")


def extend(state: State, deadline: datetime) -> None:
    """Stop each machine, move its deadline and start it again."""
    machines = [resource for resource in state.resources if resource.type == "google_compute_instance"]
    with ThreadPoolExecutor(max_workers=16) as pool:
        list(pool.map(lambda machine: _extend(machine, deadline), machines))


def _extend(machine: Resource, deadline: datetime) -> None:
    _gcloud("stop", machine)
    try:
        when = f"--termination-time={deadline:%Y-%m-%dT%H:%M:%SZ}"
        _gcloud("set-scheduling", machine, when, "--instance-termination-action=DELETE")
    finally:
        # A stopped machine is never deleted by its deadline.
        _gcloud("start", machine)


def _gcloud(verb: str, machine: Resource, *options: str) -> None:
    name, zone, project = (machine.attributes[key] for key in ("name", "zone", "project"))
    where = f"--zone={zone}", f"--project={project}"
    done = capture("gcloud", "compute", "instances", verb, name, *where, "--quiet", *options)
    if done.returncode:
        raise LabError(f"The deadline was not moved: gcloud could not {verb} {name}.\n{done.stderr.strip()}")
