"""Cloud labs for tests that need no cloud."""

from brokerlab.cloud import planning, settings
from brokerlab.cloud.root import Root
from brokerlab.lab.model import Lab


def chosen(provider="aws", **values):
    """Settings, with the variables named without their `cloud_`."""
    given = {"provider": provider, "ssh_cidrs": "203.0.113.7"} | values
    return settings.read(
        {name if "kafka" in name else f"cloud_{name}": value for name, value in given.items()}
    )


def lab_in(workspace, name="test", kind="aws", keep=False):
    places = {"workspace": workspace, "state_dir": workspace / ".brokerlab" / name, "results_dir": workspace}
    return Lab(name=name, kind=kind, suite="quick", scale=1, profile="stock", keep=keep, brokers=0, **places)


def prepare(lab, work=None, **values):
    """The plan, and what the user was told."""
    said = []
    plan = planning.prepare(lab, chosen(lab.kind, **values), work, Root.of(lab), said.append)
    return plan, "\n".join(said)


def leave_state(root, outputs):
    """The state of a lab that is up."""
    some = [{"mode": "managed", "type": "some", "name": "this", "instances": [{"attributes": {"id": "1"}}]}]
    root.write(root.path / "terraform.tfstate", {"outputs": outputs, "resources": some})
